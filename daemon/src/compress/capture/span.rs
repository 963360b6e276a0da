//! A stretch of the window: one line, or a block of lines.

use super::line::{Cut, Line, Source};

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
            take(&Span { length: end + 1 - start, first: number, last: number, ..Span::default() }, &raw[start..=end]);
            start = end + 1;
        }
    }

    pub fn line(&self, raw: &[u8]) -> Line {
        let line = Line::from_raw(self.first, self.last, raw, self.cut);
        if self.lost { Line { source: Source::Lost, ..line } } else { line }
    }
}
