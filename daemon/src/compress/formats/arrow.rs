//! Findings that point to their place with `-->` and quote it in a gutter: from rustc, Clippy and Ruff.

use super::scan;
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::layout;
use crate::compress::record::{Part, Record};

/// How many of the lines that a suggestion adds are as useful as its words. A longer one rewrites a whole block.
const SUGGESTED_LINES: usize = 2;
/// The notes that every finding of a lint has.
const BOILERPLATE: &[&str] =
    &["= help: for further information", "= help: to override ", "note: This is an unsafe fix"];

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    scan::records(rows, |head| {
        let (message, place) = (rows[head].content, scan::content(rows, head + 1).strip_prefix("--> ")?);
        place.rsplit_once(':').filter(|(_, number)| number.parse::<u32>().is_ok())?;
        let severity = if message.starts_with("warning") { Severity::Warning } else { Severity::Error };
        let file = place.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
        let mut record = Record::finding(severity, file, place, message);
        record.add(head, Part::Title);
        record.add(head + 1, Part::Location);
        let is_next = |at: usize| {
            rows[at].is_blank()
                || rows[at].severity == Severity::Error
                    && rows[at].indent == 0
                    && !layout::is_excerpt(rows[at].content)
                    && !layout::is_remark(rows[at].content)
        };
        let end = (head + 2..rows.len()).find(|&at| is_next(at)).unwrap_or(rows.len());
        let remarks =
            (head + 2..end).find(|&at| layout::is_remark(rows[at].content) && rows[at].content != "...").unwrap_or(end);
        read_excerpt(&mut record, rows, head + 2..remarks);
        let mut suggested = 0;
        for (at, row) in rows.iter().enumerate().take(end).skip(remarks) {
            let is_added = row.content.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" +");
            suggested += usize::from(is_added);
            let continues =
                record.pieces.last().is_some_and(|above| above.1 == Part::Value) && !layout::is_excerpt(row.content);
            let part = match row.content {
                "|" => Part::Spacing,
                note if BOILERPLATE.iter().any(|start| note.starts_with(start)) => Part::Boilerplate,
                note if note.starts_with("= note: expected") => Part::Value,
                note if layout::is_remark(note) || layout::is_pointer(note) => Part::Remark,
                _ if continues => Part::Value,
                _ if is_added && suggested <= SUGGESTED_LINES && message.starts_with("error") => Part::Remark,
                _ => Part::Source,
            };
            record.add(at, part);
        }
        Some(record)
    })
}

/// The lines that are underlined are the statement, and the words under them are the values.
fn read_excerpt(record: &mut Record, rows: &[Row], range: std::ops::Range<usize>) {
    let is_gutter = |at: usize| range.contains(&at) && rows[at].content.starts_with('|') && rows[at].content != "|";
    for at in range.clone() {
        let part = match rows[at].content {
            "|" => Part::Spacing,
            marks if is_gutter(at) && layout::label(marks).is_empty() => Part::Statement,
            _ if is_gutter(at) => Part::Value,
            _ if is_gutter(at + 1) => Part::Statement,
            _ => Part::Source,
        };
        record.statement = record.statement.or((part == Part::Statement).then_some(at));
        record.add(at, part);
    }
}
