//! The reply to a wait: what the session has not been told yet, and how the run stands.

use super::{budget, unreadable};
use crate::model::{Record, Savings, Status};
use crate::runs::Entry;
use crate::session::{Scope, Session};
use crate::tools::waiting::Waited;
use crate::tools::{Reply, excerpt, stages};

/// Blocks.
pub fn unseen(
    session: &Session,
    scope: &Scope,
    entry: &Entry,
    waited: &Waited,
    max_lines: Option<usize>,
) -> Result<Reply, String> {
    let (record, from) = (entry.record(), session.memory.seen(entry.id()));
    let excerpt = excerpt::awaited(entry, from, &scope.settings, budget(scope), max_lines).map_err(unreadable)?;
    let mut reply = Reply::text(if excerpt.shown.text.is_empty() { "(no new output)" } else { &excerpt.shown.text });
    if !excerpt.shown.gaps.is_empty() {
        reply.push_note(&format!("all {} lines: use startLine, executionId {}", excerpt.extent.lines, record.id));
    }
    reply.push_note(&status_note(entry, &record, Some(waited)));
    // A cancelled call's reply reaches nobody.
    if *waited != Waited::Cancelled {
        session.memory.set_seen(
            record.id,
            (excerpt.extent.bytes).max(session.memory.seen(record.id)),
            record.is_live(),
        );
    }
    if entry.is_kept() {
        let savings = Savings { raw_bytes: excerpt.raw_bytes, shown_bytes: reply.text.len() as u64, fetched_bytes: 0 };
        session.daemon.runs.archiver.note_delivery(record.id, savings, None);
    }
    Ok(reply.about(&record))
}

pub fn status_note(entry: &Entry, record: &Record, waited: Option<&Waited>) -> String {
    let id = record.id;
    let mut note = match (record.status, record.exit_code) {
        (Status::Running, _) if entry.live().is_some_and(|run| run.header.interactive) => {
            format!("running on a terminal, executionId {id}")
        }
        (Status::Running, _) => format!("still running at line {}, executionId {id}", record.extent.lines),
        (Status::Lost, _) => "lost: the process that watched it died, so its result is unknown".to_owned(),
        (Status::Completed | Status::Failed, Some(code)) => format!("exit {code}"),
        (status, Some(code)) => format!("{}, exit {code}", status.name().replace('_', " ")),
        (status, None) => status.to_string(),
    };
    if let Some(failure) = stages::hidden_failure(record) {
        note = failure;
    }
    if record.children_running {
        note.push_str(&format!("; a child process is still running, executionId {id}"));
    }
    match waited {
        Some(Waited::Matched { line, text }) => {
            format!("line {line} matches: {}; {note}", &text[..text.floor_char_boundary(200)])
        }
        _ => note,
    }
}
