//! Judges how alarming a line is, by the terms in it and the words around them.

use super::context::is_word;
use super::finder::find;
use super::vocabulary::{COUNTED, STATUS_NAMES, Severity, TERMS, Term, Usage};
use crate::text;

/// No label lies further into a line than this.
const REACH: usize = 1_000;

const PASS_MARKS: &[&str] =
    &["✓", "✔", "√", "ok ", "PASS ", "PASS:", "PASSED ", "--- PASS", "(pass)", "[pass] ", "[PASS] ", "[       OK ]"];
/// Source code that handles an error is not one.
const CODE_STARTS: &[&str] = &["except ", "class ", "raise ", "throw ", "def ", "if ", "with ", "echo ", "+ echo "];

/// Whether the line reports a test that passed, whatever the test is called.
pub fn is_pass(content: &str) -> bool {
    PASS_MARKS.iter().any(|mark| content.starts_with(mark))
        || [".. ok", " PASSED", " s = ."].iter().any(|mark| content.ends_with(mark))
        || (content.ends_with("%]") && content.contains(" PASSED "))
}

/// The part of the line that can report something. It is empty for a passing test and for source code.
fn report(body: &str) -> &str {
    let line = text::start(body, REACH).trim();
    if is_pass(line) || CODE_STARTS.iter().any(|start| line.starts_with(start)) { "" } else { line }
}

pub fn severity(body: &str) -> Severity {
    let (mut label, mut highest) = (None, Severity::Plain);
    for_each_term(report(body), |found| match found.weigh() {
        // The first label decides: "warning: error handling is missing" is a warning.
        Some(Weight::Label(severity)) => label = label.or(Some(severity)),
        Some(Weight::Mention(severity)) => highest = highest.max(severity),
        None => {}
    });
    label.unwrap_or(highest)
}

/// Whether the line counts tests or problems: `3 failed, 242 passed`.
pub fn is_tally(body: &str) -> bool {
    let line = report(body);
    let is_count = |token: &str| {
        token.rsplit('(').next().is_some_and(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let is_counted = |token: &str| {
        let word = &token[..token.bytes().take_while(|&byte| is_word(byte)).count()];
        COUNTED.split('|').any(|counted| counted.eq_ignore_ascii_case(word))
    };
    let mut previous = "";
    line.split(' ').any(|token| is_count(std::mem::replace(&mut previous, token)) && is_counted(token))
        || line.contains("Tests run:")
}

/// Whether a line that begins like progress goes on to report a failure. Two streams can share a line, as in
/// `checking for zlib... configure: error: …`.
pub fn outweighs_progress(content: &str) -> bool {
    let mut outweighs = false;
    for_each_term(content, |found| {
        let Occurrence { term, before, text, after } = found;
        let announces = match term.usage {
            Usage::Label | Usage::Suffix => after.starts_with(": ") || (after.is_empty() && is_capitals(text)),
            Usage::Message => before.ends_with(": ") && after.is_empty(),
            _ => false,
        };
        outweighs |= announces && term.severity > Severity::Warning && found.weigh().is_some();
    });
    outweighs && !is_pass(content)
}

fn for_each_term(line: &str, mut visit: impl FnMut(Occurrence)) {
    find(line.as_bytes(), |at, number| {
        let term = &TERMS[number];
        let (text, after) = line[at..].split_at(term.text.len());
        visit(Occurrence { term, before: &line[..at], text, after });
    });
}

fn is_capitals(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_uppercase())
}

enum Weight {
    Mention(Severity),
    Label(Severity),
}

/// A term as it stands in a line.
#[derive(Clone, Copy)]
struct Occurrence<'a> {
    term: &'a Term,
    before: &'a str,
    text: &'a str,
    after: &'a str,
}

