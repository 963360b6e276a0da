//! Reports on memory and threads: from the sanitizers, Valgrind and Go's race detector.

use super::{body, frame, scan};
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::layout;
use crate::compress::record::{Part, Record};

/// What Valgrind says of itself in every run.
const VALGRIND_BANNER: &[&str] =
    &["Copyright (C) ", "Using Valgrind-", "For lists of detected and suppressed", "For counts of detected"];

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    for row in rows.iter_mut().filter(|row| row.text.starts_with("==")) {
        if VALGRIND_BANNER.iter().any(|start| row.content.starts_with(start)) {
            row.drop();
        }
    }
    scan::records(rows, |at| {
        let (content, mut record) = (rows[at].content, Record::crash());
        let is_labelled = content.starts_with("ERROR: ") || content.starts_with("WARNING: ");
        let is_report = is_labelled && (content.contains("Sanitizer: ") || content.ends_with("DATA RACE"));
        let is_leak = content.contains("irect leak of ");
        if is_report && !content.contains("LeakSanitizer") {
            read_report(&mut record, rows, at);
        } else if content.contains(": runtime error: ") {
            read_undefined_behaviour(&mut record, rows, at)?;
        } else if is_leak || scan::content(rows, at + 1).starts_with("at 0x") {
            body::read(&mut record, rows, at..scan::end(rows, at, |row| row.is_blank()));
            if content.contains("still reachable") || content.contains("possibly lost") {
                record.severity = Severity::Warning;
            }
        } else {
            return None;
        }
        Some(record)
    })
}

/// A report with several stacks. It ends in a summary, and AddressSanitizer adds a map of the memory.
fn read_report(record: &mut Record, rows: &[Row], head: usize) {
    let is_end = |row: &Row| {
        layout::is_ruler(row.content)
            || ["SUMMARY: ", "ERROR: ", "WARNING: "].iter().any(|it| row.content.starts_with(it))
    };
    let mut end = scan::end(rows, head + 1, is_end);
    let has_end = end < rows.len();
    if !has_end {
        end = scan::end(rows, head + 1, |row| row.is_blank());
    }
    body::read(record, rows, head..end);
    if scan::content(rows, end).starts_with("SUMMARY: ") {
        record.add(end, Part::Location);
        end += 1;
    }
    while scan::content(rows, end).starts_with("Shadow byte") {
        let map = end..scan::end(rows, end + 1, |row| row.indent == 0 && !row.content.starts_with("=>"));
        end = map.end;
        record.add_all(map, Part::Boilerplate);
    }
    record.add_all(end..scan::end(rows, end, |row| !layout::is_ruler(row.content)), Part::Spacing);
}

/// One line with a location, perhaps a few bytes of memory, and a stack if one was asked for.
fn read_undefined_behaviour(record: &mut Record, rows: &[Row], head: usize) -> Option<()> {
    let (place, message) = rows[head].content.split_at(layout::location(rows[head].content)?);
    (record.message, record.places) = (message.trim().to_owned(), vec![place.trim_end_matches(':').to_owned()]);
    record.add(head, Part::Message);
    let has_memory = scan::content(rows, head + 1).ends_with("note: pointer points here");
    let stack = rows.len().min(head + if has_memory { 4 } else { 1 });
    record.add_all(head + 1..stack, Part::Source);
    body::read(record, rows, stack..scan::end(rows, stack, |row| frame::place(row.content).is_none()));
    Some(())
}
