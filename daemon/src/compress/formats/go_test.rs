//! `go test`. A test's lines follow its `--- FAIL`, or with `-v` come before it, mixed with those of other tests.

use foldhash::{HashMap, HashSet};

use super::{body, crash, scan};
use crate::compress::annotate::Row;
use crate::compress::layout;
use crate::compress::record::{Part, Record};

/// What comes before the name of the test whose output follows.
pub const STARTS: &[&str] = &["=== RUN ", "=== CONT ", "=== NAME "];
/// `t.Log` and `t.Error` print alike, so a failure is told from a remark by these words.
const COMPLAINTS: &[&str] = &["want", "expected", "must", "should", "mismatch", "differ"];
/// A test with more entries than this has logged its steps.
const FEW_ENTRIES: usize = 6;

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let mut printed: HashMap<&str, Vec<usize>> = HashMap::default();
    let mut running = None;
    let mut records = scan::records(rows, |at| {
        let content = rows[at].content;
        if let Some(name) = STARTS.iter().find_map(|start| content.strip_prefix(start)).map(str::trim) {
            running = Some(name);
            if content.starts_with(STARTS[0]) {
                // Further up, the name belongs to another package's test.
                printed.remove(name);
            }
        } else if let Some(name) = content.strip_prefix("--- FAIL: ").map(scan::untimed) {
            running = None;
            return Some(read_test(rows, at, name, &printed.remove(name).unwrap_or_default()));
        } else if ["=== PAUSE ", "--- PASS: ", "--- SKIP: "].iter().any(|end| content.starts_with(end)) {
            running = None;
        } else if let Some(name) = running {
            printed.entry(name).or_default().push(at);
        }
        None
    });
    // Two packages may have tests of one name. A package is named after its tests.
    let mut package = 0;
    for record in &mut records {
        package = scan::end(rows, package.max(record.pieces[0].0), |row| row.content.starts_with("FAIL\t"));
        record.file = scan::content(rows, package).split('\t').nth(1).unwrap_or_default().to_owned();
    }
    // A test that failed only because a subtest did is named by that subtest.
    let names = records.iter().flat_map(|it| it.name.match_indices('/').map(|(at, _)| it.name[..at].to_owned()));
    let parents: HashSet<String> = names.collect();
    for parent in records.extract_if(.., |record| record.pieces.len() == 1 && parents.contains(&record.name)) {
        rows[parent.pieces[0].0].drop();
    }
    records
}

fn read_test(rows: &[Row], head: usize, name: &str, printed: &[usize]) -> Record {
    let mut record = Record::test(head, name);
    let is_outcome =
        |row: &Row| ["--- FAIL: ", "--- PASS: ", "--- SKIP: "].iter().any(|it| row.content.starts_with(it));
    let end = scan::end(rows, head + 1, |row| (row.indent <= rows[head].indent && !row.is_blank()) || is_outcome(row));
    let own: Vec<usize> = printed.iter().copied().chain(head + 1..end).collect();
    let panic = crash::is_go_panic(scan::content(rows, end)).then(|| crash::end_of_go_panic(rows, end)).flatten();
    read_log(&mut record, rows, &own, panic.is_some());
    if let Some(panic_end) = panic {
        body::read(&mut record, rows, end..panic_end);
    }
    record
}

/// The `a_test.go:12` that a line from `t.Log` or `t.Error` starts with, and the text after it.
fn logged<'a>(row: &Row<'a>) -> Option<(&'a str, &'a str)> {
    let (place, text) = row.content.split_at(layout::location(row.content).filter(|_| row.indent > 0)?);
    place.contains(".go:").then(|| (place.trim_end_matches(':'), text.trim_start()))
}

/// The message is the first entry that compares values, or else the last. In a long log, what is before it is output.
fn read_log(record: &mut Record, rows: &[Row], own: &[usize], has_panic: bool) {
    let entries = || own.iter().copied().filter_map(|at| Some((at, logged(&rows[at])?)));
    let complains = |text: &str| text.is_empty() || COMPLAINTS.iter().any(|word| text.to_lowercase().contains(word));
    let first = entries().find(|(_, (_, text))| complains(text)).or(entries().next_back().filter(|_| !has_panic));
    let (message, is_long) = (first.map(|(at, _)| at), entries().count() > FEW_ENTRIES);
    if let Some((_, (place, text))) = first {
        record.places.push(place.to_owned());
        record.message = if text.ends_with(':') { String::new() } else { text.to_owned() };
    }
    let mut part = Part::Output;
    for &at in own {
        let (row, entry) = (&rows[at], logged(&rows[at]));
        // testify gives each of its fields a label.
        part = match row.content.split_once(":").map_or("", |(label, _)| label) {
            _ if entry.is_some_and(|(_, text)| text.is_empty()) => Part::Location,
            _ if Some(at) == message => Part::Message,
            _ if row.indent == 0 || message.is_none_or(|message| at < message && is_long) => Part::Output,
            "Error Trace" if row.content.contains('\t') => Part::Source,
            "Test" if row.content.contains('\t') => Part::Boilerplate,
            "Error" if row.content.contains('\t') && !record.has(Part::Message) => Part::Message,
            _ if part >= Part::Frame && part != Part::Output && layout::is_frame(row.content) => Part::Frame,
            _ => Part::Value,
        };
        record.add(at, part);
    }
}
