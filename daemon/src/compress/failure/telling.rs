//! Picks the line that says most of how a run ended.

use super::severity::{is_tally, severity};
use super::vocabulary::Severity;

/// How runners start the lines in which they only repeat that something else has failed.
const RUNNERS: &[&str] = &["make: ", "make[", "npm error", "npm ERR! ", "ELIFECYCLE", "error Command failed"];

/// From the last lines of an output: of a failure the last tally or error, and otherwise the last line with words.
pub fn telling_line(ending: &str, has_failed: bool) -> Option<&str> {
    let mut lines = ending.lines().rev().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
    let is_runners = |line: &&str| RUNNERS.iter().any(|start| line.starts_with(start));
    let tells = |line: &&str| is_tally(line) || (has_failed && is_error(line));
    // A service counts things all day, so after a success only a tally near the end is its summary.
    let reach = if has_failed { usize::MAX } else { 4 };
    lines.clone().filter(|line| !is_runners(line)).take(reach).find(tells).or_else(|| {
        // Where only a runner has spoken, its first line is the reason and the rest advice.
        lines.clone().take_while(is_runners).last().or_else(|| lines.next())
    })
}

pub fn is_error(line: &str) -> bool {
    severity(line) == Severity::Error
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_or_the_summary_outranks_what_trails_it() {
        let cases = [
            ("Error: port in use\n    at listen (net.js:1:2) {\n}\n\nNode.js v22.1.0\n", true, "Error: port in use"),
            ("a.c:1:1: error: no type\nmake: *** [all] Error 1\n", true, "a.c:1:1: error: no type"),
            ("npm error Missing script\nnpm error\nnpm error A log is in x\n", true, "npm error Missing script"),
            ("Tests: 1 failed, 2 passed\nTime: 1 s\nRan all test suites.\n", true, "Tests: 1 failed, 2 passed"),
            ("Tests: 3 passed\nTime: 1 s\n", false, "Tests: 3 passed"),
            ("error: retrying\nuploaded\n-----\n\n", false, "uploaded"),
            ("one\nlast words\n", true, "last words"),
        ];
        for (ending, has_failed, line) in cases {
            assert_eq!(telling_line(ending, has_failed), Some(line));
        }
        assert_eq!(telling_line("\n---\n", true), None);
    }
}
