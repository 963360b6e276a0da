//! Picks the line that says most of how a run ended.

use super::severity::{is_tally, severity};
use super::vocabulary::Severity;

/// How runners start the lines in which they only repeat that something else has failed.
const RUNNERS: &[&str] = &["make: ", "make[", "npm error", "npm ERR! ", "ELIFECYCLE", "error Command failed"];

/// From the last lines of an output: of a failure the count of failed tests, or else the last tally or error, and
/// otherwise the last line with words.
pub fn telling_line(ending: &str, has_failed: bool) -> Option<&str> {
    let mut lines = ending.lines().rev().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
    let is_runners = |line: &&str| RUNNERS.iter().any(|start| line.starts_with(start));
    let tells = |line: &&str| is_tally(line) || (has_failed && is_error(line));
    // A service counts things all day, so after a success only a tally near the end is its summary.
    let reach = if has_failed { usize::MAX } else { 4 };
    let last = lines.clone().filter(|line| !is_runners(line)).take(reach).find(tells);
    let counts_some = |line: &&str, outcome| count_of(line, outcome).is_some_and(|count| count > 0);
    let tests = match last {
        // A line that also counts passes is the whole tally, and not that of snapshots or of a runner's targets.
        _ if has_failed => {
            let mut failing = lines.clone().filter(|line| counts_some(line, "fail"));
            failing.clone().find(|line| count_of(line, "pass").is_some()).or_else(|| failing.next())
        }
        // The last suite may be empty, as cargo's doc-tests often are.
        Some(line) if count_of(line, "pass") == Some(0) => lines.clone().find(|line| counts_some(line, "pass")),
        _ => None,
    };
    tests.or(last).or_else(|| {
        // Where only a runner has spoken, its first line is the reason and the rest advice.
        lines.clone().take_while(is_runners).last().or_else(|| lines.next())
    })
}

/// The number before a word that starts so, in a tally such as `3 failed, 242 passed`.
fn count_of(line: &str, outcome: &str) -> Option<u64> {
    let words = line.split_whitespace();
    let mut pairs = words.clone().zip(words.skip(1)).filter(|(_, word)| word.starts_with(outcome));
    pairs.find_map(|(count, _)| count.parse().ok()).filter(|_| is_tally(line))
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
            ("FAILED. 9 passed; 1 failed\nerror: test failed\n", true, "FAILED. 9 passed; 1 failed"),
            ("Suites: 1 failed, 2 passed\nTests: 28 passed\nSnapshots: 1 failed\n", true, "Suites: 1 failed, 2 passed"),
            ("ok. 9 passed; 0 failed\nerror: coverage is too low\n", true, "error: coverage is too low"),
            ("ok. 9 passed\nDoc-tests\nrunning 0 tests\nok. 0 passed\n", false, "ok. 9 passed"),
            ("one\nlast words\n", true, "last words"),
        ];
        for (ending, has_failed, line) in cases {
            assert_eq!(telling_line(ending, has_failed), Some(line));
        }
        assert_eq!(telling_line("\n---\n", true), None);
    }
}
