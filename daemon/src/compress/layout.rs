//! What a line's form says, whatever tool printed it: its prefix, depth, source location, and whether it only
//! continues the line above.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{pattern, start};

/// The `|` after a Compose service's name lies within this many bytes.
const PREFIX_REACH: usize = 48;

/// What CI runners, BuildKit, Compose and Valgrind put in front of every line.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\x{feff}?(?:\[?[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.,]{8,}(?:Z|[+-][0-9:]{4,5})?\]?(?: |$)|\[[0-9:.]{8,}\] )?",
        r"(?:#[0-9]+ [0-9]+\.[0-9]+(?: |$)|[a-z][a-z0-9_.-]*[_-][0-9]+ +\| ?)?(?:==[0-9]+== ?)?",
    ))
});

static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?:[A-Za-z]:)?[^ \t:(]*[^ \t:(.]\.[A-Za-z][A-Za-z0-9+]*(?::[0-9]+(?::[0-9]+)?(?::| - | [A-Za-z])",
        r"|\([0-9]+(?:,[0-9]+)?\) ?:)|[0-9]+:[0-9]+  |In [^ ]+ line [0-9]+:$)",
    ))
});

/// The line without its prefix.
pub fn body(line: &str) -> &str {
    let may_have_prefix = line.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '[' | '#' | '=' | '\u{feff}'))
        || memchr::memchr(b'|', line.as_bytes()).is_some_and(|at| at < PREFIX_REACH);
    let prefix = if may_have_prefix { PREFIX.find(line) } else { None };
    &line[prefix.map_or(0, |found| found.end())..]
}

pub fn indent(body: &str) -> usize {
    let width = |byte| match byte {
        b' ' => Some(1),
        b'\t' => Some(8),
        _ => None,
    };
    body.bytes().map_while(width).sum()
}

/// The length of the `file:line:column:` that `content` starts with.
pub fn location(content: &str) -> Option<usize> {
    LOCATION.find(content).map(|found| found.end())
}

/// Whether raw output has a letter, `:` or `(`, and a digit in a row, as `a.c:3` and `a.ts(3,4)` do.
pub fn may_hold_location(raw: &[u8]) -> bool {
    let [letters, marks, digits] = [0, 1, 2].map(|start| raw.get(start..).unwrap_or_default().iter());
    // The fold has no early exit, so that it compiles to vector instructions.
    letters.zip(marks).zip(digits).fold(false, |found, ((&letter, &mark), &digit)| {
        found | ((letter >= b'A') & ((mark == b':') | (mark == b'(')) & digit.is_ascii_digit())
    })
}

/// A stack frame, or any other short line that ends in a file and a line number.
pub fn is_frame(content: &str) -> bool {
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[A-Za-z0-9_]\.[a-z]{1,6}:[0-9]+(?::[0-9]+)?(?:\)|:in .*| \+0x[0-9a-f]+)?$"));
    FRAME.is_match(content)
}

/// A line that points to the source of the diagnostic above it.
pub fn is_pointer(content: &str) -> bool {
    ["--> ", "┌─ ", "╭─[", ",-["].iter().any(|arrow| content.starts_with(arrow))
}

/// A line of `^^^` or `~~~` under quoted source. ShellCheck puts its message after them.
pub fn is_underline(content: &str) -> bool {
    let marks = || content.split_once(" SC").map_or(content, |(marks, _)| marks);
    content.starts_with(['^', '~']) && marks().bytes().all(|byte| matches!(byte, b'^' | b'~' | b' ' | b'-'))
}

/// Quoted source with a gutter, such as `> 43 | expect(x)`, or the marks under it.
pub fn is_excerpt(content: &str) -> bool {
    let numbered = content.trim_start_matches(['>', ' ']);
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_number = rest.len() < numbered.len();
    let is_numbered_source = has_number
        && (matches!(rest, " +" | " -") || [" │", " + ", " - ", " ~ "].iter().any(|it| rest.starts_with(it)));
    rest.trim_start().starts_with('|') || is_numbered_source || is_underline(content)
}

/// Quoted source without its gutter.
pub fn source(content: &str) -> &str {
    let numbered = content.trim_start_matches(['>', ' ']);
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start();
    rest.strip_prefix(['|', '│']).map_or(numbered, str::trim_start)
}

/// The words after the marks under quoted source.
pub fn label(content: &str) -> &str {
    content.trim_start_matches(['|', '│', '^', '~', '-', '_', ' '])
}

/// A line of three or more equal marks, such as `=====` or `_ _ _`, and nothing else.
pub fn is_ruler(content: &str) -> bool {
    let mut marks = content.chars().filter(|&c| c != ' ');
    let first = marks.next().filter(|c| matches!(c, '-' | '=' | '_' | '*' | '─' | '━' | '⎯'));
    marks.clone().count() >= 2 && marks.all(|mark| Some(mark) == first)
}

/// The columns of a line, which bars, tabs or runs of spaces divide.
pub fn cells(content: &str) -> impl Iterator<Item = &str> {
    content.split(['|', '│', '\t']).flat_map(|part| part.split("  ")).map(str::trim).filter(|cell| !cell.is_empty())
}

/// Whether one of its words is a number, which the header of a table seldom has.
pub fn has_number(content: &str) -> bool {
    content
        .split([' ', '\t', ',', ';', '|'])
        .any(|word| word.trim_start_matches(['-', '+', '$']).starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether the line has this name as a whole word.
pub fn has_word(line: &str, word: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let is_whole = |at: usize| !line[..at].ends_with(joins) && !line[at + word.len()..].starts_with(joins);
    line.contains(word) && line.match_indices(word).any(|(at, _)| is_whole(at))
}

/// The start of a name or a message, with `…` for the rest. Its spaces stay, since they may be what differs.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() > bytes { format!("{}…", start(text, bytes)) } else { text.to_owned() }
}

/// A remark that belongs to the diagnostic above it, even when it is not indented.
pub fn is_remark(content: &str) -> bool {
    let message = content[location(content).unwrap_or(0)..].trim_start();
    content == "..." || ["note: ", "help: ", "= note", "= help"].iter().any(|label| message.starts_with(label))
}

/// A line that one side of a comparison has and the other lacks.
pub fn is_difference(content: &str) -> bool {
    content.strip_prefix("E ").unwrap_or(content).trim_start().starts_with(['+', '-'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_are_set_aside() {
        assert_eq!(body("2026-04-22T16:11:57.0015965Z   at x"), "  at x");
        assert_eq!(body("#12 0.149 error: x"), "error: x");
        assert_eq!(body("web-1  | ready"), "ready");
        assert_eq!(body("12 | let x"), "12 | let x");
    }

    #[test]
    fn locations_need_a_file_and_a_line() {
        for located in ["src/a.c:3:45: x", "a.ts(3,4): x", "a.ts:2:1 - x", r"C:\a.py:7: x", "12:5  error"] {
            assert!(location(located).is_some(), "{located}");
        }
        for other in ["12:30:01 started", "http://example.com:80: x", "127.0.0.1:80: x", "a.c: In function"] {
            assert_eq!(location(other), None, "{other}");
        }
    }
}
