//! Test runners that give each passing test a line, marked with a tick, `ok` or `PASS`.

use foldhash::HashMap;

use super::{go_test, google_test};
use crate::compress::annotate::Row;
use crate::compress::failure::{self, Severity};
use crate::compress::filters::Mark;

/// How many passes make a test run. Fewer ticks may report the steps of a build.
const MANY_PASSES: usize = 8;
/// How `go test -v` and GoogleTest end the output of a test.
const PASSES: &[&str] = &["--- PASS: ", "[       OK ] "];
const OTHER_ENDS: &[&str] = &["--- FAIL: ", "--- SKIP: ", "[  FAILED  ] ", "[  SKIPPED ] "];

/// Drops the lines that report a pass, if there are many.
pub fn drop_tests(rows: &mut [Row]) {
    // The last line may be a summary with a tick.
    let end = rows.iter().rposition(|row| !row.is_blank()).unwrap_or(0);
    let is_pass = |row: &Row| row.mark.is_none() && row.claim.is_none() && failure::is_pass(row.content);
    if rows[..end].iter().filter(|row| is_pass(row)).count() >= MANY_PASSES {
        rows[..end].iter_mut().filter(|row| is_pass(row)).for_each(|row| row.mark = Some(Mark::Drop));
    }
}

/// Drops a suite's name if all the tests under it are gone, since they passed or have a record.
pub fn drop_headings(rows: &mut [Row]) {
    // The depths of the rows below that are still without a heading, and whether each of them passed.
    let mut below: Vec<(usize, bool)> = Vec::new();
    for position in (0..rows.len()).rev() {
        let after_blank = position > 0 && rows[position - 1].is_blank();
        let row = &mut rows[position];
        if row.is_blank() {
            below.clear();
            continue;
        }
        let mut all_passed = None;
        while let Some((_, passed)) = below.pop_if(|(indent, _)| *indent > row.indent) {
            all_passed = Some(passed && all_passed.unwrap_or(true));
        }
        let is_title = !row.is_tally && (row.indent > 0 || (after_blank && row.severity == Severity::Plain));
        let is_heading = all_passed == Some(true) && is_title && row.mark.is_none() && row.severity < Severity::Error;
        if is_heading {
            row.mark = Some(Mark::Drop);
        }
        let is_test = failure::is_pass(row.content) || row.is_told;
        below.push((row.indent, is_heading || (row.is_dropped() && is_test)));
    }
}

fn test_name<'a>(content: &'a str, labels: &[&str]) -> Option<&'a str> {
    labels.iter().find_map(|label| content.strip_prefix(label)?.split_whitespace().next())
}

/// Drops what the passing tests of `go test -v` and GoogleTest printed. Restores the name of a test that never ended,
/// since it crashed or hung.
pub fn drop_running_output(rows: &mut [Row]) {
    let mut passed: HashMap<&str, bool> = HashMap::default();
    // Rows are read from the bottom up. This is where the current test's output ends.
    let mut end = rows.len();
    for position in (0..rows.len()).rev() {
        let content = rows[position].content;
        if let Some(name) = test_name(content, go_test::STARTS).or_else(|| test_name(content, &[google_test::START])) {
            let is_chatter =
                |row: &&mut Row| row.mark.is_none() && row.claim.is_none() && row.severity < Severity::Error;
            match passed.get(name) {
                Some(true) => {
                    rows[position..end].iter_mut().filter(is_chatter).for_each(Row::drop);
                }
                None if !rows[position].is_marked_by_user => rows[position].mark = None,
                _ => {}
            }
            if content.contains(" RUN ") {
                // Further up, the name belongs to another package's test.
                passed.remove(name);
            }
            end = position;
        } else if let Some(name) = test_name(content, PASSES).or_else(|| test_name(content, OTHER_ENDS)) {
            passed.insert(name, test_name(content, PASSES).is_some());
            end = position;
        } else if rows[position].is_gap {
            // Another test may have started in it.
            end = position;
        }
    }
}
