//! What the dialects share: how long a call waits, and notes that name no tool of the native set.

use std::io;
use std::time::Duration;

use crate::model::Status;
use crate::session::{Command, NotRun, Session};
use crate::tools::Call;
use crate::tools::excerpt::{self, Excerpt};
use crate::tools::execute::{self, Failure, Outcome, Patience, Presentation};

/// For a layout's own lines, a hint and the way back.
const LAYOUT_BYTES: usize = 2 * Failure::LONGEST_HINT;

/// The other tools answer only when the command has ended, and their layouts have no place for "still running". So a
/// call returns early only if the owner has asked for that.
pub(super) async fn run(call: &Call, command: Command) -> Result<Outcome, NotRun> {
    let settings = call.session.blocking(|session| session.settings()).await.map_err(NotRun::Unable)?;
    let patience = if settings.is_reply_within_chosen { Patience::UntilReplyIsDue } else { Patience::ToTheEnd };
    let timeout = command.timeout.map(|timeout| timeout.min(settings.limits.timeout.0));
    execute::run(call, Command { split_streams: true, timeout, ..command }, patience).await
}

pub(super) fn time_limit(outcome: &Outcome) -> Duration {
    outcome.started.timeout.unwrap_or_default()
}

/// stdout and stderr, short enough to leave room for the rest of a reply. Blocks.
pub(super) fn streams(outcome: &Outcome, presentation: Presentation) -> io::Result<[Excerpt; 2]> {
    let reserved = LAYOUT_BYTES + notes(outcome, &[]).iter().map(|note| note.len() + 3).sum::<usize>();
    let (filters, request) = (&outcome.started.scope.settings.filters, presentation.request(outcome, reserved));
    excerpt::split(&outcome.entry(), filters, request, outcome.record.exit_code)
}

/// Judged by stderr, where there is any. Blocks.
pub(super) fn failure(session: &Session, outcome: &Outcome, [stdout, stderr]: [&str; 2]) -> Option<Failure> {
    let mut failure = Failure::of(session, outcome, if stderr.is_empty() { stdout } else { stderr })?;
    failure.hint = failure.hint.map(reword_hint).filter(|hint| *hint != failure.message);
    Some(failure)
}

pub(super) fn reword_hint(hint: String) -> String {
    hint.replace(", or use background", "").replace(": get_config shows what it allows", "")
}

/// For a dialect with one tool, through which `shellkeep output` is the way back.
pub(super) fn notes(outcome: &Outcome, excerpts: &[Excerpt]) -> Vec<String> {
    let (id, mut notes) = (outcome.record.id, outcome.remarks());
    if outcome.record.status == Status::Running {
        notes.push(format!("still running, executionId {id}: run `shellkeep output {id} --follow` to wait for it"));
    } else if outcome.record.children_running {
        notes.push(format!("a child process is still running, executionId {id}: `shellkeep output {id}` reads on"));
    }
    if excerpts.iter().any(|excerpt| !excerpt.shown.gaps.is_empty()) {
        let lines = excerpts[0].extent.lines;
        notes.push(format!("executionId {id}: run `shellkeep output {id} --lines 1-{lines}` for any of these lines"));
    } else if excerpts.iter().any(|excerpt| excerpt.is_binary) {
        notes.push(format!("some bytes are not text, executionId {id}: run `shellkeep output {id} --raw`"));
    }
    notes
}
