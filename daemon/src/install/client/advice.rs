//! What a user must know once a client has the entry: what approves its calls, and what confines its commands.

use super::Client;
use crate::install::Os;

/// What a run with nobody to ask needs before it calls shellkeep, for the clients that have such runs. The indented
/// lines are tried, as printed, by `daemon/tests/clients`.
pub fn approval(client: Client) -> Option<String> {
    let needs = |command| format!("Nothing was approved. A headless run needs:\n  {command}");
    Some(match client {
        Client::ClaudeCode => needs("claude -p PROMPT --allowedTools mcp__shellkeep"),
        Client::Codex => needs("codex exec -c mcp_servers.shellkeep.default_tools_approval_mode=approve PROMPT"),
        Client::Gemini => {
            needs("gemini -p PROMPT --allowed-mcp-server-names shellkeep")
                + "\nThat also leaves out every server that it does not name."
        }
        Client::Opencode => "opencode asks for no approval by default. If your \"permission\" settings do, \
            `opencode run` needs this after them:\n  \"shellkeep_*\": \"allow\""
            .to_owned(),
        Client::ClaudeDesktop | Client::Cursor | Client::Vscode => return None,
    })
}

/// Says that the client does not confine shellkeep's commands, and what does. `flags` are the entry's own, which the
/// suggested command repeats because new flags replace the old.
pub fn confinement(client: Client, os: Os, flags: &[String]) -> String {
    let remedy = if flags.iter().any(|flag| flag == "--sandbox") {
        "This entry has shellkeep's --sandbox.".to_owned()
    } else if os == Os::Linux {
        let flags = shown(&[flags, &["--sandbox".to_owned()]].concat());
        format!("For shellkeep's sandbox: shellkeep install client {} -- {flags}", client.name())
    } else {
        "shellkeep's --sandbox needs Linux; --allow and --deny work here.".to_owned()
    };
    format!("These commands run outside the client's own sandbox and shell rules.\n{remedy}")
}

/// Flags as they would be typed.
pub fn shown(flags: &[String]) -> String {
    shlex::try_join(flags.iter().map(String::as_str)).unwrap_or(flags.join(" "))
}
