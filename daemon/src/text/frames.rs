//! Tells the frames of a progress display from the rows of a file, where carriage returns separate either.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::endings::RETURN_MARK;
use super::pattern::pattern;
use super::row;

/// From this many on, frames that differ only in their numbers are likely to be progress. Fewer cost little to show.
const MANY_FRAMES: usize = 10;

/// A bar, or a spinner in Braille.
static BAR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[█-▏░-▓━⠀-⣿]|[0-9]%\||\[[#=]+>?[ .-]+\]|\[[#=]{3,}>?\]|--:--:--"));
/// `45%` or `3/20`, but no date.
static COUNTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?<percent>[0-9.]+) ?%|(?:^|[ (\[])(?<done>[0-9][0-9,]*) ?/ ?(?<all>[0-9][0-9,]*)(?:$|[ )\]:])")
});
/// An erase, but not the one with which grep follows each colour.
static ERASE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[12]K|\x1b\[0?J|(?:^|[^m])\x1b\[0?K"));
/// What separates the fields of a row of data. A comma before three digits may be part of a number.
static SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\t|;[^ ]|[^0-9],[^ ]|,[^ 0-9]|,(?:[0-9]{1,2}|[0-9]{4,})(?:$|[^0-9])"));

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
    /// Its counter stands at 100%, or at so many of as many.
    is_complete: bool,
    /// How many carriage returns follow it before the next frame.
    returns: usize,
}

/// What is known of the whole line.
#[derive(Clone, Copy)]
struct Context {
    /// It ends in a line feed, as a file of rows that end in carriage returns does not.
    is_ended: bool,
    has_many_frames: bool,
    /// It starts with a carriage return, or ends in a line feed after many frames. A file seldom does either.
    is_display: bool,
    /// It ends in a line feed after a counter has run to its end.
    has_finished: bool,
}

/// Appends the last frame of `line`, and each earlier one with less than `needed` evidence of being progress.
pub(super) fn draw(line: &str, is_ended: bool, needed: Evidence, shown: &mut String) {
    let (frames, start) = (split(line), shown.len());
    let has_many_frames = frames.len() >= MANY_FRAMES;
    let is_display = line.starts_with('\r') || (is_ended && has_many_frames);
    let has_finished = is_ended && frames.iter().any(|frame| frame.is_complete);
    let context = Context { is_ended, has_many_frames, is_display, has_finished };
    let Some((last, earlier)) = frames.split_last() else { return };
    let mut evidence = Evidence::Likely;
    for (at, frame) in earlier.iter().enumerate() {
        // Blanks that wipe out a frame go or stay with it.
        if !frame.is_blank() || frame.erases {
            evidence = frame.evidence(at.checked_sub(1).map(|at| &frames[at]), &frames[at + 1..], context);
        }
        if evidence < needed {
            shown.extend([&*frame.text, &RETURN_MARK.repeat(frame.returns)]);
        }
    }
    let has_rows = shown.len() > start || (needed == Evidence::Certain && earlier.is_empty() && !is_display);
    if has_rows {
        shown.insert_str(start, &RETURN_MARK.repeat(line.len() - line.trim_start_matches('\r').len()));
    }
    shown.push_str(if last.is_blank() && !has_rows { "" } else { &last.text });
    if has_rows && !is_ended {
        shown.push_str(&RETURN_MARK.repeat(last.returns));
    }
}

/// Leaves out the pieces that draw nothing.
fn split(line: &str) -> Vec<Frame<'_>> {
    let mut frames: Vec<Frame> = Vec::new();
    for raw in line.split('\r') {
        frames.last_mut().into_iter().for_each(|frame| frame.returns += 1);
        let (text, erases) = (row::draw(raw), raw.contains('\x1b') && ERASE.is_match(raw));
        if erases || !text.is_empty() {
            let is_row = SEPARATOR.is_match(&text);
            let counter = COUNTER.captures(&text).filter(|_| !is_row);
            let is_complete = counter.as_ref().is_some_and(|counter| {
                let part = |name| counter.name(name).map(|it| it.as_str());
                part("percent").map_or_else(|| part("done") == part("all"), |percent| percent.parse() == Ok(100.0))
            });
            frames.push(Frame { has_counter: counter.is_some(), is_complete, is_row, text, erases, returns: 0 });
        }
    }
    frames
}

impl Frame<'_> {
    /// `later` holds at least one frame.
    fn evidence(&self, previous: Option<&Self>, later: &[Self], context: Context) -> Evidence {
        let (next, text) = (&later[0], self.text.trim_end());
        let neighbours = || previous.into_iter().chain([next]);
        let alike = || neighbours().filter(|other| self.letters().eq(other.letters()));
        let has_counted = self.has_counter && (alike().any(|it| it.has_counter) || text.ends_with(')'));
        if self.erases || next.erases || BAR.is_match(text) || (has_counted && context.has_finished) {
            return Evidence::Certain;
        }
        let is_repeated = || self.first_word().is_some() && neighbours().any(|it| it.first_word() == self.first_word());
        // Rows of bare numbers are data, however many they are.
        let is_busy = context.has_many_frames && self.letters().next().is_some();
        let counts_on = self.has_counter
            && ((later.len() == 1 && context.is_ended && previous.is_none_or(|it| !it.has_counter))
                || (neighbours().any(|it| it.has_counter) && (is_busy || text.starts_with(['[', '(']))));
        let is_covered = next.text.chars().count() >= text.chars().count();
        let is_redrawn = has_counted
            || counts_on
            || next.text.starts_with(text)
            || ["...", "…"].iter().any(|dots| text.ends_with(dots))
            || (is_covered && next.text.ends_with("  "))
            || alike().any(|other| is_busy || context.is_display || self.digits().eq(other.digits()));
        if (is_redrawn && !self.is_row) || (context.is_display && is_repeated()) {
            Evidence::Likely
        } else {
            Evidence::None
        }
    }

    /// The word that it starts with, such as `Processing`.
    fn first_word(&self) -> Option<&str> {
        let (word, _) = self.text.trim_start().split_once(' ')?;
        word.trim_end_matches(':').chars().all(char::is_alphabetic).then_some(word)
    }

    fn is_blank(&self) -> bool {
        self.text.bytes().all(|byte| byte == b' ')
    }

    /// Without the units of numbers, which change as those grow.
    fn letters(&self) -> impl Iterator<Item = char> {
        let words = self.text.split(' ').filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()) || self.is_row);
        words.flat_map(str::chars).filter(|character| character.is_alphabetic())
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        self.text.bytes().filter(u8::is_ascii_digit)
    }
}
