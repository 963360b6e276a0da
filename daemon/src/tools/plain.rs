//! The usual reply: the output, and only those words of ours that the reader needs.

use crate::report::{Directions, Excerpt, Failure, Occasion, Reply, Report};
use crate::session::NotRun;
use crate::text::PushLines;

/// How the native tools tell an agent to go on.
pub const DIRECTIONS: Directions = Directions {
    to_wait: "get_command_output with wait gives the rest",
    to_type: "answer with send_input",
    to_read_on: "get_command_output reads on, stop_command ends it",
    omitted: "shortened; get_command_output has the rest, up to line {lines}, executionId {id}",
    binary: "some bytes are not text: get_command_output with raw, executionId {id}",
    after_timeout: "Give a longer timeout, or use background.",
    to_answer: "run it with interactive, and answer with send_input",
    about_sandbox: "The sandbox may be the cause: get_config shows what it allows.",
    status_label: "",
};

/// `if_empty` is shown if there was no output. Only the call that started a run fails with it.
///
/// A summary starts with the kind of a failure. A page starts with the output, so that pages can be joined, and names
/// the kind after it, where that says more than the exit code.
pub fn lay_out<D>(report: &Report, failure: Option<&Failure>, excerpt: &Excerpt<D>, if_empty: &str) -> Reply {
    let code = report.record.exit_code.map(|code| format!(" (exit {code})")).unwrap_or_default();
    let mut text = report.heading.clone();
    failure.filter(|_| excerpt.is_summary).iter().for_each(|it| text.push_line(&format!("{}{code}", it.kind())));
    text.push_line(if excerpt.stands_for_nothing() { if_empty } else { &excerpt.stdout });
    report.notes(excerpt, &DIRECTIONS).iter().for_each(|note| text.push_note(note));
    if let Some(failure) = failure.filter(|it| !excerpt.is_summary && !matches!(it, Failure::Failed { .. })) {
        text.push_note(failure.kind());
    }
    if let Some(hint) = failure.and_then(|_| report.hint(&DIRECTIONS)) {
        text.push_line(&format!("Hint: {hint}"));
    }
    Reply { is_error: failure.is_some() && report.occasion == Occasion::Start, ..Reply::text(text) }
}

pub fn not_run(why: &NotRun, notes: &[String]) -> Reply {
    let failure = Failure::from(why);
    let mut reply = Reply::error(format!("{}\n{}", failure.kind(), failure.message()));
    notes.iter().for_each(|note| reply.text.push_note(note));
    reply
}
