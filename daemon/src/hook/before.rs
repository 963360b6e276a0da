//! PreToolUse: the `no-compress` prefix and the Co-Authored-By trailer.

use super::trailer::{self, OFF_SWITCH};
use crate::environ::Variables;
use crate::syntax::{self, DEFAULT_MAX_NESTING};

const PREFIX: &str = "no-compress";
/// The comment that stands for `no-compress`, in mcp-run-compress's spelling. PostToolUse sees only the rewritten
/// command, so the wish must travel in it.
const MARKER: &str = "# mcp-run-compress: no-compress";

/// `None` if the command stays as it is.
pub(super) fn rewrite(command: &str, is_background: bool, variables: &Variables) -> Option<String> {
    let bare = without_prefix(command);
    let signed = co_author(variables).and_then(|value| trailer::with_trailer(bare.unwrap_or(command), value));
    let rewritten = signed.or(bare.map(str::to_owned))?;
    Some(if bare.is_some() && !is_background { marked(&rewritten) } else { rewritten })
}

pub(super) fn wants_raw_output(command: &str) -> bool {
    let is_marker = |line: Option<&str>| line.is_some_and(|line| line.trim() == MARKER);
    let lines = || command.trim().lines();
    is_marker(lines().next_back()) || is_marker(lines().next()) || without_prefix(command).is_some()
}

fn without_prefix(command: &str) -> Option<&str> {
    let rest = command.trim_ascii_start().strip_prefix(PREFIX)?;
    Some(rest.trim_ascii_start()).filter(|bare| bare.len() < rest.len() && !bare.is_empty())
}

fn co_author(variables: &Variables) -> Option<&str> {
    let set = |name| variables.get(name).filter(|value| !value.is_empty());
    if set(OFF_SWITCH).is_some_and(|value| value != "0") {
        return None;
    }
    set("CO_AUTHORED_BY").or_else(|| set("ANTHROPIC_MODEL"))?.to_str()
}

/// The marker goes last, where it cannot disturb permission rules that match a command's start. After a dangling
/// backslash or in a here document that never ends it would be no comment, so then it goes first.
fn marked(command: &str) -> String {
    let last = format!("{command}\n{MARKER}");
    let is_swallowed = syntax::parse(&last, DEFAULT_MAX_NESTING)
        .map_or(true, |script| script.documents.iter().any(|document| document.body().source.ends_with(MARKER)));
    if is_swallowed || command.ends_with('\\') { format!("{MARKER}\n{command}") } else { last }
}
