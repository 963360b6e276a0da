//! Reads each line by the filters' patterns and by its words.

use std::borrow::Cow;

use super::row::Row;
use crate::compress::capture::{Line, Source};
use crate::compress::failure::{self, Severity};
use crate::compress::filters::{Filter, Mark};
use crate::compress::layout;
use crate::text;

/// Patterns see this much of a line.
const MATCH_REACH: usize = 8_000;

/// Each line's text after the filters' replacements.
pub fn rewrite<'a>(lines: &'a [Line], filters: &[&Filter]) -> Vec<Cow<'a, str>> {
    let rewrite = |line: &'a Line| {
        let filters = if line.source == Source::Output && line.is_whole() { filters } else { &[] };
        filters.iter().fold(Cow::Borrowed(line.text.as_str()), |text, filter| filter.rewrite(text))
    };
    lines.iter().map(rewrite).collect()
}

/// One row for each line. `texts` comes from `rewrite`. `failed` is false only after an exit with 0.
pub fn rows<'a>(lines: &[Line], texts: &'a [Cow<str>], filters: &[&Filter], failed: bool) -> Vec<Row<'a>> {
    let mut rows: Vec<Row> =
        lines.iter().zip(texts).map(|(line, text)| read_line(line, text, filters, failed)).collect();
    drop_blocks(&mut rows);
    rows
}

fn read_line<'a>(line: &Line, whole: &'a str, filters: &[&Filter], failed: bool) -> Row<'a> {
    if line.source != Source::Output {
        return Row { text: whole, is_gap: true, ..Row::default() };
    }
    let text = text::start(whole, MATCH_REACH);
    let body = layout::body(text).trim_end();
    let content = body.trim_start();
    let marks = filters.iter().enumerate().filter_map(|(number, filter)| {
        match filter.mark(body).or_else(|| if text.starts_with(body) { None } else { filter.mark(text) })? {
            mark if mark < Mark::Error && !filter.is_users && failure::outweighs_progress(content) => None,
            Mark::Echo if !failed => Some((filter.is_users, Mark::Drop, number)),
            // Folds of different filters stay apart.
            Mark::Echo => Some((filter.is_users, Mark::Fold(number), number)),
            Mark::Fold(pattern) => Some((filter.is_users, Mark::Fold((pattern + 1) * filters.len() + number), number)),
            mark => Some((filter.is_users, mark, number)),
        }
    });
    let strongest = marks.max();
    let mark = strongest.map(|(_, mark, _)| mark);
    let mut row = Row {
        text: whole,
        content,
        indent: layout::indent(body),
        mark,
        marked_by: strongest.map(|(.., number)| number),
        is_marked_by_user: strongest.is_some_and(|(is_users, ..)| is_users),
        skipped_alike: line.skipped_alike,
        ..Row::default()
    };
    if row.is_live() && !matches!(mark, Some(Mark::Fold(_))) {
        row.severity = if mark == Some(Mark::Error) { Severity::Error } else { failure::severity(content) };
        row.is_tally = failure::is_tally(content);
        row.is_located = layout::location(content).is_some();
    }
    row
}

/// Drops what is indented under a `drop_block` line, errors and kept lines aside.
fn drop_blocks(rows: &mut [Row]) {
    let (mut depth, mut marked_by, mut is_users) = (None, None, false);
    for row in rows {
        let is_excerpt = layout::is_excerpt(row.content);
        let continues = depth.is_some_and(|depth| row.indent > depth || is_excerpt) && !row.is_blank();
        if continues && row.mark < Some(Mark::Error) && (is_excerpt || row.severity < Severity::Error) {
            (row.mark, row.marked_by, row.is_marked_by_user) = (Some(Mark::Drop), marked_by, is_users);
        } else {
            depth = (row.mark == Some(Mark::DropBlock)).then_some(row.indent);
            (marked_by, is_users) = (row.marked_by, row.is_marked_by_user);
        }
    }
}
