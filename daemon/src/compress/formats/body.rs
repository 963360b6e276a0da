//! Reads what most runners print under a failure's name: a message, values, quoted source and stacks.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::frame::Frame;
use super::{scan, stack};
use crate::compress::annotate::Row;
use crate::compress::layout;
use crate::compress::record::{Part, Record};
use crate::text::pattern;

/// Messages that say nothing without the values under them, as does one that ends in a colon or a bracket.
const BARE_MESSAGES: &[&str] = &["expect(", "assertion `left", "operator: ", "Expected: ", "expected: ", "--- ", "#"];
/// How many lines of values such a message is given.
const MESSAGE_VALUES: usize = 4;
/// The lines with which a diff starts.
const LEGENDS: &[&str] = &["- Expected", "+ Received", "- Snapshot", "+ actual", "+ expected", "--- ", "+++ "];

/// What a runner or a runtime says of every failure.
const BOILERPLATE: &[&str] = &[
    "note: run with `RUST_BACKTRACE",
    "note: Some details are omitted",
    "stack backtrace:",
    "generatedMessage: ",
    "code: 'ERR_ASSERTION'",
    "diff: 'simple'",
    "(compared using ==)",
];
/// How one exception is introduced as the cause of another.
const CAUSES: &[&str] = &["Caused by: ", "[cause]: ", "Suppressed: "];
const PYTHON_LINKS: &[&str] = &["During handling of the above exception", "The above exception was the direct cause"];

pub fn is_python_link(content: &str) -> bool {
    PYTHON_LINKS.iter().any(|link| content.starts_with(link))
}

pub fn is_traceback(content: &str) -> bool {
    content.ends_with("Traceback (most recent call last):")
}

pub fn is_cause(content: &str) -> bool {
    CAUSES.iter().any(|cause| content.starts_with(cause))
}

/// Adds the rows in `range` to the record.
pub fn read(record: &mut Record, rows: &[Row], range: Range<usize>) {
    let (rows, first_piece) = (&rows[..range.end], record.pieces.len());
    let mut stacks: Vec<Vec<Frame>> = Vec::new();
    let (mut at, mut has_message, mut is_in_stack) = (range.start, record.has(Part::Message), false);
    // The rows before this are known not to be quoted source.
    let mut plain_until = 0;
    while at < range.end {
        let content = rows[at].content;
        if is_traceback(content) {
            let (frames, exception) = python_stack(rows, at);
            record.add(at, Part::Spacing);
            // The last exception of a chain is the one that was not handled.
            stacks.insert(0, frames);
            at = exception;
            if at < range.end {
                record.add(at, Part::Message);
                record.message = in_group(&rows[at]).1.to_owned();
                (at, has_message, is_in_stack) = (at + 1, true, false);
            }
        } else if let Some(frame) = Frame::read(rows, at) {
            at = frame.rows.end;
            match stacks.last_mut().filter(|_| is_in_stack) {
                Some(stack) => stack.push(frame),
                None => stacks.push(vec![frame]),
            }
            is_in_stack = true;
        } else if at >= plain_until && is_numbered_source(content) {
            let end = scan::end(rows, at, |row| !is_numbered_source(row.content) && !is_carets(row.content));
            plain_until = end;
            // Without carets it is a value that only looks like source.
            if let Some(carets) = (at..end).find(|&it| is_carets(rows[it].content)) {
                record.statement = record.statement.or(Some(carets - 1));
                (at..end).for_each(|it| record.add(it, if it + 1 == carets { Part::Statement } else { Part::Source }));
                at = end;
            }
        } else {
            let part = match in_group(&rows[at]).1 {
                "" => Part::Spacing,
                text if is_python_link(text) => Part::Title,
                text if BOILERPLATE.iter().any(|start| text.starts_with(start)) => Part::Boilerplate,
                text if text.starts_with("goroutine ") && text.ends_with("]:") => Part::Library,
                text if !has_message || is_cause(text) => Part::Message,
                _ => Part::Value,
            };
            record.add(at, part);
            has_message |= part == Part::Message;
            is_in_stack &= part == Part::Spacing;
            at += 1;
        }
    }
    stack::add(record, rows, &stacks);
    record.pieces[first_piece..].sort_by_key(|piece| piece.0);
}

/// The message that starts at this row, as one line.
pub fn message(record: &Record, rows: &[Row], at: usize) -> String {
    let text = |at: usize| rows[at].content.strip_prefix("E ").unwrap_or(rows[at].content).trim_start();
    let message = text(at);
    if !message.ends_with([':', '[', '{']) && !BARE_MESSAGES.iter().any(|start| message.starts_with(start)) {
        return message.to_owned();
    }
    let pieces = record.pieces.iter().skip_while(|piece| piece.0 != at).skip(1);
    let values = pieces.take_while(|piece| matches!(piece.1, Part::Value | Part::Spacing)).map(|piece| text(piece.0));
    let values: Vec<&str> =
        values.filter(|it| !it.is_empty() && !LEGENDS.iter().any(|start| it.starts_with(start))).collect();
    let has_diff = values.iter().any(|value| layout::is_difference(value));
    let telling = values.into_iter().filter(|value| !has_diff || layout::is_difference(value)).take(MESSAGE_VALUES);
    // Jest ends the matcher's line with a comment on how it compares, which would take the room of the values.
    let matcher = message.split_once(") // ").map_or(message, |(call, _)| &message[..=call.len()]);
    telling.fold(matcher.to_owned(), |message, value| message + " " + value)
}

/// The frames under a `Traceback` row, the innermost first, and the row of the exception after them.
fn python_stack(rows: &[Row], head: usize) -> (Vec<Frame>, usize) {
    let depth = in_group(&rows[head]).0;
    let end = scan::end(rows, head + 1, |row| in_group(row).0 <= depth && !in_group(row).1.is_empty());
    let mut frames: Vec<Frame> = Vec::new();
    for (at, row) in rows.iter().enumerate().take(end).skip(head + 1) {
        let text = in_group(row).1;
        match frames.last_mut() {
            Some(frame) if !text.starts_with("File \"") => frame.statement.end = at + 1,
            _ => frames.push(Frame::at(at, text.split(", in ").next().unwrap_or(text))),
        }
    }
    frames.reverse();
    (frames, end)
}

/// The depth and the text of a row, without the border that Python draws beside a group of exceptions.
pub fn in_group<'a>(row: &Row<'a>) -> (usize, &'a str) {
    let inner = row.content.strip_prefix("| ").or_else(|| row.content.strip_prefix("+ Exception Group"));
    match inner.filter(|_| row.indent >= 2) {
        Some(inner) if row.content.starts_with('|') => (row.indent + layout::indent(inner), inner.trim_start()),
        _ => (row.indent, row.content),
    }
}

/// `> 43 | expect(x)`, as Babel and vitest quote source.
fn is_numbered_source(content: &str) -> bool {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:> +)?[0-9]+ ?\|(?: |$)"));
    content.starts_with(|c: char| c == '>' || c.is_ascii_digit()) && NUMBERED.is_match(content)
}

fn is_carets(content: &str) -> bool {
    content.strip_prefix('|').is_some_and(|marks| layout::is_underline(marks.trim_start()))
}
