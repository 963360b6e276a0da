//! Vitest.

use super::{body, scan};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};

fn test_name(content: &str) -> Option<&str> {
    content.strip_prefix("FAIL ").filter(|name| name.contains(" > ") || name.ends_with(" ]")).map(str::trim_start)
}

fn is_ruler(row: &Row) -> bool {
    row.content.starts_with('⎯')
}

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let mut records = Vec::new();
    let mut at = scan::end(rows, 0, is_ruler);
    let first_ruler = at;
    while at < rows.len() {
        // Tests with one error are named one under the other, above that error.
        let start = scan::end(rows, at, |row| test_name(row.content).is_none());
        let is_unhandled =
            is_ruler(&rows[at]) && rows[at].content.contains(" Un") && !rows[at].content.contains("Errors");
        let mut record = match test_name(rows[at].content) {
            Some(name) => Record::test(at, name),
            None if is_unhandled => Record { pieces: vec![(at, Part::Title)], ..Record::crash() },
            None => {
                at += 1;
                continue;
            }
        };
        let end = scan::closed(rows, start.max(at + 1), |row| is_ruler(row) || test_name(row.content).is_some());
        body::read(&mut record, rows, start.max(at + 1)..end);
        let is_closed = rows.get(end).is_some_and(|row| is_ruler(row) && !row.content.contains(' '));
        record.add_all(end..end + usize::from(is_closed), Part::Spacing);
        let message = record.rows_of(Part::Message).next().map(|row| body::message(&record, rows, row));
        let sharing = (at + 1..start).map(|other| Record {
            shares_error: Some(other - at),
            message: message.clone().unwrap_or_default(),
            places: record.places.clone(),
            ..Record::test(other, test_name(rows[other].content).unwrap_or_default())
        });
        let sharing: Vec<Record> = sharing.collect();
        records.extend([record].into_iter().chain(sharing));
        at = end + usize::from(is_closed);
    }
    if records.iter().any(|record| !record.name.is_empty()) {
        drop_progress(&mut rows[..first_ruler]);
    }
    records
}

/// Drops the lines that name a failed file or test as it runs, each with the start of its message.
fn drop_progress(rows: &mut [Row]) {
    let (mut is_in_message, mut follows_name) = (false, false);
    for row in rows {
        let is_next = row.is_blank() || row.content.starts_with(['×', '❯', '✓', '↓']) || row.content.starts_with("std");
        is_in_message = (follows_name && row.content.starts_with("→ ")) || (is_in_message && !is_next);
        follows_name = row.indent > 0 && (row.content.starts_with("× ") || row.content.starts_with("❯ "));
        if is_in_message || follows_name {
            row.drop();
        }
    }
}
