//! A line of output as the compressor holds it, raw and normalised, and how one that is too long is clipped.

use std::borrow::Cow;

use crate::text::{self, RETURN_MARK, Returns};

/// Where a line comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Output,
    /// Stands for stored lines that were not held in memory. It is always part of a gap.
    Skipped,
    /// A notice about lines that the store itself lost.
    Lost,
}

/// The middle of a line that was not held in memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cut {
    pub at: usize,
    pub bytes: u64,
}

/// A stretch of raw output: one line, or a block of lines.
#[derive(Debug, Clone, Copy, Default)]
pub struct Span {
    pub length: usize,
    /// Stored line numbers.
    pub first: u64,
    pub last: u64,
    pub cut: Cut,
    /// It is a notice about lines that the store lost.
    pub lost: bool,
    /// It holds one whole line for each number from `first` to `last`.
    pub is_block: bool,
    /// The fingerprint of its lines, if the sampler has seen that they all have the same.
    pub uniform_kind: Option<u32>,
    pub returns: Returns,
}

impl Span {
    pub fn line_count(&self) -> usize {
        if self.is_block { (self.last - self.first) as usize + 1 } else { 1 }
    }

    #[inline]
    pub fn for_each_line(&self, raw: &[u8], mut take: impl FnMut(&Span, &[u8])) {
        if !self.is_block {
            return take(self, raw);
        }
        let mut start = 0;
        for (number, end) in (self.first..).zip(memchr::memchr_iter(b'\n', raw)) {
            let (length, returns) = (end + 1 - start, self.returns);
            take(&Span { length, first: number, last: number, returns, ..Span::default() }, &raw[start..=end]);
            start = end + 1;
        }
    }

    /// The normalised line, for a span that is no block.
    pub fn line(&self, raw: &[u8]) -> Line {
        let source = if self.lost { Source::Lost } else { Source::Output };
        let returns_at_end = text::returns_at_end(raw).filter(|_| !self.lost);
        let line = |text| Line { returns_at_end, ..Line::new(self.first, self.last, source, text) };
        let plain = |raw| {
            let mut text = self.returns.plain(raw).into_owned();
            text.truncate(text.trim_end_matches('\n').len());
            text
        };
        let (start, end) = raw.split_at(self.cut.at);
        // A progress bar that redraws itself before and after the cut has overwritten whatever was cut.
        let is_redrawn = |part: &[u8]| part.trim_ascii_end().contains(&b'\r');
        let whole = (self.cut.bytes == 0 || (is_redrawn(start) && is_redrawn(end))).then(|| plain(raw));
        if let Some(whole) = whole.filter(|whole| self.cut.bytes == 0 || !whole.contains(RETURN_MARK)) {
            return line(whole);
        }
        let start = plain(start);
        Line { cut: Cut { at: start.len(), ..self.cut }, ..line(start + &plain(end)) }
    }
}

#[derive(Debug)]
pub struct Line {
    /// Stored line numbers. They differ when the other stream wrote in the middle of this line.
    pub first: u64,
    pub last: u64,
    pub source: Source,
    /// Normalised, without its line feed.
    pub text: String,
    pub cut: Cut,
    /// How many skipped lines were like this one.
    pub skipped_alike: u64,
    /// How many carriage returns came before its line feed.
    pub returns_at_end: Option<usize>,
}

impl Line {
    pub fn new(first: u64, last: u64, source: Source, text: String) -> Self {
        Self { first, last, source, text, cut: Cut::default(), skipped_alike: 0, returns_at_end: None }
    }

    /// Whether all of its text is in memory.
    pub fn is_whole(&self) -> bool {
        self.source != Source::Skipped && self.cut.bytes == 0
    }

    /// Drops the middle of the line, so that about `width` bytes stay in memory.
    pub fn shorten(&mut self, width: usize) {
        if self.text.len() > width {
            let (start, bytes, end) = ends(&self.text, self.cut, width);
            (self.cut, self.text) = (Cut { at: start.len(), bytes }, [start, end].concat());
        }
    }

    /// `text`, which is this line or a rewriting of it, with a marker in place of all but `width` bytes.
    pub fn clip<'a>(&self, text: &'a str, width: usize) -> Cow<'a, str> {
        if self.cut.bytes == 0 && text.len() <= width.saturating_add(CLIP_MARKER_BYTES) {
            return Cow::Borrowed(text);
        }
        let (start, bytes, end) = ends(text, self.cut, width);
        Cow::Owned(format!("{start}[line {}: {bytes} bytes omitted]{end}", self.first))
    }
}

/// Room for the marker inside a clipped line.
pub const CLIP_MARKER_BYTES: usize = 48;

/// The start and end of `text` that fit in `width`, and the true size of what lies between them.
fn ends(text: &str, cut: Cut, width: usize) -> (&str, u64, &str) {
    let (mut start, mut end) = (width - width / 3, text.len().saturating_sub(width / 3));
    if cut.bytes > 0 {
        (start, end) = (start.min(cut.at), end.max(cut.at));
    }
    let (start, end) = (text.floor_char_boundary(start), text.ceil_char_boundary(end));
    (&text[..start], (end - start) as u64 + cut.bytes, &text[end..])
}
