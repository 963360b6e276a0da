//! Notices a program that wanted a terminal, an answer or an editor, and had none.

use std::sync::LazyLock;

use regex::Regex;

use super::scripts::Scripts;
use crate::compress::is_error;
use crate::model::Record;
use crate::programs::is_listed;
use crate::syntax;
use crate::text::pattern;

/// A complaint counts only among this many last lines: earlier, it is a warning that the program got past.
const LAST_LINES: usize = 4;
/// These pass text on. They ask nothing, and what is piped into them answers nothing.
const FILTERS: &str = "cat head tail tee grep rg sed awk cut sort uniq tr wc jq less";

static NO_TERMINAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:not|no|requires?|needs?|must|without|cannot|can't|could not|unable to|failed|error opening)\b",
        r"[^.:]{0,40}\b(?:[pt]ty\b|terminal(?:$|[^ \w]| (?:to|is|for|and|or|so|but|device|session|input)\b))",
        r"|\b(?:terminal|tty) (?:is )?(?:required|needed)|/dev/tty\b|inappropriate ioctl|terminal prompts disabled",
        r"|raw mode is not supported|setRawMode|EOF when reading a line|^EOFError$|error reading input",
        r"|\b(?:non-?|not (?:running )?(?:in )?(?:an? )?|requires an? )interactive",
    ))
});
/// Lines in which a program says that it goes on without a terminal.
static GOES_ON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)warn|^debconf: |process group|job control|falling back"));
/// vim warns, and then waits for keys for ever.
const WAITS_FOR_KEYS: &str = "Input is not from a terminal";
/// `[y/N]`, `(yes/no)`, `[y,n,q]`, or the prompt of git's menus.
static CHOICE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[\[(]y(?:es)?[/,]no?\b[^\])]*[\])][?:]? ?|^What now> (?:Bye\.)?"));
/// A shell's `read -p` or `select`, which show their prompt only on a terminal.
static PROMPTING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)(?:^|[\s;'"])(?:read(?: +-\w+)* +-\w*p\b|select \w+ in\b)"#));
/// We give programs `false` for an editor.
static NO_EDITOR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)editor\W{1,3}false\b|\bfalse"?:? (?:exited|editing failed)|editor process exited"#)
});

/// The last lines, latest first, as far back as the last error. Stack frames and usage are indented, and do not count.
fn last_lines(text: &str) -> Vec<&str> {
    let is_words = |line: &&str| !line.starts_with([' ', '\t']) && line.contains(char::is_alphabetic);
    let mut lines: Vec<_> = text.lines().rev().filter(is_words).take(LAST_LINES).collect();
    lines.truncate(lines.iter().position(|line| is_error(line)).map_or(LAST_LINES, |at| at + 1));
    lines
}

/// Whether a run that failed with these last words wanted a terminal or an answer.
pub(super) fn wanted_terminal(record: &Record, scripts: &Scripts, last_words: &str) -> bool {
    let lines = last_lines(last_words);
    let complains = lines.iter().any(|line| NO_TERMINAL.is_match(line) && !GOES_ON.is_match(line));
    let has_asked = || {
        let is_unexplained = !lines.iter().any(|line| is_error(line));
        lines.iter().take(2).any(|line| CHOICE.is_match(line))
            || ends_in_prompt(record, last_words, &["> ", ") "])
            || (is_unexplained && scripts.texts().chain([record.command.clone()]).any(|it| PROMPTING.is_match(&it)))
    };
    (complains && !record.on_terminal) || (has_no_answers(record) && has_asked()) || went_unanswered(record, last_words)
}

pub(super) fn wanted_editor(last_words: &str) -> bool {
    last_words.lines().rev().take(LAST_LINES).any(|line| NO_EDITOR.is_match(line))
}

/// Whether a run that has not ended by itself was waiting for keys that cannot come.
pub fn waits_for_keys(record: &Record, output: &str) -> bool {
    !record.on_terminal && output.lines().any(|line| line.starts_with("Vim: ") && line.ends_with(WAITS_FOR_KEYS))
}

/// Whether the command has surely asked a question that got end of file. Many programs take that for a no, and exit 0.
pub fn went_unanswered(record: &Record, output: &str) -> bool {
    let last_line = output.trim_end_matches('\n').rsplit('\n').next().unwrap_or_default();
    // A prompt ends in a space or has no line feed, unlike a line that only tells of one.
    let is_prompt = last_line.ends_with(' ') || !output.ends_with('\n') || last_line.starts_with("What now>");
    let ends_in_choice = || CHOICE.find_iter(last_line).last().is_some_and(|it| it.end() == last_line.len());
    let is_question = (is_prompt && last_line.contains([']', ')', '>']) && ends_in_choice() && !only_filters(record))
        || ends_in_prompt(record, output, &["? ", ": "]);
    let has_read = || stages(record).iter().flatten().any(|name| name == "read");
    (is_question || (record.command.contains("read") && has_read())) && has_no_answers(record)
}

/// Whether the output ends in one of these, and is not a file's text or the command's own label for what follows.
fn ends_in_prompt(record: &Record, output: &str, endings: &[&str]) -> bool {
    let is_label = || {
        let is_printed = stages(record).iter().flatten().any(|name| name == "echo" || name == "printf");
        is_printed && record.command.contains(output.rsplit('\n').next().unwrap_or_default())
    };
    endings.iter().any(|ending| output.ends_with(ending)) && !only_filters(record) && !is_label()
}

/// The program of each stage of each pipeline.
fn stages(record: &Record) -> Vec<Vec<String>> {
    let name = |stage: syntax::Stage| stage.words.into_iter().next().unwrap_or_default();
    let pipelines = syntax::outline(&record.command).unwrap_or_default().pipelines;
    pipelines.into_iter().map(|stages| stages.into_iter().map(name).collect()).collect()
}

fn only_filters(record: &Record) -> bool {
    stages(record).last().is_some_and(|names| names.iter().all(|name| is_listed(FILTERS, name)))
}

/// Whether the command had no input, and made none for itself.
fn has_no_answers(record: &Record) -> bool {
    let is_fed = |names: &Vec<String>| names.iter().skip(1).any(|name| !is_listed(FILTERS, name));
    record.conditions.has_no_input && !record.command.contains('<') && !stages(record).iter().any(is_fed)
}
