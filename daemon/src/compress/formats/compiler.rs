//! Findings that start with `file:line:`: from gcc, clang, tsc, go, javac, mypy, flake8 and most other linters.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{frame, scan};
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::filters::Mark;
use crate::compress::layout;
use crate::compress::record::{Part, Record};
use crate::text::pattern;

/// How many of a finding's notes explain it. The rest of a long chain is like the frames of a library.
const NEAR_NOTES: usize = 4;
/// A wrapped message has at most this many more lines before its source.
const WRAPPED_LINES: usize = 5;
/// Notes that name the line which used a macro or a template. The fault is more often there than in the header.
const USES: &[&str] = &["in expansion of macro", "required from here", "requested here"];

/// A row that starts with a location.
struct Head<'a> {
    file: &'a str,
    place: &'a str,
    message: &'a str,
    /// `None` for a note.
    severity: Option<Severity>,
}

/// `None` unless a label, a rule's code or a column shows the line to be a diagnostic. A log line may have a place too.
fn head<'a>(row: &Row<'a>) -> Option<Head<'a>> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^((?:[A-Za-z]:)?[^\s:(]+)(?::[0-9]+(:[0-9]+)?|\([0-9]+(,[0-9]+)\))(:| -)? +(\S.*)"));
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^(?:(?<error>(?i:fatal |syntax )?(?i:error)\b|[EF]: )|(?<note>note: )",
            r"|(?<warning>(?i:warning|info|information|remark|style|hint)\b|\w+Warning: |[CRW](?:[0-9]{4})?: )",
            r"|[A-Z]+[0-9]+\b)",
        ))
    });
    let found = layout::may_hold_location(row.content.as_bytes()).then(|| PLACE.captures(row.content))??;
    let (file, message) = (found.get(1)?.as_str(), found.get(5)?.as_str());
    let place = row.content[..found.get(4).unwrap_or(found.get(5)?).start()].trim_end();
    let has_column = found.get(2).or(found.get(3)).is_some();
    let severity = match LABEL.captures(message) {
        Some(label) if label.name("note").is_some() => None,
        Some(label) if label.name("warning").is_some() => Some(Severity::Warning),
        Some(_) => Some(Severity::Error),
        None if USES.iter().any(|words| message.ends_with(words)) || message.starts_with("required ") => None,
        None => (has_column && row.indent == 0 && row.is_located).then_some(Some(Severity::Error))?,
    };
    // The headers of C++ have no extension, but then the line has a column. A time of day has no letter.
    let is_file = file.contains(char::is_alphabetic) && (has_column || layout::location(row.content).is_some());
    (is_file && (row.indent == 0 || has_column)).then_some(Head { file, place, message, severity })
}

fn is_include(row: &Row) -> bool {
    let is_place = row.content.ends_with([',', ':']) && row.content.matches(' ').count() == 1;
    row.content.starts_with("In file included from ")
        || (row.indent > 0 && row.content.starts_with("from ") && is_place)
}

/// `a.c: In function ‘f’:`, which holds for the findings under it.
fn is_scope(row: &Row) -> bool {
    row.content.ends_with(':')
        && row
            .content
            .split_once(": ")
            .is_some_and(|(file, scope)| !file.contains(' ') && (scope.starts_with("In ") || scope.starts_with("At ")))
}

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let (mut scope, mut last_end) = (0..0, 0);
    scan::records(rows, |at| {
        let found = head(&rows[at]).filter(|it| it.severity.is_some() || it.message.starts_with("note: "))?;
        let is_lead = |row: &Row| is_include(row) || is_scope(row) || head(row).is_some_and(|it| it.severity.is_none());
        let start = (last_end..at).rfind(|&it| !is_lead(&rows[it])).map_or(last_end, |it| it + 1);
        scope = match (start..at).rfind(|&it| is_scope(&rows[it]) && !frame::is_library(rows[it].content)) {
            Some(row) => row..row + 1,
            // An include starts the report of another file.
            None if start == last_end && !rows[start..at].iter().any(is_include) => scope.clone(),
            None => 0..0,
        };
        let mut record =
            Record::finding(found.severity.unwrap_or(Severity::Warning), found.file, found.place, found.message);
        record.add(at, Part::Title);
        let mut notes = Notes::default();
        (start..at).filter(|row| !scope.contains(row)).for_each(|row| notes.add(&mut record, rows, row));
        last_end = read_source(&mut record, rows, at, Part::Statement);
        loop {
            let next = scan::end(rows, last_end, |row| !is_include(row));
            let note = rows.get(next).and_then(head).filter(|it| it.message.starts_with("note: "));
            // mypy's notes belong to a finding only on the same line, and `reveal_type` asks for one of its own.
            let belongs = |note: &Head| {
                note.place == found.place || note.place.matches(':').count() > 1 || !found.file.contains(".py")
            };
            if !note.is_some_and(|note| belongs(&note) && !note.message.contains("Revealed type")) {
                break;
            }
            (last_end..=next).for_each(|row| notes.add(&mut record, rows, row));
            let part = record.pieces.last().map_or(Part::Source, |note| note.1.max(Part::Source));
            last_end = read_source(&mut record, rows, next, part);
        }
        Some(Record { heading: scope.clone(), ..record })
    })
}

