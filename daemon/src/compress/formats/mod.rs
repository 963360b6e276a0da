//! The code that knows one tool's output, where a filter's patterns are not enough. Each format is recognised by its
//! lines alone, so it also works behind `make` or in a CI job.
//!
//! A format is a `Read` function. Most find only where a record starts and ends, and leave what is between
//! to `body`, which knows messages, values and quoted source, and to `stack`, which knows the frames of each language.
//! `ci_job`, `json` and `passes` make no records.

mod arrow;
mod body;
pub mod ci_job;
mod compiler;
mod crash;
mod frame;
mod go_test;
mod google_test;
mod jest;
pub mod json;
mod junit;
mod libtest;
mod memory;
mod minitest;
mod mocha;
mod node_test;
mod passes;
mod pytest;
mod rspec;
mod scan;
mod shellcheck;
mod stack;
mod stylish;
mod tap;
mod unittest;
mod vitest;

use std::ops::Range;

use crate::compress::annotate::Row;
use crate::compress::grouping;
use crate::compress::record::{Part, Record};

/// Finds the records in a stretch of rows that no earlier format has claimed, in time that is linear in their number.
/// It may also drop rows: passing tests, and lines that only repeat the name of a record.
type Read = fn(&mut [Row]) -> Vec<Record>;

/// These come first, since their records enclose stacks and diagnostics.
const TEST_RUNNERS: &[(&str, Read)] = &[
    ("pytest", pytest::read),
    ("unittest", unittest::read),
    ("jest", jest::read),
    ("vitest", vitest::read),
    ("mocha", mocha::read),
    ("node --test", node_test::read),
    ("TAP", tap::read),
    ("minitest", minitest::read),
    ("rspec", rspec::read),
    ("JUnit", junit::read),
    ("go test", go_test::read),
    ("GoogleTest", google_test::read),
    ("cargo test", libtest::read),
];
const OTHER_TOOLS: &[(&str, Read)] = &[
    ("memory checker", memory::read),
    ("traceback", crash::read),
    ("rustc style", arrow::read),
    ("ShellCheck", shellcheck::read),
    ("eslint style", stylish::read),
    ("compiler", compiler::read),
];

/// Reads the failed tests, and claims their rows.
pub fn read_tests(rows: &mut [Row]) -> Vec<Record> {
    read_with(TEST_RUNNERS, rows)
}

/// The same for the findings and crashes in the rows that are left.
pub fn read_others(rows: &mut [Row]) -> Vec<Record> {
    read_with(OTHER_TOOLS, rows)
}

fn read_with(formats: &[(&'static str, Read)], rows: &mut [Row]) -> Vec<Record> {
    let (mut records, mut stretches) = (Vec::new(), ci_job::failed_steps(rows));
    for (format, read) in formats {
        stretches = stretches.into_iter().flat_map(|stretch| unclaimed(rows, stretch)).collect();
        for stretch in &stretches {
            let rows = &mut rows[stretch.clone()];
            let mut found = read(rows);
            found.iter().for_each(|record| claim(record, rows));
            found.iter_mut().for_each(|record| complete(record, rows));
            records.extend(found.into_iter().map(|record| moved(Record { format, ..record }, stretch.start)));
        }
    }
    records
}

/// Drops the passing tests of a log, and restores the lines that show where a run died.
pub fn drop_passes(rows: &mut [Row]) {
    passes::drop_tests(rows);
    passes::drop_running_output(rows);
    passes::drop_headings(rows);
    pytest::restore_unfinished_progress(rows);
}

fn unclaimed(rows: &[Row], stretch: Range<usize>) -> Vec<Range<usize>> {
    let is_free = |row: &Row| row.claim.is_none() && !row.is_gap && !row.is_told;
    let runs = grouping::runs(&rows[stretch.clone()], |above, below| is_free(above) == is_free(below));
    runs.map(|run| stretch.start + run.start..stretch.start + run.end).filter(|run| is_free(&rows[run.start])).collect()
}

fn claim(record: &Record, rows: &mut [Row]) {
    record.all_rows().for_each(|at| rows[at].claim = Some(record.severity));
}

/// Fills in what a format has left to the rows.
fn complete(record: &mut Record, rows: &mut [Row]) {
    let after = record.pieces.iter().map(|piece| piece.0 + 1).max().unwrap_or(0);
    let end = scan::end(rows, after, |row| !row.is_blank() || row.claim.is_some());
    record.add_all(after..end, Part::Spacing);
    rows[after..end].iter_mut().for_each(|row| row.claim = Some(record.severity));
    // A blank line inside a value is part of it.
    let filled: Vec<usize> = (0..record.pieces.len()).filter(|&nth| !rows[record.pieces[nth].0].is_blank()).collect();
    for pair in filled.windows(2) {
        let (above, below) = (record.pieces[pair[0]].1, record.pieces[pair[1]].1);
        let part = if above == below && matches!(above, Part::Value | Part::Output) { above } else { Part::Spacing };
        record.pieces[pair[0] + 1..pair[1]].iter_mut().for_each(|piece| piece.1 = part);
    }
    record.pieces[filled.last().map_or(0, |last| last + 1)..].iter_mut().for_each(|piece| piece.1 = Part::Spacing);
    let [title, message] = [Part::Title, Part::Message].map(|part| record.rows_of(part).next());
    if record.message.is_empty() {
        record.message = message.map_or_else(String::new, |at| body::message(record, rows, at));
    }
    if record.title.is_empty() {
        record.title = title.map_or("", |at| rows[at].content).to_owned();
    }
}

fn moved(mut record: Record, by: usize) -> Record {
    let rows = record.pieces.iter_mut().map(|piece| &mut piece.0);
    let heading = [&mut record.heading.start, &mut record.heading.end];
    rows.chain(heading).chain(&mut record.alias).chain(&mut record.statement).for_each(|at| *at += by);
    record
}
