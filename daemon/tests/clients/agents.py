"""Each client's settings, and the checks of shellkeep's MCP tools that only it needs."""

from client import FAILING, PASSING, PATIENCE, RUN_ID, Client, write
from model import Anthropic, GenerateContent, Responses


class Claude(Client):
    name, api, prefix, arguments = "claude", Anthropic, "mcp__shellkeep__", ["-p", "go"]

    def configure(self, url):
        self.env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "made-up", "MCP_TIMEOUT": f"{PATIENCE}000"}
        switches = "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"
        self.env |= dict.fromkeys(switches, "1")
        permissions = {"defaultMode": "default", "allow": ["Bash", "EnterWorktree", "ExitWorktree", "mcp__shellkeep"]}
        write(self.home / ".claude/settings.json", {"enableAllProjectMcpServers": True, "permissions": permissions})
        self.install("claude-code")
        self.shellkeep("install", "claude-hook")

    def own_script(self):
        reply = yield "Bash", {"command": PASSING}
        self.check("the hook shortens Bash", "Ran 1500 tests" in reply and "shellkeep output" in reply, reply)
        reply = yield "Bash", {"command": FAILING}
        self.check("a failing Bash call is short and keeps its cause", "NEEDLE" in reply and len(reply) < 3000, reply)
        reply = yield self.execute("seq 1 3000; exit 1", compress=False)
        self.check("a long failure arrives uncut", "characters truncated" not in reply, "")
        yield "ToolSearch", {"query": "select:EnterWorktree"}
        yield "EnterWorktree", {"name": "side"}
        own = yield "Bash", {"command": "pwd"}
        reply = yield self.execute("pwd")
        self.check("commands follow into a worktree", "worktrees/side" in own and own.strip() in reply, own + reply)
        self.check("the move is told", "folder moved" in reply, reply)
        self.shellkeep("stop")
        yield "ToolSearch", {"query": "select:ExitWorktree"}
        yield "ExitWorktree", {"action": "keep"}
        reply = yield self.execute("pwd")
        self.check("commands follow back out, across a restart", reply.startswith(f"{self.project}\n"), reply)


class Codex(Client):
    name, api, prefix = "codex", Responses, "mcp__shellkeep__"
    arguments = ("exec", "-c", "mcp_servers.shellkeep.default_tools_approval_mode=approve", "go")

    def configure(self, url):
        self.env["MOCK_KEY"] = "made-up"
        settings = [
            'model_provider = "mock"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            "[model_providers.mock]",
            'name = "mock"',
            f'base_url = "{url}/v1"',
            'env_key = "MOCK_KEY"',
            'wire_api = "responses"',
            "[mcp_servers.shellkeep]",
            f"startup_timeout_sec = {PATIENCE}",
        ]
        write(self.home / ".codex/config.toml", "\n".join(settings) + "\n")
        self.install("codex")


class Gemini(Client):
    name, api, prefix = "gemini", GenerateContent, "mcp_shellkeep_"
    options = ("-m", "gemini-2.5-pro")
    arguments = (*options, "--approval-mode", "yolo", "-p", "go")

    def configure(self, url):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "made-up", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        write(self.home / ".gemini/settings.json", settings)
        self.install("gemini")

    def own_script(self):
        reply = yield self.execute("echo answer-$((6 * 7))", wait_for_previous=True)
        self.check("the argument that the client adds is accepted", "answer-42" in reply, reply)


class Opencode(Client):
    name, api, prefix, arguments = "opencode", Anthropic, "shellkeep_", ["run", "--title", "test", "go"]

    def configure(self, url):
        switches = "AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"
        self.env |= {f"OPENCODE_DISABLE_{switch}": "1" for switch in switches} | {"npm_config_offline": "true"}
        settings = {
            "share": "disabled",
            "model": "anthropic/claude-sonnet-4-5",
            "provider": {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": "made-up"}}},
            "mcp": {"shellkeep": {"timeout": PATIENCE * 1000}},
        }
        write(self.home / ".config/opencode/opencode.json", settings)
        self.install("opencode")

    def own_script(self):
        reply = yield self.execute("seq 1 20000")
        self.check("a reply of many lines keeps its executionId", RUN_ID.search(reply), reply)
        reply = yield f"{self.prefix}get_command_output", {"executionId": RUN_ID.findall(reply)[0], "wait": 1}
        self.check("a wait does not repeat what was shown", "(no new output)" in reply, reply)


CONVERSATIONS = [Claude, Codex, Gemini, Opencode]
