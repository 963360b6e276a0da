//! Drops tests that passed, with their output and the names of their suites, whatever tool ran them.

use foldhash::HashMap;

use super::filter::Mark;
use super::rows::Row;
use super::severity::{self, Severity};

/// A few ticks report the steps of a build. This many are tests.
const MANY_PASSES: usize = 8;
/// How Go and GoogleTest say whose output follows, and that the test has passed.
const STARTS: &[&str] = &["=== RUN ", "=== CONT ", "=== NAME ", "[ RUN      ] "];
const PASSES: &[&str] = &["--- PASS: ", "[       OK ] "];
const OTHER_ENDS: &[&str] = &["--- FAIL: ", "--- SKIP: ", "[  FAILED  ] ", "[  SKIPPED ] "];

pub fn drop_all(rows: &mut [Row]) {
    drop_lines(rows);
    drop_their_output(rows);
    drop_their_headings(rows);
}

fn drop_lines(rows: &mut [Row]) {
    // The last line may be a summary with a tick.
    let end = rows.iter().rposition(|row| !row.is_blank()).unwrap_or(0);
    let is_pass = |row: &Row| row.mark.is_none() && severity::is_pass(row.content);
    if rows[..end].iter().filter(|row| is_pass(row)).count() >= MANY_PASSES {
        rows[..end].iter_mut().filter(|row| is_pass(row)).for_each(|row| row.mark = Some(Mark::Drop));
    }
}

fn test_name<'a>(content: &'a str, labels: &[&str]) -> Option<&'a str> {
    labels.iter().find_map(|label| content.strip_prefix(label)?.split_whitespace().next())
}

/// Also keeps the name of a test that never ended, since that is the one that crashed or hung.
fn drop_their_output(rows: &mut [Row]) {
    let mut passed: HashMap<&str, bool> = HashMap::default();
    // Where the output that is being passed over, from the bottom up, ends.
    let mut end = rows.len();
    for position in (0..rows.len()).rev() {
        let content = rows[position].content;
        if let Some(name) = test_name(content, STARTS) {
            let is_chatter = |row: &&mut Row| row.mark.is_none() && row.severity < Severity::Error;
            match passed.get(name) {
                Some(true) => {
                    rows[position..end].iter_mut().filter(is_chatter).for_each(|row| row.mark = Some(Mark::Drop));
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
        }
    }
}

/// A suite's name says nothing once all the tests under it are gone.
fn drop_their_headings(rows: &mut [Row]) {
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
        let is_title = row.indent > 0 || (after_blank && row.severity == Severity::Plain && !row.is_tally);
        let is_heading = all_passed == Some(true) && is_title && row.mark.is_none() && row.severity < Severity::Error;
        if is_heading {
            row.mark = Some(Mark::Drop);
        }
        below.push((row.indent, is_heading || (row.is_dropped() && severity::is_pass(row.content))));
    }
}