impl Occurrence<'_> {
    /// `None` if the term reports nothing here.
    fn weigh(&self) -> Option<Weight> {
        let Self { term, before, text, after } = *self;
        let (label, mention) = (Weight::Label(term.severity), Weight::Mention(term.severity));
        match term.usage {
            Usage::Mark => (before.is_empty() && text == term.text).then_some(label),
            // `tests::error` is a name, but `::error` at the start of a line is a command to GitHub Actions.
            Usage::Word | Usage::Label if before.ends_with("::") && before != "::" => None,
            Usage::Word => Some(mention),
            Usage::Label if self.is_label() => Some(label),
            Usage::Label => Some(Weight::Mention(term.severity.min(Severity::Trouble))),
            Usage::Message => (text == term.text || before.ends_with(": ")).then_some(mention),
            Usage::Suffix => {
                let introduces = matches!(after, "" | ":") || after.starts_with(": ") || after.starts_with(" [");
                (text == term.text && introduces).then_some(label)
            }
            Usage::HttpStatus => {
                let protocol = before.trim_end_matches([' ', '"']).trim_end_matches(|c| matches!(c, '0'..='9' | '.'));
                let mut words = before.rsplit(|c: char| !c.is_ascii() || !is_word(c as u8));
                let is_named = words.find(|word| !word.is_empty()).is_some_and(|word| STATUS_NAMES.contains(&word));
                (is_named || protocol.ends_with("HTTP/")).then_some(mention)
            }
            Usage::ExitStatus => {
                let is_nonzero =
                    |rest: &str| rest.trim_start_matches([' ', ':']).starts_with(|c| matches!(c, '1'..='9'));
                let failed = ["code", "status"].iter().any(|name| after.split(name).skip(1).any(is_nonzero));
                (text == term.text && failed).then_some(mention)
            }
        }
    }

    /// Whether it stands as a label does: first in the line, in capitals, before a colon, or in a column of its own.
    fn is_label(&self) -> bool {
        !self.before.bytes().any(|byte| byte.is_ascii_alphanumeric())
            || is_capitals(self.text)
            || self.after.starts_with([':', '[', ']', '!'])
            || ["  ", ": ", " - ", "..", "=", ":\"", ": \"", "npm "].iter().any(|lead| self.before.ends_with(lead))
    }
}

#[cfg(test)]
mod tests {
    use super::Severity::{Error, Plain, Trouble, Warning};
    use super::*;

    #[test]
    fn words_count_only_where_they_report_something() {
        let cases = [
            ("error[E0308]: mismatched types", Error),
            ("a.ts(1,2): error TS2345: no", Error),
            ("  3:1  error  Duplicate key", Error),
            ("java.lang.IllegalStateException: closed", Error),
            (r#"{"level":"error","msg":"x"}"#, Error),
            ("mypy.......Failed", Error),
            ("error: 0 rows matched", Error),
            ("Tests run: 4, Failures: 0, Errors: 2", Trouble),
            ("ok=3 changed=0 failed=1", Trouble),
            ("cat: x: No such file or directory", Trouble),
            (r#""GET / HTTP/1.1" 502 12"#, Trouble),
            ("scenario 14 ❌", Trouble),
            ("resized to 3 × 4", Plain),
            ("warning: error handling is missing", Warning),
            ("280 passed; 0 failed; no errors", Plain),
            ("ok=3 unreachable=0 failed=0", Plain),
            (r#"{"error": null}"#, Plain),
            ("gcc -Werror --fail-fast src/error.c error::tests check-error", Plain),
            ("  ✓ reports an error: bad input", Plain),
            ("    except ValueError:", Plain),
            ("copied 502 files", Plain),
            ("worker exited with code 3", Trouble),
            ("exit status 0", Plain),
            ("Illegal instruction", Error),
            ("signal: segmentation fault", Error),
            ("write /tmp/a: read-only file system", Trouble),
            ("checking whether the file exists... yes", Plain),
            (r#""GET / HTTP/1.1" 200 502"#, Plain),
        ];
        for (line, expected) in cases {
            assert_eq!(severity(line), expected, "{line}");
        }
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn the_systems_own_error_texts_are_failures() {
        // The two ranges hold POSIX's errors of files and processes, and those of sockets.
        for number in (1..=40).chain(88..=113) {
            let text = std::io::Error::from_raw_os_error(number).to_string();
            let (text, _) = text.split_once(" (os error").unwrap();
            assert!(severity(text) >= Trouble, "{text}");
        }
    }

    #[test]
    fn tallies_are_counts_not_locations() {
        assert!(is_tally("== 3 failed, 242 passed in 2.81s =="));
        assert!(!is_tally("a.c:3 error here"));
    }
}
