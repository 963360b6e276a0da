"""What is done and checked with every client."""

import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile

from model import Model

# Seconds. Only a hang should reach this, however busy the machine is.
PATIENCE = 300
RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")
SUITE = """import os, unittest
class T(unittest.TestCase): pass
for i in range(1500):
    setattr(T, f"test_{i:04}", lambda s, i=i: s.assertNotEqual(str(i), os.environ.get("BAD"), "NEEDLE"))
"""
PASSING = "python3 -m unittest -v suite"
FAILING = f"BAD=700 {PASSING}"
# Codex drops all of these, and Gemini CLI the first two, unless the entry asks for them.
SESSION_VARIABLES = "SSH_AUTH_SOCK", "XAUTHORITY", "JAVA_HOME", "VIRTUAL_ENV"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


class Client:
    """One conversation with one client, in a scratch home.

    A subclass gives the program's `name`, the `api` that it speaks, the `prefix` of our tools' names, its `arguments`,
    and `configure(url)`, which points it at the model and installs shellkeep.
    """

    # The arguments that every run of this client needs here, whatever it approves.
    options = ()

    @classmethod
    def title(cls):
        """The conversation's name, such as `claude-headless` for `ClaudeHeadless`."""
        return re.sub(r"(?<=.)(?=[A-Z])", "-", cls.__name__).lower()

    def __init__(self, clients, programs, scratch):
        self.program, self.programs = clients / "node_modules" / ".bin" / self.name, programs
        self.shim = str(programs / "shellkeep-shim")
        self.home, self.project, temp = (scratch / part for part in ("home", "project", "tmp"))
        for folder in self.home, self.project, temp:
            folder.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "TMPDIR": str(temp), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self.env |= {"SHELL": shutil.which("bash")} | {name: str(temp / name) for name in SESSION_VARIABLES}
        self.lines, self.has_failed, self.installer_said = [], False, ""

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.project, env=self.env, capture_output=True, text=True, timeout=PATIENCE, check=False
        )
        return done.stdout + done.stderr

    def shellkeep(self, *arguments):
        return self.run(self.programs / "shellkeep", *arguments)

    def check(self, what, holds, evidence):
        self.has_failed |= not holds
        what = f"{self.title()}: {what}"
        self.lines.append(f"ok   {what}" if holds else f"FAIL {what}: {evidence[-600:]!r}")

    def install(self, name):
        self.installer_said = self.shellkeep("install", "client", name)
        self.check("install client knows it", "Installed in" in self.installer_said, self.installer_said)

    def execute(self, command, **more):
        return f"{self.prefix}execute_command", {"command": command, **more}

    def script(self):
        """Yields the model's tool calls, and is sent each result as the model would read it."""
        reply = yield self.execute("echo answer-$((6 * 7)); pwd")
        self.check("a command runs in the project", "answer-42" in reply and str(self.project) in reply, reply)
        reply = yield self.execute(FAILING)
        is_kept = "COMMAND_FAILED (exit 1)" in reply and "NEEDLE" in reply
        self.check("a noisy failure is short and keeps its cause", is_kept and len(reply) < 3000, reply)
        run = "".join(RUN_ID.findall(reply)[:1])
        reply = yield f"{self.prefix}get_command_output", {"executionId": run, "startLine": 6, "endLine": 6}
        self.check("an omitted line can be fetched", "test_0005" in reply, reply)
        reply = yield self.execute(f"printenv {' '.join(SESSION_VARIABLES)}")
        self.check(
            "commands have the client's variables", all(self.env[it] in reply for it in SESSION_VARIABLES), reply
        )
        reply = yield self.execute("echo is-${SSL_CERT_FILE-un}${PIP_CERT-set}")
        self.check("a variable that the client lacks stays unset", "is-unset" in reply, reply)
        yield from self.long_replies()
        yield from self.own_script()

    def long_replies(self):
        """With our own limit out of the way, only the one that we keep for this client saves a reply from being cut."""
        write(self.home / ".config/shellkeep/config.toml", "[limits]\nreply_bytes = 400000\n")
        for filler, code in ("", 0), ("", 1), ('引用\\"' * 12, 0), ('引用\\"' * 12, 1):
            reply = yield self.execute(f"seq -f '<%g>{filler}' 60000; exit {code}", compress=False)
            run = "".join(RUN_ID.findall(reply)[:1])
            numbers = [int(it) for it in re.findall(r"<(\d+)>", reply)]
            gaps = sum(after != before + 1 for before, after in itertools.pairwise(numbers))
            is_whole = gaps == 1 and numbers[0] == 1 and numbers[-1] == 60000 and "truncated" not in reply
            self.check(f"a long reply has only our own gap (exit {code})", run and is_whole, f"{gaps} gaps: {reply}")
            reply = yield f"{self.prefix}get_command_output", {"executionId": run, "startLine": 1}
            numbers = [int(it) for it in re.findall(r"<(\d+)>", reply)]
            is_whole = numbers == list(range(1, len(numbers) + 1)) and f"startLine {len(numbers) + 1}," in reply
            self.check("a page arrives whole", is_whole, reply)

    def own_script(self):
        yield from ()

    def test(self):
        model = Model(self.api, self.script())
        try:
            self.run("git", "init", "-q")
            write(self.project / "suite.py", SUITE)
            self.run("git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "--allow-empty", "-m1")
            self.configure(model.url)
            self.verify(model)
        except (OSError, subprocess.SubprocessError) as error:
            self.check("it starts", False, str(error))
        finally:
            self.shellkeep("stop", "--all")
            model.shutdown()
            model.server_close()
        return self

    def verify(self, model):
        """Holds the conversation, and checks what it leaves behind."""
        code, output = self.converse()
        self.check("the conversation ends", code == 0 and model.is_finished, f"exit {code}: {output}{model.error}")
        history = self.shellkeep("history")
        self.check("history has the run after the client's exit", "echo answer-" in history, history)
        is_described = "get_command_output" in json.dumps(model.requests[:1]).replace(f"{self.prefix}get_", "")
        self.check("the first request says what shellkeep is for", is_described, "")
        self.check("the first request describes execute_command", "workingDir" in json.dumps(model.requests[:1]), "")

    def converse(self):
        """Runs the client to its end, and returns its exit status and all that it printed."""
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            command = [self.program, *self.arguments]
            child = subprocess.Popen(command, cwd=self.project, env=self.env, start_new_session=True, **streams)
            try:
                child.wait(PATIENCE)
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
            log.seek(0)
            return child.returncode, log.read()
