//! Notices a program that wanted a terminal, an answer or an editor, and had none.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::Record;
use crate::syntax;

/// A complaint counts only among this many last lines: earlier, it is a warning that the program got past.
const LAST_LINES: usize = 4;

static NO_TERMINAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:not|no|requires?|needs?|must|without|cannot|can't|could not|unable to|failed|error opening)\b",
        r"[^.:]{0,40}\b(?:terminal|[pt]ty)\b|\b(?:terminal|tty) (?:is )?(?:required|needed)|/dev/tty\b",
        r"|inappropriate ioctl|terminal prompts disabled|raw mode is not supported|setRawMode",
        r"|\b(?:non-?|not (?:running )?(?:in )?(?:an? )?|requires an? )interactive|EOF when reading a line",
        r"|end of file reached.*gets|^EOFError$|error reading input|host key verification failed",
    ))
});
/// `[y/N]`, `(yes/no)` or `[y,n,q]`.
static CHOICE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)[\[(]y(?:es)?[/,]no?\b[^\])]*[\])][?:]? ?"));
/// We give programs `false` for an editor.
static NO_EDITOR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)editor\W{1,3}false\b|\bfalse"?:? (?:exited|editing failed)|editor process exited"#)
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

/// Stack frames and usage are indented, and stand between a complaint and the end.
fn last_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_words = |line: &&str| !line.starts_with([' ', '\t']) && line.contains(char::is_alphabetic);
    text.lines().rev().filter(is_words).take(LAST_LINES)
}

/// Whether a run that failed with these last words wanted a terminal or an answer.
pub(super) fn wanted_terminal(record: &Record, last_words: &str) -> bool {
    let has_asked = last_lines(last_words).take(2).any(|line| CHOICE.is_match(line))
        || [": ", "> ", ") "].iter().any(|prompt| last_words.ends_with(prompt));
    (!record.on_terminal && last_lines(last_words).any(|line| NO_TERMINAL.is_match(line)))
        || (has_asked && has_no_answers(record))
        || went_unanswered(record, last_words)
}

pub(super) fn wanted_editor(last_words: &str) -> bool {
    last_lines(last_words).any(|line| NO_EDITOR.is_match(line))
}

/// Whether the command has surely asked a question that got end of file. Many programs take that for a no, and exit 0.
pub fn went_unanswered(record: &Record, output: &str) -> bool {
    let last_line = output.trim_end_matches('\n').rsplit('\n').next().unwrap_or_default();
    // A prompt ends in a space or has no line feed, unlike a line that only tells of one.
    let is_prompt = last_line.ends_with(' ') || !output.ends_with('\n');
    let ends_in_choice = || CHOICE.find_iter(last_line).last().is_some_and(|it| it.end() == last_line.len());
    let is_question = output.ends_with("? ") || (is_prompt && last_line.contains([']', ')']) && ends_in_choice());
    // `read` prints its prompt only on a terminal.
    let has_read = || {
        let pipelines = syntax::outline(&record.command).unwrap_or_default().pipelines;
        pipelines.iter().flatten().any(|stage| stage.words.first().is_some_and(|name| name == "read"))
    };
    has_no_answers(record) && (is_question || (record.command.contains("read") && has_read()))
}

/// Whether the command had no input, and made none for itself.
fn has_no_answers(record: &Record) -> bool {
    record.conditions.has_no_input && !record.command.split("||").any(|part| part.contains(['|', '<']))
}
