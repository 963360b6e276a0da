//! The usual reply: the output, and only those words of ours that the reader needs.

use std::io;

use super::{Failure, FailureKind, Outcome, Presentation};
use crate::model::Status;
use crate::session::{NotRun, Session};
use crate::tools::{Reply, excerpt};

const FOOTER_BYTES: usize = 110;
const HEADING_BYTES: usize = 50;

/// Blocks.
pub(super) fn reply(session: &Session, outcome: &Outcome, presentation: Presentation) -> io::Result<Reply> {
    let (record, mut notes) = (&outcome.record, outcome.notes());
    let has_failed = !matches!(record.status, Status::Running | Status::Completed);
    let reserved = notes.iter().map(|note| note.len() + 3).sum::<usize>()
        + if has_failed { HEADING_BYTES + Failure::LONGEST_HINT } else { 0 };
    let request = presentation.request(outcome, reserved + FOOTER_BYTES);
    let excerpts =
        [excerpt::merged(&outcome.entry(), 0, &outcome.started.scope.settings.filters, request, record.exit_code)?];
    let output = &excerpts[0].shown.text;
    notes.extend(outcome.footer(&excerpts));

    let mut reply = Reply::default();
    let failure = Failure::of(session, outcome, output);
    if let Some(failure) = &failure {
        let code = record.exit_code.map(|code| format!(" (exit {code})")).unwrap_or_default();
        reply = Reply::error(format!("{}{code}", failure.kind));
    }
    reply.push_line(if output.is_empty() && record.status == Status::Completed { "(no output)" } else { output });
    notes.iter().for_each(|note| reply.push_note(note));
    if let Some(hint) = failure.and_then(|failure| failure.hint) {
        reply.push_line(&format!("Hint: {hint}"));
    }
    Ok(outcome.deliver(session, &excerpts, reply))
}

pub(super) fn not_run(why: &NotRun) -> Reply {
    match why {
        NotRun::Blocked(record, _) => {
            let reason = record.reason.as_deref().unwrap_or_default();
            Reply::error(format!("{}\n{reason}", FailureKind::CommandBlocked)).about(record)
        }
        NotRun::Unable(reason) | NotRun::Invalid(reason) => {
            Reply::error(format!("{}\n{reason}", FailureKind::ExecutionError))
        }
    }
}
