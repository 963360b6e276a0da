//! Finds the script that has failed because its lines end in CRLF.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::scripts::{MOST_NAMES, Scripts};
use crate::model::Record;
use crate::text::pattern;

/// A complaint that quotes a carriage return, as `$'\r': command not found` and `/bin/sh^M: bad interpreter` do.
static QUOTED_RETURN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\$'[^']*\\r'(?:: |'$)|env: .*\\r.?: No such file|\^M: (?:bad interpreter|no such)|not found: .*\^M")
});
/// The name of a script in a shell's complaint about one of its lines.
static FAULTY_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^([^:\n]+):(?: line | )?[0-9]+: .*",
        r"(?i:not found|syntax error|parse error|(?:illegal|invalid|bad) (?:option|number)|no such file|can't cd|identifier)",
    ))
});
/// The name of a program whose interpreter was not found, in the words of bash, dash and make.
static NOT_STARTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([^: \n]+): (?:cannot execute|not found|No such file or directory|bad interpreter)"));

/// `Some(None)` if CRLF is the cause, but no script is known. Blocks.
///
/// Several shells do not show the carriage return in their complaint, so the file that they name is looked at.
pub(super) fn faulty_script(scripts: &Scripts, last_words: &str) -> Option<Option<String>> {
    let is_quoted = last_words.lines().any(|line| QUOTED_RETURN.is_match(line));
    let named = |regex: &'static Regex| regex.captures_iter(last_words).filter_map(|it| Some(it.get(1)?.as_str()));
    let run = scripts.names.iter().map(String::as_str).filter(|_| is_quoted);
    let first_line = |name: &str| Some(scripts.read(name)?.split('\n').next()?.strip_suffix('\r')?.to_owned());
    let mut read = named(&FAULTY_LINE).take(MOST_NAMES);
    let mut started = named(&NOT_STARTED).chain(run).take(MOST_NAMES);
    let culprit = (read.find(|name| first_line(name).is_some_and(|line| is_for_shell(name, &line))))
        .or_else(|| started.find(|name| first_line(name).is_some_and(|line| line.starts_with("#!"))));
    (culprit.is_some() || is_quoted).then(|| culprit.map(str::to_owned))
}

/// Compilers complain in the same form, of files in which CRLF does no harm.
fn is_for_shell(name: &str, first_line: &str) -> bool {
    let extension = Path::new(name).extension().and_then(|it| it.to_str());
    match first_line.strip_prefix("#!") {
        Some(interpreter) => interpreter.split_whitespace().any(|word| word.ends_with("sh")),
        None => matches!(extension, None | Some("sh" | "bash" | "zsh" | "env")),
    }
}

/// The script that failed for its CRLF in a command that still exited 0, as `./build.sh | tail` does. Blocks, if the
/// output holds a complaint.
pub fn script_behind_success(record: &Record, output: &str) -> Option<String> {
    // These few words are much quicker to look for, in every reply, than the patterns. The last two are the ends of
    // "syntax error" in either case, and of "invalid option".
    let signs =
        ["\\r'", "\\r\u{2019}", ": cannot execute", ": bad interpreter", ": not found", "yntax error", "id option"];
    signs.iter().any(|sign| output.contains(sign)).then(|| faulty_script(&Scripts::of(record), output))??
}
