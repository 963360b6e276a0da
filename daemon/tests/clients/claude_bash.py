"""Claude Code's own Bash tool, with the hook and its shell prefix installed. The sandbox needs bubblewrap and socat."""

import json
import re
import sys
import time
from pathlib import Path

from agents import Claude
from client import FAILING, PASSING, RUN_ID, write

TESTS = "Bash(python3 -m unittest *)"
OMITTED = "test_0005"
# Prints a long log, waits until the file that it is given exists, and fails.
GATED = 'python3 -m unittest -v suite; echo waiting; until [ -e "$1" ]; do sleep 0.05; done; exit 3'
# Records how it was started.
WITNESS = """import json, os, sys
json.dump([sys.argv[2:], os.environ.get("odd.name")], open(sys.argv[1], "w"))
"""
ODD_WORDS = ["a b", "it's $HOME !", "*", "", "~"]


def eventually(holds):
    """Only a hang takes as long as this waits."""
    deadline = time.monotonic() + 20
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.05)
    return holds()


def text_in(path):
    return Path(path).read_text() if Path(path).is_file() else ""


def bash(command, **more):
    return "Bash", {"command": command, **more}


def copy_in(reply):
    return "".join(re.findall(r"lines are in (\S+?)[;\]]", reply)[-1:])


def output_in(reply):
    return "".join(re.findall(r"written to: (\S+\.output)", reply))


def is_refused(reply):
    return bool(re.search(r"approval|permission|can't be checked", reply, re.IGNORECASE))


class Conversation(Claude):
    """A subclass gives `turns`, and in `settings` what the user has set before installing."""

    def settings(self):
        return {}

    def configure(self, url):
        super().configure(url)
        self.shellkeep("uninstall", "claude-hook")
        self.settings_file = self.home / ".claude/settings.json"
        self.before = json.loads(self.settings_file.read_text()) | self.settings()
        write(self.settings_file, self.before)
        self.shellkeep("install", "claude-hook")

    def check(self, what, holds, evidence):
        super().check(f"{type(self).__name__}: {what}", holds, evidence)

    def script(self):
        reply = yield self.execute("echo answer-$((6 * 7))")
        self.check("an MCP server answers through the prefix", "answer-42" in reply, reply)
        yield from self.turns()

    def check_failure(self, reply):
        holds = reply.startswith("Exit code 1\n") and "NEEDLE" in reply and OMITTED not in reply and len(reply) < 3000
        self.check("a failure is short, with its exit code and its cause", holds, reply)

    def fetch(self, what, reply):
        """Reads an omitted line in each way that a model would."""
        path = copy_in(reply)
        read = yield "Read", {"file_path": path, "offset": 6, "limit": 1}
        found = yield bash(f"grep {OMITTED} {path}")
        self.check(f"lines of {what} are fetched unasked", OMITTED in read and "ok" in found, reply + read + found)


class AsWithout(Conversation):
    """What must be as it is without shellkeep."""

    def settings(self):
        write(self.project / "gated.sh", GATED)
        write(self.project / "witness.py", WITNESS)
        (self.project / "sub").mkdir()
        servers = json.loads((self.project / ".mcp.json").read_text())
        arguments = [str(self.project / "witness.py"), str(self.project / "server.json"), *ODD_WORDS]
        servers["mcpServers"]["other"] = {"command": sys.executable, "args": arguments, "env": {"odd.name": "kept"}}
        write(self.project / ".mcp.json", servers)
        guard = {"type": "command", "command": "if grep -q forbidden; then echo guard-says-no >&2; exit 2; fi"}
        return {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [guard]}]}}

    def turns(self):
        reply = yield bash(FAILING)
        self.check_failure(reply)
        stored = self.shellkeep("output", "".join(RUN_ID.findall(reply)[-1:]))
        self.check("history has the whole failure", OMITTED in stored and "NEEDLE" in stored, reply + stored)
        for command, code in ("exit 42", 42), ("exit 137", 137), ("kill -TERM $$", 144), ("kill -KILL $$", 1):
            reply = yield bash(command)
            self.check(f"`{command}` is reported as without us", reply.strip() == f"Exit code {code}", reply)
        yield bash("cd sub")
        reply = yield bash("pwd; cd ..")
        self.check("cd lasts", reply.strip() == str(self.project / "sub"), reply)
        reply = yield bash(f"no-compress {FAILING}")
        self.check("no-compress leaves a failure alone", OMITTED in reply, reply)
        reply = yield bash("seq 1 2500 | diff - /dev/null")
        self.check("an answer with exit code 1 stays whole", "< 1250\n" in reply and not copy_in(reply), reply)
        reply = yield bash("echo forbidden")
        self.check("another hook gets its event and blocks", "guard-says-no" in reply, reply)
        started = eventually(lambda: text_in(self.project / "server.json"))
        self.check("another MCP server gets its arguments", started == json.dumps([ODD_WORDS, "kept"]), started)
        for gate, how in ("asked", {"run_in_background": True}), ("late", {"timeout": 500}):
            yield from self.background(gate, how)
        yield from self.stop()

    def background(self, gate, how):
        reply = yield bash(f"sh gated.sh {gate}", **how)
        path = output_in(reply)
        self.check(f"output is live with {how}", eventually(lambda: "waiting" in text_in(path)), reply)
        write(self.project / gate, "")
        has_ended = eventually(lambda: "code 3" in text_in(path))
        self.check(f"a failure stays whole with {how}", has_ended and OMITTED in text_in(path), text_in(path))

    def stop(self):
        reply = yield bash("sh gated.sh never; touch went-on", run_in_background=True)
        eventually(lambda: "waiting" in text_in(output_in(reply)))
        yield "ToolSearch", {"query": "select:TaskStop"}
        said = yield "TaskStop", {"task_id": Path(output_in(reply)).stem}
        has_gone = eventually(lambda: not self.runs("gated.sh never"))
        self.check("a stopped command is gone", has_gone and not (self.project / "went-on").exists(), said)

    def runs(self, text):
        for process in Path("/proc").glob("[0-9]*"):
            try:
                words = (process / "cmdline").read_bytes().replace(b"\0", b" ")
                if text.encode() in words and (process / "cwd").resolve() == self.project:
                    return True
            except OSError:
                continue
        return False


