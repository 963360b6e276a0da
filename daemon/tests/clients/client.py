"""What is done and checked with every client."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile

from model import Model

PATIENCE = 50
RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")
SUITE = """import os, unittest
class T(unittest.TestCase): pass
for i in range(1500):
    setattr(T, f"test_{i:04}", lambda s, i=i: s.assertNotEqual(str(i), os.environ.get("BAD"), "NEEDLE"))
"""
PASSING = "python3 -m unittest -v suite"
FAILING = f"BAD=700 {PASSING}"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


class Client:
    """One client in a scratch home. A subclass gives `name`, `api`, `prefix`, `arguments` and `configure`."""

    def __init__(self, clients, programs, scratch):
        self.program, self.programs = clients / "node_modules" / ".bin" / self.name, programs
        self.shim = str(programs / "shellkeep-shim")
        self.home, self.project, temp = (scratch / part for part in ("home", "project", "tmp"))
        for folder in self.home, self.project, temp:
            folder.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "TMPDIR": str(temp), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self.env |= {"SHELL": shutil.which("bash"), "SSH_AUTH_SOCK": str(temp / "none"), "JAVA_HOME": str(temp)}
        self.lines, self.has_failed = [], False

    def run(self, *command):
        done = subprocess.run(command, cwd=self.project, env=self.env, capture_output=True, text=True, timeout=10)
        return done.stdout + done.stderr

    def shellkeep(self, *arguments):
        return self.run(self.programs / "shellkeep", *arguments)

    def check(self, what, holds, evidence):
        self.has_failed |= not holds
        self.lines.append(f"ok   {self.name}: {what}" if holds else f"FAIL {self.name}: {what}: {evidence[-600:]!r}")

    def install(self, path, settings, by_hand):
        """Lets the other checks go on, with an entry written by hand, if the installer does not know the client."""
        write(path, settings)
        said = self.shellkeep("install", "client", self.name)
        is_installed = "shellkeep-shim" in path.read_text()
        self.check("install client knows it", is_installed, said)
        if not is_installed:
            write(path, settings | by_hand)

    def execute(self, command, **more):
        return f"{self.prefix}execute_command", {"command": command, **more}

    def script(self):
        reply = yield self.execute("echo answer-$((6 * 7)); pwd")
        self.check("a command runs in the project", "answer-42" in reply and str(self.project) in reply, reply)
        reply = yield self.execute(FAILING)
        is_kept = "COMMAND_FAILED (exit 1)" in reply and "NEEDLE" in reply
        self.check("a noisy failure is short and keeps its cause", is_kept and len(reply) < 3000, reply)
        run = "".join(RUN_ID.findall(reply)[:1])
        reply = yield f"{self.prefix}get_command_output", {"executionId": run, "startLine": 6, "endLine": 6}
        self.check("an omitted line can be fetched", "test_0005" in reply, reply)
        reply = yield self.execute("for v in SSH_AUTH_SOCK JAVA_HOME; do printenv $v >/dev/null || echo no-$v; done")
        self.check("commands have the client's variables", not re.search(r"no-[A-Z]", reply), reply)
        yield from self.own_script()

    def own_script(self):
        yield from ()

    def test(self):
        model = Model(self.api, self.script())
        try:
            self.run("git", "init", "-q")
            write(self.project / "suite.py", SUITE)
            self.run("git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "--allow-empty", "-m1")
            self.configure(model.url)
            code, output = self.converse()
            self.check("the conversation ends", code == 0 and model.is_finished, f"exit {code}: {output}")
            history = self.shellkeep("history")
            self.check("history has the run after the client's exit", "echo answer-" in history, history)
            is_described = "get_command_output" in json.dumps(model.requests[:1]).replace(f"{self.prefix}get_", "")
            self.check("the first request says what shellkeep is for", is_described, "")
        except (OSError, subprocess.SubprocessError) as error:
            self.check("it starts", False, str(error))
        finally:
            self.shellkeep("stop", "--all")
            model.shutdown()
        return self

    def converse(self):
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
