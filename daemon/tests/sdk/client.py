"""Drives the shim with the official Python SDK. It expects a scratch HOME, and both binaries on PATH."""

import os
import sys
from typing import Any

import anyio
from mcp import Client, StdioServerParameters
from mcp.types import CallToolResult, TextContent

SHIM = StdioServerParameters(command="shellkeep-shim", env=dict(os.environ))
STATELESS = "2026-07-28"


def text(result: CallToolResult) -> str:
    [block] = result.content
    assert isinstance(block, TextContent) and result.structured_content is None
    return block.text


def meta(result: CallToolResult) -> dict[str, Any]:
    assert result.meta
    return result.meta


async def check_mode(mode: str) -> None:
    async with Client(SHIM, mode=mode) as client:
        assert (client.protocol_version == STATELESS) == (mode != "legacy")
        assert "execute_command" in [tool.name for tool in (await client.list_tools()).tools]
        assert text(await client.call_tool("execute_command", {"command": "echo kiwi"})) == "kiwi\n"

        seconds: list[float] = []

        async def note(progress: float, total: float | None, message: str | None) -> None:
            seconds.append(progress)

        failed = await client.call_tool(
            "execute_command", {"command": "sleep 3; echo no; exit 2"}, progress_callback=note
        )
        assert failed.is_error and text(failed) == "COMMAND_FAILED (exit 2)\nno\n" and seconds

        with anyio.move_on_after(2):
            await client.call_tool("execute_command", {"command": f"sleep 300 # {mode}"})
        with anyio.fail_after(30):
            while mode not in text(await client.call_tool("list_commands", {"status": "stopped"})):
                await anyio.sleep(0.1)

        await anyio.run_process(["shellkeep", "stop"])
        fetched = await client.call_tool("get_command_output", {"executionId": meta(failed)["executionId"]})
        assert text(fetched) == "no\n[exit 2]"
    print(f"Python SDK, {mode}: ok")


async def check_main_job(command: str) -> None:
    """One client runs the project's tests. After a restart, another finds and searches their output."""
    async with Client(SHIM) as first:
        result = await first.call_tool("execute_command", {"command": command, "timeout": 3600})
        run = {"executionId": meta(result)["executionId"]}
        while meta(result)["status"] == "running":
            result = await first.call_tool("get_command_output", run | {"wait": 50})
        assert meta(result)["exitCode"] == 0, text(result)
    await anyio.run_process(["shellkeep", "stop"])
    async with Client(SHIM) as second:
        assert run["executionId"] in text(await second.call_tool("list_commands", {"search": "test result: ok"}))
        found = text(await second.call_tool("get_command_output", run | {"search": r"ids_rise_when\w+ \.\.\. ok"}))
        number, line = found.split(":", 1)
        span = {"startLine": int(number), "endLine": int(number)}
        assert text(await second.call_tool("get_command_output", run | span)) == line
    print(f"Python SDK, {command}: ok")


async def main() -> None:
    for mode in ("legacy", "auto", STATELESS):
        await check_mode(mode)
    await check_main_job(sys.argv[1])


if __name__ == "__main__":
    anyio.run(main)
