//! What is particular to each known client. docs/clients.md says how it was found.

use rmcp::RoleServer;
use rmcp::service::RequestContext;

use crate::environ::Variables;
use crate::report::Limit;

#[derive(Clone, Copy)]
pub(super) struct Quirks {
    pub limit: Limit,
    /// It cancels every call once it has the answer, so a late cancellation does not mean that the answer was dropped.
    pub cancels_answered_calls: bool,
}

const NONE: Limit = Limit::NONE;

/// By the start of the name that the client gives. The limits leave room for what it wraps around a reply.
const LIMITS: &[(&str, Limit)] = &[
    ("claude-code", Limit { characters: 50_000, error_characters: 9_999, ..NONE }),
    ("codex-mcp-client", Limit { bytes: 11_900, ..NONE }),
    ("gemini-cli", Limit { characters: 39_900, bytes: 65_400, ..NONE }),
    ("opencode", Limit { bytes: 51_200, lines: 2_000, ..NONE }),
    ("Visual Studio Code", Limit { bytes: 8_192, ..NONE }),
];

/// Codex's own models call tools from a script, and are shown the result as JSON.
const CODEX_SCRIPT: Limit = Limit { json_bytes: 39_900, ..NONE };

/// The user can lower Claude Code's limit with this variable. It takes a token for four characters.
const CLAUDE_TOKENS: &str = "MAX_MCP_OUTPUT_TOKENS";
/// Below this a reply could hold nothing but our notes.
const FEWEST_CHARACTERS: usize = 1000;

impl Quirks {
    pub fn of(context: &RequestContext<RoleServer>, variables: &Variables) -> Self {
        let name = context.client_info().map(|client| client.name).unwrap_or_default();
        let mut limit = LIMITS.iter().find(|(start, _)| name.starts_with(start)).map_or(NONE, |(_, limit)| *limit);
        let call_id = context.meta.get("callId").and_then(|id| id.as_str());
        let tokens = variables.text(CLAUDE_TOKENS).and_then(|text| text.trim().parse::<usize>().ok());
        match (name.as_str(), tokens) {
            ("codex-mcp-client", _) if call_id.is_some_and(|id| id.starts_with("exec-")) => limit = CODEX_SCRIPT,
            ("claude-code", Some(tokens @ 1..)) => {
                limit.characters = tokens.saturating_mul(4).clamp(FEWEST_CHARACTERS, limit.characters)
            }
            _ => {}
        }
        Self { limit, cancels_answered_calls: name == "opencode" }
    }
}
