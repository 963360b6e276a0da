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

/// One row for each line. `texts` comes from `rewrite`.
pub fn rows<'a>(lines: &[Line], texts: &'a [Cow<str>], filters: &[&Filter]) -> Vec<Row<'a>> {
    let mut rows: Vec<Row> = lines.iter().zip(texts).map(|(line, text)| read_line(line, text, filters)).collect();
    drop_blocks(&mut rows);
    rows
}

fn read_line<'a>(line: &Line, whole: &'a str, filters: &[&Filter]) -> Row<'a> {
    if line.source != Source::Output {
        return Row { text: whole, is_gap: true, ..Row::default() };
    }
    let text = text::start(whole, MATCH_REACH);
    let body = layout::body(text).trim_end();
    let content = body.trim_start();
    let marks = filters.iter().enumerate().filter_map(|(number, filter)| {
        match filter.mark(body).or_else(|| if text.starts_with(body) { None } else { filter.mark(text) })? {
            mark if mark < Mark::Error && !filter.is_users && failure::outweighs_progress(content) => None,
            // Folds of different filters stay apart.
            Mark::Fold(pattern) => Some((filter.is_users, Mark::Fold(pattern * filters.len() + number))),
            mark => Some((filter.is_users, mark)),
        }
    });
    let (is_marked_by_user, mark) = marks.max().map_or((false, None), |(by_user, mark)| (by_user, Some(mark)));
    let mut row = Row {
        text: whole,
        content,
        indent: layout::indent(body),
        mark,
        is_marked_by_user,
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
    let mut depth = None;
    for row in rows {
        let is_excerpt = layout::is_excerpt(row.content);
        let continues = depth.is_some_and(|depth| row.indent > depth || is_excerpt) && !row.is_blank();
        if continues && row.mark < Some(Mark::Error) && (is_excerpt || row.severity < Severity::Error) {
            row.mark = Some(Mark::Drop);
        } else {
            depth = (row.mark == Some(Mark::DropBlock)).then_some(row.indent);
        }
    }
}
