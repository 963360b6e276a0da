//! What `get_command_output` adds with `details`: the whole command, and where, when and for whom it ran.

use chrono::SecondsFormat;

use crate::model::Record;
use crate::redact;
use crate::report::{Limit, Report};
use crate::text::{self, PushLines};

/// What a reply needs beside the details: its notes, and some of the output.
const OTHER_BYTES: usize = 600;

pub(super) enum Details {
    /// To go before the output.
    Heading(String),
    /// A part of a command that leaves no room for output.
    Alone(String),
}

/// With `offset`, the command is read on from that byte.
pub(super) fn of(Report { record, limit, .. }: &Report, offset: Option<u64>) -> Details {
    let from = record.command.ceil_char_boundary(offset.map_or(0, |offset| offset as usize));
    let mut text = facts(record);
    let part = fitting(&record.command[from..], limit, text.len());
    let end = from + part.len();
    text.push_line(&format!("{}{part}", if from == 0 { "$ " } else { "" }));
    if redact::shows_mark(part, record.marks) {
        text.push_note("secrets are masked in this command");
    }
    if part.len() == record.command.len() {
        text.push_note("output");
        return Details::Heading(text);
    }
    let bytes = record.command.len();
    text.push_note(&match end < bytes {
        true => format!("the command is cut here, and has {bytes} bytes; go on with details and offset {end}"),
        false => "the command ends here; without details, its output".to_owned(),
    });
    Details::Alone(text)
}

fn fitting<'a>(command: &'a str, limit: &Limit, taken: usize) -> &'a str {
    let bytes = limit.safe_bytes();
    let part = text::start(command, bytes.saturating_sub(taken + OTHER_BYTES).max(bytes / 4));
    part.match_indices('\n').nth(limit.lines / 2).map_or(part, |(at, _)| &part[..=at])
}

fn facts(record: &Record) -> String {
    let started = record.started_at.to_rfc3339_opts(SecondsFormat::Secs, true);
    let lasted = if record.ended_at.is_some() { "took" } else { "running for" };
    let folder = text::one_line(&record.directory.to_string_lossy(), 1000);
    let mut facts = format!("[{} in {folder}; started {started}", record.shell);
    facts.extend(record.client.as_ref().map(|client| format!(" by {client}")));
    facts += &format!("; {lasted} {}", text::duration(record.duration()));
    facts.extend(record.stdin_bytes.map(|bytes| format!("; had {} on stdin, not kept", text::byte_size(bytes))));
    facts + "]"
}
