//! `go test -v` and GoogleTest, which print a line before and after the output of each test.

use foldhash::HashMap;

use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::filters::Mark;

/// What comes before the name of the test whose output follows.
const STARTS: &[&str] = &["=== RUN ", "=== CONT ", "=== NAME ", "[ RUN      ] "];
const PASSES: &[&str] = &["--- PASS: ", "[       OK ] "];
const OTHER_ENDS: &[&str] = &["--- FAIL: ", "--- SKIP: ", "[  FAILED  ] ", "[  SKIPPED ] "];

fn test_name<'a>(content: &'a str, labels: &[&str]) -> Option<&'a str> {
    labels.iter().find_map(|label| content.strip_prefix(label)?.split_whitespace().next())
}

/// Drops what passing tests printed. Restores the name of a test that never ended, since it crashed or hung.
pub fn drop_passing_output(rows: &mut [Row]) {
    let mut passed: HashMap<&str, bool> = HashMap::default();
    // Rows are read from the bottom up. This is where the current test's output ends.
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
        } else if rows[position].is_gap {
            // Another test may have started in it.
            end = position;
        }
    }
}
