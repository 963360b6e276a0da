//! Tells the frames of a progress display from the rows of a file, where carriage returns separate either.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::endings::RETURN_MARK;
use super::screen;

/// From this many on, frames that differ only in their numbers are likely to be progress. Fewer cost little to show.
const MANY_FRAMES: usize = 10;

/// A bar, a spinner in Braille, a rate or a time to go.
static GAUGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[█-▏░-▓━⠀-⣿]|[0-9]%\||\[[#=]+>?[ .-]+\]|\[[#=]{3,}>?\]|[0-9] ?(?:[kKMG]?i?B|it)/s|--:--:--|\bETA:? [0-9]")
});
/// `45%` or `3/20`, but no date.
static COUNTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9] ?%|(?:^|[ (\[])[0-9]+ ?/ ?[0-9]+(?:$|[ )\]:,])"));
/// An erase, but not the one with which grep follows each colour.
static ERASE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[12]K|\x1b\[0?J|(?:^|[^m])\x1b\[0?K"));
/// What separates the fields of a row of data.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\t|[,;][^ ]"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

/// How sure it is that a frame is progress.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Evidence {
    None,
    Likely,
    Certain,
}

/// The text between two carriage returns.
struct Frame<'a> {
    text: Cow<'a, str>,
    erases: bool,
    is_row: bool,
    has_counter: bool,
    /// How many carriage returns follow it before the next frame.
    returns: usize,
}

/// What is known of the whole line.
#[derive(Clone, Copy)]
struct Context {
    /// It ends in a line feed, as a file of rows that end in carriage returns does not.
    is_ended: bool,
    /// It starts with a carriage return, or has many frames.
    is_busy: bool,
}

/// Appends the last frame of `line`, and each earlier one with less than `needed` evidence of being progress.
pub(super) fn draw(line: &str, is_ended: bool, needed: Evidence, shown: &mut String) {
    let (frames, start) = (split(line), shown.len());
    let context = Context { is_ended, is_busy: line.starts_with('\r') || frames.len() >= MANY_FRAMES };
    let Some((last, earlier)) = frames.split_last() else { return };
    for (at, frame) in earlier.iter().enumerate() {
        if frame.evidence(at.checked_sub(1).map(|at| &frames[at]), &frames[at + 1..], context) < needed {
            shown.extend([&*frame.text, &RETURN_MARK.repeat(frame.returns)]);
        }
    }
    let has_rows = shown.len() > start;
    if has_rows {
        shown.insert_str(start, &RETURN_MARK.repeat(line.len() - line.trim_start_matches('\r').len()));
    }
    shown.push_str(if last.is_blank() { "" } else { &last.text });
    if has_rows && !is_ended {
        shown.push_str(&RETURN_MARK.repeat(last.returns));
    }
}

/// Leaves out the pieces that draw nothing.
fn split(line: &str) -> Vec<Frame<'_>> {
    let mut frames: Vec<Frame> = Vec::new();
    for raw in line.split('\r') {
        frames.last_mut().into_iter().for_each(|frame| frame.returns += 1);
        let (text, erases) = (screen::draw(raw), raw.contains('\x1b') && ERASE.is_match(raw));
        if erases || !text.is_empty() {
            let is_row = SEPARATOR.is_match(&text);
            frames.push(Frame { has_counter: !is_row && COUNTER.is_match(&text), is_row, text, erases, returns: 0 });
        }
    }
    frames
}

impl Frame<'_> {
    /// `later` holds at least one frame.
    fn evidence(&self, previous: Option<&Self>, later: &[Self], context: Context) -> Evidence {
        let (next, text) = (&later[0], self.text.trim_end());
        let neighbours = || previous.into_iter().chain([next]);
        let is_covered = next.text.chars().count() >= text.chars().count();
        if self.is_blank() || self.erases || next.erases || (next.is_blank() && is_covered) || GAUGE.is_match(text) {
            return Evidence::Certain;
        }
        if self.has_counter && (neighbours().any(|it| it.has_counter) || (later.len() == 1 && context.is_ended)) {
            return if context.is_ended { Evidence::Certain } else { Evidence::Likely };
        }
        let is_like =
            |other: &Self| self.letters().eq(other.letters()) && (context.is_busy || self.digits().eq(other.digits()));
        let is_likely = next.text.starts_with(text)
            || text.ends_with("...")
            || text.ends_with('…')
            || (is_covered && next.text.ends_with("  "))
            || neighbours().any(is_like);
        if is_likely && !self.is_row { Evidence::Likely } else { Evidence::None }
    }

    fn is_blank(&self) -> bool {
        self.text.bytes().all(|byte| byte == b' ')
    }

    fn letters(&self) -> impl Iterator<Item = char> {
        self.text.chars().filter(|character| character.is_alphabetic())
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        self.text.bytes().filter(u8::is_ascii_digit)
    }
}
