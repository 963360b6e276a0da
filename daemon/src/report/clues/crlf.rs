//! Finds the script that has failed because its lines end in CRLF.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::model::Record;
use crate::syntax;

/// How much of a script is read, and how many names are tried.
const START_BYTES: u64 = 1 << 10;
const MOST_NAMES: usize = 16;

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

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

/// `Some(None)` if CRLF is the cause, but no script is known. Blocks.
///
/// Several shells do not show the carriage return in their complaint, so the file that they name is looked at.
pub(super) fn faulty_script(record: &Record, last_words: &str) -> Option<Option<String>> {
    let outline = syntax::outline(&record.command).unwrap_or_default();
    let commands = || outline.pipelines.iter().flatten().map(|stage| &stage.words[..]);
    let mut folders = vec![record.directory.clone()];
    for words in commands() {
        if let ([cd, folder], Some(last)) = (words, folders.last())
            && cd == "cd"
        {
            folders.push(last.join(folder));
        }
    }
    let is_quoted = last_words.lines().any(|line| QUOTED_RETURN.is_match(line));
    let named = |regex: &'static Regex| regex.captures_iter(last_words).filter_map(|it| Some(it.get(1)?.as_str()));
    let run = commands().filter_map(|words| Some(words.first()?.as_str())).filter(|_| is_quoted);
    let first_line = |name: &str| folders.iter().rev().find_map(|folder| crlf_first_line(folder.join(name)));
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

/// The first line of a text file, if that ends in CRLF.
fn crlf_first_line(path: PathBuf) -> Option<String> {
    let mut start = Vec::new();
    // Opening a named pipe would wait for a writer.
    File::open(Some(path).filter(|path| path.is_file())?).ok()?.take(START_BYTES).read_to_end(&mut start).ok()?;
    let line = start.split(|byte| *byte == b'\n').next()?.strip_suffix(b"\r").filter(|line| !line.contains(&0))?;
    Some(String::from_utf8_lossy(line).into_owned())
}
