//! Finds the diagnostics in a log by severity and indentation, and the headings that they stand under.

use super::tables;
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::layout;

/// Sets each row's `is_in_table`, `is_head`, `owner` and `heading`.
pub fn link(rows: &mut [Row]) {
    tables::find(rows);
    find_diagnostics(rows);
    find_headings(rows);
}

fn find_diagnostics(rows: &mut [Row]) {
    let mut open: Vec<usize> = Vec::new();
    for position in 0..rows.len() {
        let row = &rows[position];
        if row.is_blank() {
            continue;
        }
        if row.claim.is_some() || row.is_in_table {
            open.clear();
            continue;
        }
        let (above, below) = (position.checked_sub(1).map(|above| &rows[above]), rows.get(position + 1));
        let after_blank = above.is_none_or(Row::is_blank);
        let is_source = layout::is_excerpt(row.content)
            || (!row.is_located && below.is_some_and(|below| layout::is_underline(below.content)));
        let is_attached = is_source
            || layout::is_pointer(row.content)
            || (!after_blank && layout::is_remark(row.content))
            || above.is_some_and(|above| completes(above, row));
        // Only an error's body goes on past a blank line.
        let ends = |head: &mut usize| {
            row.indent <= rows[*head].indent || (after_blank && rows[*head].severity < Severity::Error)
        };
        while !is_attached && open.pop_if(ends).is_some() {}
        if row.is_dropped() {
            continue;
        }
        let owner = open.last().copied();
        let is_pointed_at = below.is_some_and(|below| layout::is_pointer(below.content));
        let is_head = match owner {
            Some(_) if is_attached => false,
            Some(_) => row.severity == Severity::Error || (row.is_located && row.severity == Severity::Warning),
            None => !is_source && (row.severity > Severity::Plain || row.is_located || is_pointed_at),
        };
        let row = &mut rows[position];
        row.is_located |= is_head && is_pointed_at;
        if is_head {
            row.is_head = true;
            open.push(position);
        } else if row.mark.is_none() && !row.is_tally {
            row.owner = owner;
        }
    }
}

/// Whether `row` is the message of an error above it that ends in a colon.
fn completes(above: &Row, row: &Row) -> bool {
    above.starts_error() && above.content.ends_with(':') && !row.is_located && row.severity < Severity::Error
}

fn find_headings(rows: &mut [Row]) {
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (position, row) in rows.iter_mut().enumerate().filter(|(_, row)| !row.is_blank()) {
        while open.pop_if(|(_, indent)| *indent >= row.indent).is_some() {}
        row.heading = open.last().map(|(heading, _)| *heading);
        open.push((position, row.indent));
    }
}