#[derive(Default)]
struct Notes {
    near: usize,
}

impl Notes {
    /// Adds a note, or a row of the chain of includes or templates that led to a finding.
    fn add(&mut self, record: &mut Record, rows: &[Row], at: usize) {
        let note = head(&rows[at]).filter(|note| !frame::is_library(note.file) && !rows[at].is_dropped());
        let part = match note {
            Some(note) if USES.iter().any(|words| note.message.contains(words)) => {
                // The last is the outermost use, and so the likeliest to be at fault.
                record.places.insert(1, note.place.to_owned());
                if frame::is_library(&record.file) { Part::Location } else { Part::InnerFrame }
            }
            Some(_) if self.near < NEAR_NOTES => Part::Remark,
            Some(_) => Part::Source,
            // It spells out the types with which a library's template failed.
            None if is_scope(&rows[at]) && rows[at].content.contains(" [with ") => Part::Remark,
            None => Part::Library,
        };
        self.near += usize::from(part == Part::Remark);
        record.add(at, part);
    }
}

/// Adds the rest of the message and the source under the row at `head`, whose underlined line gets `part`. Returns the
/// row after them.
fn read_source(record: &mut Record, rows: &[Row], head: usize, part: Part) -> usize {
    let is_underline = |at: usize| {
        let marks = scan::content(rows, at).trim_start_matches(['|', '│', ' ']);
        layout::is_underline(marks) || (marks.starts_with('^') && rows[at].content.starts_with('|'))
    };
    let is_biome = rows[head].content.ends_with('━');
    let is_spaced = is_biome || rows[head].content.contains(" - error TS");
    let body = extent(rows, head, is_spaced, is_underline);
    let (mut is_past_source, mut has_message) = (false, !is_biome);
    for at in body.clone() {
        let (row, is_underlined) = (&rows[at], is_underline(at + 1));
        let is_quoted = layout::is_excerpt(row.content)
            || row.content.contains('│')
            || (is_past_source && row.content.starts_with(|c: char| c.is_ascii_digit()));
        let own = match row.content {
            "" | "|" => Part::Spacing,
            _ if (is_underlined || is_underline(at)) && !is_past_source => part,
            _ if is_quoted || is_underlined || is_underline(at) => Part::Source,
            text if layout::is_remark(text) || (is_biome && has_message) => Part::Remark,
            // Biome gives only the rule in the first line.
            text if !std::mem::replace(&mut has_message, true) => {
                record.severity = if text.starts_with('×') { Severity::Error } else { Severity::Warning };
                Part::Message
            }
            // The rest of a wrapped message.
            text if part == Part::Statement && row.indent <= 1 && !is_past_source && !is_spaced => {
                record.message = format!("{} {text}", record.message);
                record.title = format!("{}: {}", record.location(), record.message);
                Part::Message
            }
            // After the source, clang prints the text to insert, and javac the name that it could not find.
            text if is_past_source && !text.contains(": ") => Part::Source,
            _ => Part::Value,
        };
        is_past_source |= is_underline(at);
        record.statement = record.statement.or((own == Part::Statement).then_some(at));
        record.add(at, if part == Part::Statement || own == Part::Spacing { own } else { own.max(part) });
    }
    body.end
}

/// The rows that continue the one at `at`. If `is_spaced`, the tool puts blank lines between them.
fn extent(rows: &[Row], at: usize, is_spaced: bool, is_underline: impl Fn(usize) -> bool) -> Range<usize> {
    let is_total = |row: &Row| {
        row.is_tally && row.content.starts_with(|c: char| c.is_ascii_digit()) && !layout::is_excerpt(row.content)
    };
    let is_other =
        |row: &Row| head(row).is_some() || is_total(row) || is_include(row) || matches!(row.mark, Some(Mark::Fold(_)));
    // `mypy --pretty` wraps a message, and does not indent the rest of it.
    let wrapped =
        (at + 1..rows.len().min(at + WRAPPED_LINES + 2)).take_while(|&it| !rows[it].is_blank() && !is_other(&rows[it]));
    let source = wrapped.into_iter().find(|&it| is_underline(it)).unwrap_or(at);
    let continues = |it: usize| {
        let row = &rows[it];
        let is_inner = row.indent > rows[at].indent || is_underline(it) || is_underline(it + 1);
        if row.is_blank() {
            is_spaced
        } else {
            !is_other(row) && (is_inner || it < source || layout::is_excerpt(row.content))
        }
    };
    at + 1..(at + 1..rows.len()).find(|&it| !continues(it)).unwrap_or(rows.len())
}
