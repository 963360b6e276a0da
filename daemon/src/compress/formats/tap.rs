//! The Test Anything Protocol, with detail in YAML as from Node.js and tape, or in comments as from Perl and bats.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::frame::{self, Frame};
use super::{scan, stack};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};
use crate::text::pattern;

/// Comments that start something else: a subtest or the summary.
const OTHER_COMMENTS: &[&str] = &["# Subtest", "# tests ", "# Looks like ", "# failed ", "# {"];

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    // tape names a test in a comment, and then each of its assertions.
    let mut test = 0..0;
    let mut records = scan::records(rows, |at| {
        let content = rows[at].content;
        if let Some(name) = perl_name(content) {
            let mut record = Record::test(at, name);
            read_comments(&mut record, rows, at + 1);
            return Some(record);
        }
        if content.starts_with("# ") {
            test = at..at + usize::from(is_comment(&rows[at]));
        }
        let description = content.strip_prefix("not ok ").filter(|it| !it.contains("# TODO"))?;
        let name = description.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start().trim_start_matches("- ");
        let mut record = Record::test(at, name.split(" # ").next().unwrap_or(name));
        let next = scan::end(rows, at + 1, |row| !row.is_blank());
        if scan::content(rows, at + 1) == "---" {
            read_yaml(&mut record, rows, scan::under(rows, at));
            record.name =
                test.clone().map(|it| format!("{} ", &rows[it].content[2..])).collect::<String>() + &record.name;
            record.heading = test.clone();
        } else if let Some(name) = perl_name(scan::content(rows, next)) {
            record.name = if name.is_empty() { record.name } else { name.to_owned() };
            record.add_all(at + 1..next + 1, Part::Title);
            read_comments(&mut record, rows, next + 1);
        } else {
            read_comments(&mut record, rows, at + 1);
        }
        Some(record)
    });
    // A suite that failed only because a test in it did.
    let is_suite = |record: &Record| record.span().any(|at| rows[at].content == "failureType: 'subtestsFailed'");
    let suites: Vec<Record> = records.extract_if(.., |record| is_suite(record)).collect();
    suites.iter().flat_map(|suite| &suite.pieces).for_each(|piece| rows[piece.0].drop());
    records
}

fn is_comment(row: &Row) -> bool {
    let is_other = OTHER_COMMENTS.iter().any(|start| row.content.starts_with(start));
    row.content.starts_with('#') && !is_other && perl_name(row.content).is_none()
}

/// What follows `#   Failed test`: a name in quotes, or a place.
fn perl_name(content: &str) -> Option<&str> {
    let rest = content.strip_prefix('#')?.trim_start().strip_prefix("Failed test ")?;
    Some(rest.trim_matches('\''))
}

fn read_comments(record: &mut Record, rows: &[Row], start: usize) {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\bat|in (?:test )?file) (\S+,? line [0-9]+)[.,)]$"));
    let place = |text: &str| PLACE.captures(text).map(|found| found[1].to_owned());
    let (mut places, mut has_message) = (Vec::from_iter(place(&record.name)), false);
    for (at, row) in rows.iter().enumerate().skip(start).take_while(|(_, row)| is_comment(row)) {
        let place = place(row.content).filter(|_| !has_message);
        let part = match place {
            Some(_) => Part::Location,
            None if std::mem::replace(&mut has_message, true) => Part::Value,
            None => Part::Message,
        };
        // bats names the test's own line last.
        places.splice(..0, place);
        record.add(at, part);
    }
    record.places = places;
}

fn read_yaml(record: &mut Record, rows: &[Row], range: Range<usize>) {
    let (depth, mut key) = (rows[range.start].indent, "");
    let key_depth = rows.get(range.start + 1).map_or(depth, |row| row.indent);
    let (mut frames, mut declared, mut has_message) = (Vec::new(), None, false);
    for at in range {
        let row = &rows[at];
        let field = row.content.split_once(':').filter(|_| row.indent <= key_depth);
        key = field.map_or(key, |(key, _)| key);
        let value = field.map_or(row.content, |(_, value)| value.trim());
        let is_opening = field.is_some() && matches!(value, "" | "|" | "|-" | ">" | ">-");
        let part = match key {
            _ if row.is_blank() || (row.indent == depth && matches!(row.content, "---" | "...")) => Part::Spacing,
            "stack" if is_opening => Part::Library,
            "stack" => {
                // Node.js leaves the `at` out of its frames.
                let with_at = format!("at {}", value.trim_start_matches("at "));
                let Some(place) = frame::place(&with_at) else {
                    record.add(at, Part::Source);
                    continue;
                };
                frames.push(Frame::at(at, place));
                continue;
            }
            "at" | "location" => {
                declared = declared.or(Some((at, value)).filter(|_| !is_opening));
                // tape's `at` is a frame of its stack. Node.js gives the line that declares the test.
                if key == "at" && field.is_some() { Part::Source } else { Part::Frame }
            }
            "duration_ms" | "type" | "failureType" => Part::Boilerplate,
            "code" if matches!(value, "'ERR_ASSERTION'" | "'ERR_TEST_FAILURE'") => Part::Boilerplate,
            "source" => Part::Source,
            "error" | "message" if is_opening => Part::Boilerplate,
            "error" | "message" | "operator" if !std::mem::replace(&mut has_message, true) => Part::Message,
            _ => Part::Value,
        };
        record.add(at, part);
    }
    stack::add(record, rows, &[frames]);
    if let Some((at, place)) = declared.filter(|_| record.places.is_empty()) {
        record.places.push(place.trim_matches('\'').to_owned());
        record.pieces.iter_mut().filter(|piece| piece.0 == at).for_each(|piece| piece.1 = Part::Location);
    }
    record.pieces.sort_by_key(|piece| piece.0);
}