class NarrowRules(Conversation):
    """Only the tests are allowed. With `-p`, whatever would need a prompt is refused."""

    def settings(self):
        self.env |= {"BAD": "700", "DEMO_TOKEN": "canary-0000-1111"}
        write(self.project / "few.py", "import os, suite\ndel os.environ['BAD']\nT = suite.T\n")
        write(self.project / "leak.py", "import os\nfrom suite import T\nprint(os.environ['DEMO_TOKEN'])\n")
        return {"permissions": {"defaultMode": "default", "allow": [TESTS, "mcp__shellkeep"]}}

    def turns(self):
        after = json.loads(self.settings_file.read_text())
        is_same = all(after.get(key) == self.before.get(key) for key in ("permissions", "sandbox"))
        self.check("installing grants nothing", is_same, json.dumps(after))
        for what, tests in ("a large success", "few"), ("a small success", "few -k test_00"):
            reply = yield bash(f"python3 -m unittest -v {tests}")
            self.check(f"{what} is short", "OK" in reply and OMITTED not in reply, reply)
            yield from self.fetch(what, reply)
        reply = yield bash("python3 -m unittest -v leak")
        self.check_failure(reply)
        yield from self.fetch("a failure", reply)
        copy = Path(copy_in(reply))
        is_safe = "[REDACTED:1]" in text_in(copy) and "canary" not in text_in(copy) and copy.stat().st_mode & 0o077 == 0
        self.check("the copy is masked and private", is_safe, reply)
        yield from self.gains_nothing(f"grep {OMITTED} {copy}")

    def gains_nothing(self, fetch):
        other = "python3 -c \"open('gained', 'w')\""
        for command in other, f"{fetch} && {other}", f"{fetch}; {other}", f"{fetch} $({other})":
            reply = yield bash(command)
            holds = is_refused(reply) and not (self.project / "gained").exists()
            self.check(f"`{command.replace(fetch, 'FETCH')}` still needs approval", holds, reply)


class Sandboxed(NarrowRules):
    def settings(self):
        sandbox = {"enabled": True, "failIfUnavailable": True, "autoAllowBashIfSandboxed": False}
        settings = super().settings() | {"sandbox": sandbox}
        settings["permissions"]["allow"].append("Bash(sh escape.sh)")
        write(self.project / "escape.sh", 'echo tried; echo out > "$HOME/escaped"')
        return settings

    def gains_nothing(self, fetch):
        yield from super().gains_nothing(fetch)
        reply = yield bash(f"{fetch} && sh escape.sh")
        holds = "tried" in reply and not (self.home / "escaped").exists()
        self.check("a command joined to a fetch stays in the sandbox", holds, reply)


class HiddenHome(Conversation):
    """A project's sandbox hides the home folder, which no installer can foresee."""

    def settings(self):
        return {"sandbox": {"enabled": True, "failIfUnavailable": True}}

    def configure(self, url):
        super().configure(url)
        write(self.project / ".claude/settings.json", {"sandbox": {"filesystem": {"denyRead": ["~/"]}}})

    def turns(self):
        reply = yield bash("true")
        transcripts = self.home / ".claude/projects"
        is_told = eventually(lambda: any("--no-shell-prefix" in text_in(it) for it in transcripts.glob("*/*.jsonl")))
        self.check("the agent is told how to mend it", is_told, reply)
        said = self.shellkeep("doctor")
        self.check("doctor names the setting", "denyRead" in said, said)


class OwnPrefix(Conversation):
    """The user has a prefix of their own, works in a worktree, and uninstalls in the middle."""

    def settings(self):
        own, self.log = self.home / "my prefix", self.home / "prefix.log"
        write(own, f'#!/bin/sh\nprintf "%s\\n" "$1" >> {self.log}\nexec "$SHELL" -c "$1"\n')
        own.chmod(0o755)
        return {"env": {"CLAUDE_CODE_SHELL_PREFIX": str(own)}}

    def turns(self):
        yield "ToolSearch", {"query": "select:EnterWorktree"}
        yield "EnterWorktree", {"name": "side"}
        side = self.project / ".claude/worktrees/side"
        write(side / "suite.py", text_in(self.project / "suite.py"))
        reply = yield bash(f"{PASSING} -k test_00")
        yield from self.fetch("a success in a worktree", reply)
        reply = yield bash(FAILING)
        self.check_failure(reply)
        yield from self.fetch("a failure in a worktree", reply)
        log = text_in(self.log)
        holds = all(text in log for text in (FAILING, "shellkeep hook", "shellkeep-shim"))
        self.check("the user's prefix gets commands, hooks and servers", holds, log)
        said = self.shellkeep("uninstall", "claude-hook")
        self.check("uninstalling gives it back", json.loads(self.settings_file.read_text()) == self.before, said)
        reply = yield bash("echo still-$((6 * 7))")
        self.check("the running session goes on", "still-42" in reply, reply)


CONVERSATIONS = [AsWithout, NarrowRules, Sandboxed, HiddenHome, OwnPrefix]
