//! Test runners that give each passing test a line, marked with a tick, `ok` or `PASS`.

use crate::compress::annotate::Row;
use crate::compress::failure::{self, Severity};
use crate::compress::filters::Mark;

/// How many passes make a test run. Fewer ticks may report the steps of a build.
const MANY_PASSES: usize = 8;

/// Drops the lines that report a pass, if there are many.
pub fn drop_tests(rows: &mut [Row]) {
    // The last line may be a summary with a tick.
    let end = rows.iter().rposition(|row| !row.is_blank()).unwrap_or(0);
    let is_pass = |row: &Row| row.mark.is_none() && failure::is_pass(row.content);
    if rows[..end].iter().filter(|row| is_pass(row)).count() >= MANY_PASSES {
        rows[..end].iter_mut().filter(|row| is_pass(row)).for_each(|row| row.mark = Some(Mark::Drop));
    }
}

/// Drops a suite's name if all the tests under it passed and are gone.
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
        let is_title = row.indent > 0 || (after_blank && row.severity == Severity::Plain && !row.is_tally);
        let is_heading = all_passed == Some(true) && is_title && row.mark.is_none() && row.severity < Severity::Error;
        if is_heading {
            row.mark = Some(Mark::Drop);
        }
        below.push((row.indent, is_heading || (row.is_dropped() && failure::is_pass(row.content))));
    }
}
