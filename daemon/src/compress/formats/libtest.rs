//! `cargo test` and nextest, and a Rust panic wherever it stands.

use std::ops::Range;

use super::{body, frame, scan};
use crate::compress::annotate::Row;
use crate::compress::layout;
use crate::compress::record::{Part, Record};

/// The outcomes with which nextest starts the line of a test that did not pass.
const NEXTEST_FAILURES: &[&str] = &["FAIL [", "TIMEOUT [", "ABORT [", "SIGSEGV [", "SIGABRT ["];
/// The most lines that a panic's message has where nothing marks its end.
const MESSAGE_LINES: usize = 40;

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let records = scan::records(rows, |at| read_section(rows, at).or_else(|| read_nextest(rows, at)));
    let names = scan::names(&records);
    let mut is_in_list = false;
    for row in rows.iter_mut().filter(|_| !names.is_empty()) {
        is_in_list = row.content == "failures:" || (is_in_list && row.indent > 0 && names.contains(row.content));
        let progress = row.content.strip_prefix("test ").and_then(|it| it.strip_suffix(" ... FAILED"));
        let name = progress.map(|it| it.trim_end_matches(" - should panic")).or_else(|| nextest_name(row.content));
        if is_in_list || name.is_some_and(|name| names.contains(name)) {
            row.drop();
        }
    }
    records
}

fn section_name(content: &str) -> Option<&str> {
    content.strip_prefix("---- ")?.strip_suffix(" stdout ----")
}

fn read_section(rows: &[Row], head: usize) -> Option<Record> {
    let mut record = Record::test(head, section_name(rows[head].content)?);
    record.title = format!("FAILED {}", record.name);
    let is_end = |row: &Row| {
        section_name(row.content).is_some() || row.content == "failures:" || row.content.starts_with("test result: ")
    };
    let end = scan::closed(rows, head + 1, is_end);
    // `--show-output` gives passing tests such sections too, and lists them after.
    let passed = (head + 1..end).any(|at| rows[at].content == "successes:");
    let failed = scan::content(rows, end) == "failures:" || (head..end).any(|at| is_failure(rows[at].content));
    read_panics(&mut record, rows, head + 1..end);
    (failed && !passed).then_some(record)
}

fn is_failure(content: &str) -> bool {
    panic_place(content).is_some() || ["Error: ", "error", "note: "].iter().any(|start| content.starts_with(start))
}

/// The binary and the test in `FAIL [ 0.006s] (1/14) shop cart::adds`.
fn nextest_name(content: &str) -> Option<&str> {
    NEXTEST_FAILURES.iter().any(|outcome| content.starts_with(outcome)).then_some(())?;
    let (_, rest) = content.split_once("] ")?;
    Some(rest.strip_prefix('(').and_then(|it| it.split_once(") ")).map_or(rest, |(_, name)| name))
}

fn read_nextest(rows: &[Row], head: usize) -> Option<Record> {
    let mut record = Record::test(head, nextest_name(rows[head].content)?);
    scan::content(rows, head + 1).contains("───").then_some(())?;
    let is_status = |content: &str| {
        content.split_once(" [ ").is_some_and(|(word, _)| word == "Summary" || !word.contains(char::is_lowercase))
    };
    let is_end =
        |row: &Row| is_status(row.content) || layout::is_ruler(row.content) || (row.indent == 0 && !row.is_blank());
    read_panics(&mut record, rows, head + 1..scan::end(rows, head + 1, is_end));
    // nextest runs each test through libtest, and passes on all that libtest says.
    let name = record.name.rsplit(' ').next().unwrap_or_default();
    let is_libtests = |content: &str| {
        ["running 1 test", "failures:", name].contains(&content)
            || content.starts_with("test ")
            || content.ends_with("───")
    };
    record
        .pieces
        .iter_mut()
        .skip(1)
        .filter(|it| is_libtests(rows[it.0].content))
        .for_each(|it| it.1 = Part::Boilerplate);
    Some(record)
}

/// The place in `thread 'main' panicked at src/a.rs:2:5:`.
pub fn panic_place(content: &str) -> Option<&str> {
    let (_, place) = content.strip_prefix("thread '")?.split_once(" panicked at ")?;
    layout::location(place).map(|length| place[..length].trim_end_matches(':'))
}

/// For a panic amid other output. Its message ends at a note, a backtrace or a blank line.
pub fn end_of_panic(rows: &[Row], head: usize) -> usize {
    let is_end = |row: &Row| row.is_blank() || row.content.starts_with("note: ") || row.content == "stack backtrace:";
    let reach = &rows[..rows.len().min(head + MESSAGE_LINES)];
    let mut end = scan::end(reach, head + 1, |row| is_end(row) || panic_place(row.content).is_some());
    if end == reach.len() {
        return rows.len().min(head + 2);
    }
    end += usize::from(rows[end].content == "stack backtrace:");
    end = frame::end_of_stack(rows, end);
    end + usize::from(scan::content(rows, end).starts_with("note: "))
}

/// Adds what a test printed, and then each panic with its message and backtrace.
pub fn read_panics(record: &mut Record, rows: &[Row], range: Range<usize>) {
    let panics: Vec<usize> = range.clone().filter(|&at| panic_place(rows[at].content).is_some()).collect();
    let Some(&first) = panics.first() else {
        // The test returned an error, or should have panicked.
        let is_verdict =
            |at: &usize| ["Error: ", "note: test did not"].iter().any(|it| rows[*at].content.starts_with(it));
        let verdict = range.clone().rfind(is_verdict).unwrap_or(range.start);
        record.add_all(range.start..verdict, Part::Output);
        return body::read(record, rows, verdict..range.end);
    };
    record.add_all(range.start..first, Part::Output);
    for (nth, &panic) in panics.iter().enumerate() {
        let (place, end) = (panic_place(rows[panic].content), panics.get(nth + 1).map_or(range.end, |next| *next));
        record.places.extend(place.filter(|place| !frame::is_library(place)).map(str::to_owned));
        record.add(panic, if nth == 0 { Part::Location } else { Part::InnerFrame });
        body::read(record, rows, panic + 1..end);
    }
}
