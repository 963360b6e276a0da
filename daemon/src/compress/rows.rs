//! Reads a log's lines: what the filters say of each, how alarming it is, and which diagnostic it belongs to.

use std::borrow::Cow;

use super::filter::{Filter, Mark, Role};
use super::line::{Kind, Line};
use super::severity::{self, Severity};
use super::{layout, passes, restore};

/// Patterns see this much of a line.
const MATCH_REACH: usize = 8_000;

#[derive(Debug, Default)]
pub struct Row<'a> {
    pub text: &'a str,
    /// The line without its prefix and indentation. Empty for a blank line and for one that is not output.
    pub content: &'a str,
    pub indent: usize,
    pub mark: Option<Mark>,
    pub is_marked_by_user: bool,
    pub severity: Severity,
    pub is_tally: bool,
    pub is_located: bool,
    /// It starts a diagnostic.
    pub is_head: bool,
    /// The head of the diagnostic that it continues.
    pub owner: Option<usize>,
    /// The file or suite that it is indented under.
    pub heading: Option<usize>,
    /// How many lines it stands for, itself aside.
    pub skipped_alike: u64,
}

impl Row<'_> {
    pub fn is_blank(&self) -> bool {
        self.content.is_empty()
    }

    pub fn is_dropped(&self) -> bool {
        matches!(self.mark, Some(Mark::Drop | Mark::DropBlock))
    }

    /// Neither blank nor dropped.
    pub fn is_live(&self) -> bool {
        !self.is_blank() && !self.is_dropped()
    }
}

/// Each line's text after the filters' replacements.
pub fn rewritten<'a>(lines: &'a [Line], filters: &[&Filter]) -> Vec<Cow<'a, str>> {
    let rewrite = |line: &'a Line| {
        let filters = if line.kind == Kind::Text && line.is_whole() { filters } else { &[] };
        filters.iter().fold(Cow::Borrowed(line.text.as_str()), |text, filter| filter.rewrite(text))
    };
    lines.iter().map(rewrite).collect()
}

/// `texts` comes from `rewritten`. An answer loses only what the filters' patterns name.
pub fn read<'a>(lines: &[Line], texts: &'a [Cow<str>], filters: &[&Filter], role: Role) -> Vec<Row<'a>> {
    let mut rows: Vec<Row> = lines.iter().zip(texts).map(|(line, text)| read_line(line, text, filters)).collect();
    drop_blocks(&mut rows);
    if role == Role::Log {
        passes::drop_all(&mut rows);
        restore::where_tests_stopped(&mut rows);
        restore::where_errors_arose(&mut rows);
    }
    find_diagnostics(&mut rows);
    find_headings(&mut rows);
    rows
}

fn read_line<'a>(line: &Line, whole: &'a str, filters: &[&Filter]) -> Row<'a> {
    if line.kind != Kind::Text {
        return Row { text: whole, ..Row::default() };
    }
    let text = &whole[..whole.floor_char_boundary(MATCH_REACH)];
    let body = layout::body(text).trim_end();
    let content = body.trim_start();
    let marks = filters.iter().enumerate().filter_map(|(number, filter)| {
        match filter.mark(body).or_else(|| if text.starts_with(body) { None } else { filter.mark(text) })? {
            mark if mark < Mark::Error && !filter.is_users && severity::outweighs_progress(content) => None,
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
        let signals = severity::read(content);
        row.severity = if mark == Some(Mark::Error) { Severity::Error } else { signals.severity };
        row.is_tally = signals.is_tally;
        row.is_located = layout::location(content).is_some();
    }
    row
}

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

fn find_diagnostics(rows: &mut [Row]) {
    let mut open: Vec<usize> = Vec::new();
    for position in 0..rows.len() {
        let row = &rows[position];
        if row.is_blank() {
            continue;
        }
        let (above, below) = (position.checked_sub(1).map(|above| &rows[above]), rows.get(position + 1));
        let after_blank = above.is_none_or(Row::is_blank);
        let is_source = layout::is_excerpt(row.content)
            || (!row.is_located && below.is_some_and(|below| layout::is_underline(below.content)));
        let is_attached = is_source
            || layout::is_pointer(row.content)
            || (!after_blank && layout::is_remark(row.content))
            || [Some(row), above].iter().flatten().any(|it| it.content == "Did you mean:")
            || above.is_some_and(|above| goes_on(above, row));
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

/// Whether `row` finishes what `above` says, at the same depth.
fn goes_on(above: &Row, row: &Row) -> bool {
    // pytest gives its account of a failure in lines that start with `E`.
    let explains = |row: &Row| row.content == "E" || row.content.starts_with("E  ");
    let introduces = above.is_head && above.severity == Severity::Error && above.content.ends_with(':');
    (explains(above) && explains(row)) || (introduces && !row.is_located && row.severity < Severity::Error)
}

fn find_headings(rows: &mut [Row]) {
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (position, row) in rows.iter_mut().enumerate().filter(|(_, row)| !row.is_blank()) {
        while open.pop_if(|(_, indent)| *indent >= row.indent).is_some() {}
        row.heading = open.last().map(|(heading, _)| *heading);
        // Line numbers are aligned on the right, so one diagnostic can be deeper than the one before.
        if !(row.is_head && row.is_located) {
            open.push((position, row.indent));
        }
    }
}
