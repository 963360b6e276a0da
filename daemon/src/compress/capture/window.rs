//! Splits arriving bytes into lines, in bounded memory.
//!
//! Output is held as it came while it fits a window. Past that the oldest lines go through the sampler, so the end of
//! the output is always whole.

use std::borrow::Cow;

use super::failure_scan::FailureScan;
use super::index::Index;
use super::line::{Cut, Line, Span};
use super::sampler::Sampler;
use crate::model::Loss;
use crate::text::{self, Endings, RETURN_MARK, Returns};

/// The size of the window, in bytes and in lines. Output that exceeds either is a flood.
const WINDOW_BYTES: usize = 1280 << 10;
const WINDOW_LINES: usize = 16_000;
/// The size of a flood's tail, which is held whole. It ends at whichever limit it reaches first.
const TAIL_BYTES: usize = 256 << 10;
const TAIL_LINES: usize = 4_000;
/// The most bytes held of one line. A longer one loses its middle as it arrives.
const LONGEST_LINE: usize = 1 << 20;
const BLOCK_BYTES: usize = 16 << 10;

/// Gives the patterns by which the command's filters know an error. Only a flood needs them.
pub type ErrorPatterns = Box<dyn Fn() -> Vec<String> + Send + Sync>;

/// All that is known of the output once it has ended.
pub struct Output {
    pub lines: Vec<Line>,
    pub ends_in_newline: bool,
    pub endings: Endings,
    pub index: Index,
}

#[derive(Default)]
pub struct Window {
    budget: usize,
    /// `None` with compression off, when the middle of a flood is not sampled.
    error_patterns: Option<ErrorPatterns>,
    bytes: Vec<u8>,
    spans: Vec<Span>,
    line_count: usize,
    /// The line that has not ended yet, at the end of the window.
    open: Span,
    sampler: Option<Sampler>,
    index: Index,
    /// Some of the output is no longer in the window.
    is_partial: bool,
    /// How carriage returns are read. It must be set before the first is fed.
    pub returns: Returns,
}

impl Window {
    pub fn new(budget: usize, error_patterns: Option<ErrorPatterns>) -> Self {
        Self { budget, error_patterns, ..Self::default() }
    }

