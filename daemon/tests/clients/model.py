"""A scripted model behind the three APIs that the clients speak."""

import http.server
import json
import re
import threading
import traceback


def text_of(content):
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


class Anthropic:
    """The Messages API. A call is (name, arguments), and None ends the turn."""

    @staticmethod
    def results(request):
        blocks = [block for it in request["messages"] if isinstance(it["content"], list) for block in it["content"]]
        return [text_of(block["content"]) for block in blocks if block["type"] == "tool_result"]

    @staticmethod
    def events(call, key):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
        if call:
            block = {"type": "tool_use", "id": f"toolu_{key}", "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "mock", "content": []}
        return [
            {"type": "message_start", "message": {**message, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]


class Responses:
    """OpenAI's Responses API. Codex's default model reaches every tool from JavaScript, in its `exec` tool."""

    @staticmethod
    def results(request):
        return [text_of(item["output"]) for item in request["input"] if item.get("type") == "custom_tool_call_output"]

    @staticmethod
    def events(call, key):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
        if call:
            script = f"text(await tools.{call[0]}({json.dumps(call[1])}))"
            item = {"type": "custom_tool_call", "call_id": f"call_{key}", "name": "exec", "input": script}
        return [
            {"type": "response.created", "response": {"id": f"resp_{key}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{key}"}},
        ]


class GenerateContent:
    """The Gemini API."""

    @staticmethod
    def results(request):
        parts = [part for content in request["contents"] for part in content["parts"]]
        replies = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        return [reply.get("output") or reply.get("error", "") for reply in replies]

    @staticmethod
    def events(call, _key):
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "done"}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Model(http.server.ThreadingHTTPServer):
    """Plays a generator, which yields tool calls and is sent each result as the model would read it."""

    def __init__(self, api, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.api = api
        self.play(script)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, script):
        """Makes ready for a new conversation."""
        self.script, self.requests, self.is_finished, self.error = script, [], False, ""

    def answer(self, request):
        results, call = self.api.results(request), None
        self.requests.append(request)
        try:
            call = self.script.send(results[-1] if results else None)
        except StopIteration:
            self.is_finished = not self.error
        except Exception:  # noqa: BLE001
            # Otherwise the client would ask again, and find a script that seems to have run to its end.
            self.error = traceback.format_exc()
        return self.api.events(call, len(self.requests))


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not re.search(r"(/messages|/responses|:streamGenerateContent)(\?|$)", self.path):
            return self.send_error(404)
        events = self.server.answer(request)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass
