//! How alarming a line is, judged by its words. It orders lines; only the exit status says whether a command failed.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    #[default]
    Plain,
    Warning,
    /// Speaks of a failure in passing: "could not connect".
    Trouble,
    /// Is labelled as one: "error:", "FAILED", "ValueError:".
    Error,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Signals {
    pub severity: Severity,
    /// Counts tests or problems: "3 failed, 242 passed".
    pub is_tally: bool,
}

/// No label lies further into a line than this.
const REACH: usize = 1_000;

const FAILURE_MARKS: &[&str] =
    &["✕", "✗", "✘", "✖", "×", "❌", "⨯", "not ok ", "E  ", "E: ", "e: ", "(fail)", "*** ", "Caused by", "Bail out!"];
/// These mean a failure anywhere in a line. `×` is not among them, since it also multiplies.
const CROSSES: [char; 5] = ['✕', '✗', '✘', '✖', '❌'];
const PASS_MARKS: &[&str] = &["✓", "✔", "√", "ok ", "PASS ", "PASS:", "PASSED ", "--- PASS", "(pass)", "[       OK ]"];
const FATAL_PHRASES: &[&str] =
    &["Segmentation fault", "core dumped", "undefined reference", "command not found", "ut of memory"];
/// Source code that handles an error is not one.
const CODE_STARTS: &[&str] = &["except ", "class ", "raise ", "throw ", "def ", "if ", "with ", "echo ", "+ echo "];

/// Whether the line reports a test that passed, whatever the test is called.
pub fn is_pass(content: &str) -> bool {
    PASS_MARKS.iter().any(|mark| content.starts_with(mark))
        || [".. ok", " PASSED", " s = ."].iter().any(|mark| content.ends_with(mark))
        || (content.ends_with("%]") && content.contains(" PASSED "))
}

/// Whether a line that begins like progress goes on to report a failure. Two streams can share a line, as in
/// `checking for zlib... configure: error: …`.
pub fn outweighs_progress(content: &str) -> bool {
    let labels = ["error: ", "Error: ", "ERROR: ", "fatal: ", " failed: "];
    let endings = [" FAILED", ": Permission denied", ": No space left on device", ": No such file or directory"];
    (labels.iter().any(|label| content.contains(label)) || endings.iter().any(|ending| content.ends_with(ending)))
        && !is_pass(content)
}

pub fn read(body: &str) -> Signals {
    let line = body[..body.floor_char_boundary(REACH)].trim();
    let mut signals = Signals::default();
    if is_pass(line) || CODE_STARTS.iter().any(|start| line.starts_with(start)) {
        return signals;
    }
    // The first label decides: "warning: error handling is missing" is a warning.
    let mut label = FAILURE_MARKS.iter().any(|mark| line.starts_with(mark)).then_some(Severity::Error);
    if !line.is_ascii() && line.contains(CROSSES) {
        signals.severity = Severity::Trouble;
    }
    let mut previous = "";
    for word in words(line) {
        signals.is_tally |= word.counts_something(previous);
        match word.weigh(previous) {
            Weight::Label(severity) => label = label.or(Some(severity)),
            Weight::Mention(severity) => signals.severity = signals.severity.max(severity),
            Weight::None => {}
        }
        previous = word.text;
    }
    let fatal = || FATAL_PHRASES.iter().any(|phrase| line.contains(phrase)).then_some(Severity::Error);
    signals.severity = label.or_else(fatal).unwrap_or(signals.severity);
    signals
}

enum Weight {
    None,
    Mention(Severity),
    Label(Severity),
}

struct Word<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
    /// In lower case; empty when the word is too long to be one that matters.
    lowered: [u8; 16],
}

fn words(line: &str) -> impl Iterator<Item = Word<'_>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + line.as_bytes()[end..].iter().position(is_word)?;
        end = start + line.as_bytes()[start..].iter().take_while(|byte| is_word(byte)).count();
        let mut lowered = [0; 16];
        if let Some(letters) = lowered.get_mut(..end - start) {
            letters.copy_from_slice(&line.as_bytes()[start..end]);
            letters.make_ascii_lowercase();
        }
        Some(Word { before: &line[..start], text: &line[start..end], after: &line[end..], lowered })
    })
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_nonzero(digit: char) -> bool {
    matches!(digit, '1'..='9')
}

impl Word<'_> {
    fn lowered(&self) -> &[u8] {
        self.lowered.get(..self.text.len()).unwrap_or_default()
    }

    fn weigh(&self, previous: &str) -> Weight {
        if let Some(weight) = self.as_class_name().or_else(|| self.as_http_status(previous)) {
            return weight;
        }
        let (severity, can_label) = match self.lowered() {
            b"error" | b"err" | b"fatal" | b"fail" | b"failed" | b"failure" | b"panic" | b"critical" | b"crit"
            | b"severe" | b"exception" | b"traceback" | b"conflict" | b"assertion" | b"aborted" | b"killed"
            | b"unreachable" => (Severity::Trouble, true),
            b"panicked" if self.after.starts_with(" at") => return Weight::Label(Severity::Error),
            b"errors" | b"failures" | b"failing" | b"cannot" | b"unable" | b"denied" | b"refused" | b"invalid"
            | b"unexpected" | b"undefined" | b"unresolved" | b"missing" | b"mismatch" | b"corrupt" | b"corrupted"
            | b"crashed" | b"expired" | b"rejected" | b"forbidden" | b"unauthorized" | b"timed" | b"exceeded"
            | b"deadlock" | b"couldn" | b"expected" | b"dubious" | b"nan" | b"incompatible" | b"aborting" => {
                (Severity::Trouble, false)
            }
            b"not" if self.after.starts_with(" found") || previous.eq_ignore_ascii_case("could") => {
                (Severity::Trouble, false)
            }
            b"such" if previous.eq_ignore_ascii_case("no") => return Weight::Mention(Severity::Trouble),
            b"code" | b"status"
                if self.before.contains("exit")
                    && self.after.trim_start_matches([' ', ':']).starts_with(is_nonzero) =>
            {
                return Weight::Mention(Severity::Trouble);
            }
            b"can" if self.after.starts_with("'t") => (Severity::Trouble, false),
            b"warning" | b"warn" => (Severity::Warning, true),
            b"warnings" | b"deprecated" | b"vulnerabilities" | b"vulnerability" => (Severity::Warning, false),
            _ => return Weight::None,
        };
        if self.is_part_of_name() || self.is_denied(previous) {
            Weight::None
        } else if can_label && self.is_label() {
            Weight::Label(if severity == Severity::Warning { severity } else { Severity::Error })
        } else {
            Weight::Mention(severity)
        }
    }

    /// `ValueError: …`, `java.io.IOException`, `DeprecationWarning: …`.
    fn as_class_name(&self) -> Option<Weight> {
        let ends_in = |suffix: &str| self.text.len() > suffix.len() && self.text.ends_with(suffix);
        let severity = match () {
            () if ends_in("Error") || ends_in("Exception") || ends_in("Failure") => Severity::Error,
            () if ends_in("Warning") => Severity::Warning,
            () => return None,
        };
        let introduces = self.after.is_empty() || self.after.starts_with(": ") || self.after.starts_with(" [");
        (introduces || self.after == ":").then_some(Weight::Label(severity))
    }

    /// `"status":502`, `HTTP/1.1" 404`.
    fn as_http_status(&self, previous: &str) -> Option<Weight> {
        let severity = match self.text.as_bytes() {
            [b'5', b'0'..=b'2', b'0'..=b'9'] => Severity::Trouble,
            [b'4', b'0'..=b'2', b'0'..=b'9'] => Severity::Warning,
            _ => return None,
        };
        let version = self.before.trim_end_matches([' ', '"']);
        let protocol =
            version.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').ends_with("HTTP/") || previous == "HTTP";
        (protocol || matches!(previous, "status" | "status_code" | "statusCode")).then_some(Weight::Mention(severity))
    }

    /// In a path, a flag or an identifier: `src/error.rs`, `--fail-fast`, `error::tests`.
    fn is_part_of_name(&self) -> bool {
        let joined_before = match self.before.as_bytes() {
            [.., b'.', b'.'] | [b':', b':'] => false,
            [.., b'/' | b'\\' | b'.' | b'-' | b'@' | b'$' | b'`'] | [.., b':', b':'] => true,
            _ => false,
        };
        let joined_after = match self.after.as_bytes() {
            [b'(', b's', b')', ..] => false,
            [b'/' | b'\\' | b'@' | b'(', ..] => true,
            [b'.' | b'-', next, ..] | [b':', b':', next, ..] => next.is_ascii_alphabetic(),
            _ => false,
        };
        joined_before || joined_after
    }

    /// `0 failed`, `no errors`, `failed=0`, `"error": null`.
    fn is_denied(&self, previous: &str) -> bool {
        let value = self.after.trim_start_matches([':', '=', '"', ' ']);
        let is_assigned = self.after[..self.after.len() - value.len()].contains([':', '=']);
        let (first, rest) = value.split_at(value.bytes().take_while(u8::is_ascii_alphanumeric).count());
        let is_nothing = matches!(first, "0" | "null" | "nil" | "None" | "false");
        if is_nothing && (is_assigned || rest.is_empty()) {
            // "error: 0 rows matched" and "error: null pointer" go on to say something.
            return !(self.lowered() == b"error" && rest.starts_with([' ', '.']) && self.after.starts_with(": "));
        }
        let follows_directly = self.before.strip_suffix(' ').is_some_and(|before| before.ends_with(previous));
        follows_directly && !is_assigned && matches!(previous, "0" | "no" | "No" | "without")
    }

    fn is_label(&self) -> bool {
        !self.before.bytes().any(|byte| byte.is_ascii_alphanumeric())
            || self.text.bytes().all(|byte| byte.is_ascii_uppercase())
            || self.after.starts_with([':', '[', ']', '!'])
            || ["  ", ": ", " - ", "..", "=", ":\"", ": \"", "npm "].iter().any(|lead| self.before.ends_with(lead))
    }

    fn counts_something(&self, previous: &str) -> bool {
        match self.lowered() {
            b"passed" | b"failed" | b"passing" | b"failing" | b"errors" | b"error" | b"failures" | b"failure"
            | b"problems" | b"warnings" | b"warning" | b"tests" | b"examples" | b"offenses" | b"issues" => {
                let lead = self.before.strip_suffix(' ').and_then(|before| before.strip_suffix(previous));
                let counted =
                    is_number(previous) && lead.is_some_and(|lead| lead.is_empty() || lead.ends_with([' ', '(']));
                counted || (self.text == "Tests" && self.after.starts_with(" run:"))
            }
            _ => false,
        }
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
            (r#""GET / HTTP/1.1" 200 502"#, Plain),
        ];
        for (line, expected) in cases {
            assert_eq!(read(line).severity, expected, "{line}");
        }
    }

    #[test]
    fn tallies_are_counts_not_locations() {
        assert!(read("== 3 failed, 242 passed in 2.81s ==").is_tally);
        assert!(!read("a.c:3 error here").is_tally);
    }
}