    pub fn feed(&mut self, mut number: u64, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let reach = if self.open.length == 0 { bytes.len().min(BLOCK_BYTES) } else { 0 };
            let (taken, lines) = match memchr::memrchr(b'\n', &bytes[..reach]) {
                Some(end) => (end + 1, self.take_block(number, &bytes[..=end])),
                None => self.extend_open_line(number, bytes),
            };
            (number, bytes) = (number + lines, &bytes[taken..]);
        }
    }

    /// Takes many whole lines as one span, since a span for each would cost more than the rest of their handling.
    /// Returns how many they are.
    fn take_block(&mut self, first: u64, block: &[u8]) -> u64 {
        let lines = memchr::memchr_iter(b'\n', block).count() as u64;
        self.bytes.extend_from_slice(block);
        self.open = Span { length: block.len(), first, last: first + lines - 1, is_block: true, ..Span::default() };
        self.end_line();
        lines
    }

    /// Takes bytes up to the end of the open line. Returns how many, and how many lines they ended.
    fn extend_open_line(&mut self, number: u64, bytes: &[u8]) -> (usize, u64) {
        let longest = LONGEST_LINE.max(self.budget.saturating_mul(16));
        if self.open.length == longest {
            self.cut_open_line(longest / 16);
        }
        let reach = &bytes[..bytes.len().min(longest - self.open.length)];
        let newline = memchr::memchr(b'\n', reach);
        let piece = newline.map_or(reach, |at| &reach[..=at]);
        if self.open.length == 0 {
            self.open.first = number;
        }
        self.open.last = number;
        self.open.length += piece.len();
        self.bytes.extend_from_slice(piece);
        if newline.is_some() {
            self.end_line();
        }
        (piece.len(), u64::from(newline.is_some()))
    }

    pub fn dropped(&mut self, first: u64, last: u64, bytes: u64, cause: Option<Loss>) {
        self.end_line();
        self.is_partial = true;
        let size = text::byte_size(bytes);
        let why = match cause {
            None | Some(Loss::Unwatched) => "were over the size limit",
            Some(Loss::FullDisk) => "met a full disk",
            Some(Loss::Gone | Loss::Unreadable) => "are missing",
        };
        let notice = format!("[lines {first}-{last} ({size}) {why}: not stored, not retrievable]\n");
        self.bytes.extend_from_slice(notice.as_bytes());
        self.open = Span { length: notice.len(), first, last, lost: true, ..Span::default() };
        self.end_line();
    }

    /// The normalised output, if all of it is at hand and within the caps.
    pub fn whole(&self, max_lines: usize) -> Option<(Cow<'_, str>, Endings)> {
        let lines = self.line_count + usize::from(self.open.length > 0);
        (!self.is_partial && lines <= max_lines)
            .then(|| self.returns.with_endings(&self.bytes))
            .filter(|(all, _)| all.len() <= self.budget)
    }

    pub fn finish(mut self) -> Output {
        let ends_in_newline = self.open.length == 0;
        self.end_line();
        let mut spans = Vec::with_capacity(self.line_count);
        with_bytes(&self.spans, &self.bytes).for_each(|(span, raw)| span.for_each_line(raw, |it, _| spans.push(*it)));
        self.spans = spans;
        if self.sampler.is_some() {
            // With a span for each line the tail has an exact length, however the output was cut into reads.
            self.sample();
        }
        let mut lines = self.sampler.map(Sampler::finish).unwrap_or_default();
        lines.reserve_exact(self.spans.len());
        for (span, raw) in with_bytes(&self.spans, &self.bytes) {
            self.index.observe(span.first, raw);
            lines.push(span.line(raw));
        }
        let endings = self.returns.endings(lines.iter().filter_map(|line| line.returns_at_end));
        for line in lines.iter_mut().filter(|_| endings == Endings::Mixed) {
            line.text.push_str(&RETURN_MARK.repeat(line.returns_at_end.unwrap_or(0)));
        }
        Output { lines, ends_in_newline, endings, index: self.index }
    }

    fn end_line(&mut self) {
        if self.open.length == 0 {
            return;
        }
        self.open.returns = self.returns;
        self.line_count += self.open.line_count();
        if let Some(sampler) = &mut self.sampler {
            let raw = &self.bytes[self.bytes.len() - self.open.length..];
            sampler.preview(&mut self.open, raw);
        }
        self.spans.push(std::mem::take(&mut self.open));
        if self.line_count > WINDOW_LINES || self.bytes.len() > WINDOW_BYTES.max(self.budget.saturating_mul(4)) {
            self.sample();
        }
    }

    /// Passes all of the window but its tail to the sampler.
    fn sample(&mut self) {
        let (mut leaving, mut tail_bytes, mut tail_lines) = (self.spans.len(), 0, 0);
        while leaving > 0 && tail_lines < TAIL_LINES && tail_bytes < TAIL_BYTES.max(self.budget) {
            leaving -= 1;
            tail_bytes += self.spans[leaving].length;
            tail_lines += self.spans[leaving].line_count();
        }
        let sampler = self.sampler.get_or_insert_with(|| {
            let scan = self.error_patterns.as_ref().map(|patterns| FailureScan::new(&patterns()));
            let mut sampler = Sampler::new(self.budget, scan);
            with_bytes(&self.spans, &self.bytes).for_each(|(&(mut span), raw)| sampler.preview(&mut span, raw));
            sampler
        });
        for (span, raw) in with_bytes(&self.spans[..leaving], &self.bytes) {
            if self.index.is_watching() {
                span.for_each_line(raw, |line, raw| self.index.observe(line.first, raw));
            }
            sampler.take(span, raw);
        }
        self.spans.drain(..leaving);
        self.bytes.drain(..self.bytes.len() - tail_bytes);
        (self.line_count, self.is_partial) = (tail_lines, true);
    }

    /// Keeps about `keep` bytes at each end of the open line, cutting between characters.
    fn cut_open_line(&mut self, keep: usize) {
        let start = self.bytes.len() - self.open.length;
        let boundary = |at: usize| (at - 3..=at).rfind(|&at| self.bytes[at] & 0xc0 != 0x80).unwrap_or(at);
        let from = if self.open.cut.bytes > 0 { start + self.open.cut.at } else { boundary(start + keep) };
        let to = boundary(self.bytes.len() - keep);
        self.bytes.drain(from..to);
        self.open.length -= to - from;
        self.open.cut = Cut { at: from - start, bytes: self.open.cut.bytes + (to - from) as u64 };
        self.is_partial = true;
    }
}

fn with_bytes<'a>(spans: &'a [Span], mut window: &'a [u8]) -> impl Iterator<Item = (&'a Span, &'a [u8])> {
    spans.iter().map_while(move |span| Some((span, window.split_off(..span.length)?)))
}
