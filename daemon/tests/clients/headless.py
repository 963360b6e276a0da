"""Tries what `install client` prints about approval: a headless run calls shellkeep with it, and not without."""

import json
import shlex

from agents import Claude, Codex, Gemini, Opencode
from client import write


class Headless:
    """Two runs of a client that has approved nothing. A subclass gives `unapproved`, the first run's arguments."""

    def script(self):
        yield self.execute("touch ran")

    def approve(self, advice):
        """Does what the installer's indented line says, which is usually to run a command line."""
        program, *arguments = shlex.split(advice.replace("PROMPT", "go"))
        self.check("the advice names the client", program == self.name, advice)
        self.arguments = [*self.options, *arguments]

    def verify(self, model):
        mark = self.project / "ran"
        self.arguments = [*self.options, *self.unapproved]
        _, output = self.converse()
        self.check("installing approves nothing", model.requests and not mark.exists(), output)

        advice = [line.strip() for line in self.installer_said.splitlines() if line.startswith("  ")]
        self.approve("".join(advice))
        model.play(self.script())
        _, output = self.converse()
        self.check("the printed advice lets the call run", mark.exists(), output)


class ClaudeHeadless(Headless, Claude):
    unapproved = ("-p", "go")

    def configure(self, url):
        super().configure(url)
        (self.home / ".claude/settings.json").unlink()


class CodexHeadless(Headless, Codex):
    unapproved = ("exec", "go")


class GeminiHeadless(Headless, Gemini):
    unapproved = ("-p", "go")


class OpencodeHeadless(Headless, Opencode):
    """opencode asks for nothing by default, as its main conversation shows. Here its user has told it to ask."""

    unapproved = Opencode.arguments

    def configure(self, url):
        super().configure(url)
        self.permit('"*": "ask"')

    def approve(self, advice):
        self.permit(f'"*": "ask", {advice}')

    def permit(self, rules):
        write(self.home / ".config/opencode/opencode.jsonc", {"permission": json.loads(f"{{{rules}}}")})


CONVERSATIONS = [ClaudeHeadless, CodexHeadless, GeminiHeadless, OpencodeHeadless]
