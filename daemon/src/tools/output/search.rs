//! Searches a run's output, and lays out the matches as grep does: `12:match`, `13-context`.

use std::collections::VecDeque;
use std::io;
use std::ops::{ControlFlow, Range};

use regex::Regex;

use super::Window;
use crate::runs::{Entry, Gap, Item, Piece};
use crate::text;
use crate::tools::scanning::{Allowance, scan};

/// Of a longer line, only the part around the match is shown.
const LONGEST_LINE: usize = 1000;
/// How much of a long line's last piece is searched again with the next, for a match that spans the two.
const OVERLAP: usize = 4096;

pub struct Search {
    pub pattern: Regex,
    pub context: usize,
}

#[derive(Debug, Default)]
pub struct Found {
    pub text: String,
    pub matches: u64,
    pub shown: u64,
    /// The first match that did not fit.
    pub next_line: Option<u64>,
    /// Lines that could not be searched, since they were not stored.
    pub gap: Option<Gap>,
    /// The line at which time ran out.
    pub stopped_at: Option<u64>,
}

struct Layout {
    found: Found,
    window: Window,
    lines: usize,
    last_shown: Option<u64>,
    before: VecDeque<(u64, String)>,
    context_until: u64,
}

impl Search {
    /// Blocks.
    pub fn run(&self, entry: &Entry, window: Window, allowance: Option<&Allowance>) -> io::Result<Found> {
        let before = VecDeque::new();
        let mut layout =
            Layout { found: Found::default(), window, lines: 0, last_shown: None, before, context_until: 0 };
        let (mut carried, mut matched_line, mut last_line) = (Vec::new(), 0, 0);
        let only_matches = Some(&self.pattern).filter(|_| self.context == 0);
        let stopped_at = scan(entry, window.from, only_matches, allowance, &mut |item| {
            let piece = match item {
                Item::Piece(piece) => piece,
                Item::Gap(gap) => {
                    layout.found.gap = layout.found.gap.or(Some(gap).filter(|gap| gap.first_line <= window.last_line));
                    carried.clear();
                    return ControlFlow::Continue(());
                }
            };
            if piece.line > window.last_line {
                return ControlFlow::Break(());
            }
            let starts_line = std::mem::replace(&mut last_line, piece.line) != piece.line;
            let joined = (!carried.is_empty()).then(|| [&carried, piece.bytes].concat());
            let whole = Piece {
                offset: piece.offset - carried.len() as u64,
                bytes: joined.as_deref().unwrap_or(piece.bytes),
                ..piece
            };
            let text = text::plain(whole.bytes);
            let text = text.trim_end_matches('\n');
            if matched_line != piece.line && self.pattern.is_match(text) {
                matched_line = piece.line;
                layout.add_match(piece.line, self.context, || {
                    clipped(text, self.pattern.find(text).map_or(0..0, |found| found.range()), whole, window.budget)
                });
            } else if starts_line && self.context > 0 {
                layout.add_context(piece.line, self.context, || clipped(text, 0..0, whole, window.budget));
            }
            carried.clear();
            if !piece.ends_line() {
                carried.extend_from_slice(&piece.bytes[piece.bytes.len().saturating_sub(OVERLAP)..]);
            }
            ControlFlow::Continue(())
        })?;
        Ok(Found { stopped_at: stopped_at.filter(|line| *line <= window.last_line), ..layout.found })
    }
}

impl Layout {
    fn add_match(&mut self, line: u64, context: usize, text: impl FnOnce() -> String) {
        self.found.matches += 1;
        if self.found.next_line.is_some() {
            return;
        }
        let (text, is_first) = (format!("{line}:{}\n", text()), self.found.shown == 0);
        self.before.retain(|(number, _)| *number < line && number + context as u64 >= line);
        let fits = |layout: &Self| {
            let bytes: usize = layout.before.iter().map(|(_, text)| text.len()).sum();
            layout.has_room(layout.before.len() + 1, bytes + text.len() + "--\n".len())
        };
        // The first match is shown at any price, so that paging always gets somewhere.
        while is_first && !fits(self) && self.before.pop_front().is_some() {}
        if !is_first && !fits(self) {
            self.found.next_line = Some(line);
            return;
        }
        let first = self.before.front().map_or(line, |(number, _)| *number);
        if context > 0 && self.last_shown.is_some_and(|last| last + 1 < first) {
            self.found.text.push_str("--\n");
        }
        for (number, text) in std::mem::take(&mut self.before).into_iter().chain([(line, text)]) {
            self.show(number, &text);
        }
        self.found.shown += 1;
        self.context_until = line + context as u64;
    }

    fn add_context(&mut self, line: u64, context: usize, text: impl FnOnce() -> String) {
        if self.found.next_line.is_some() {
            return;
        }
        let text = format!("{line}-{}\n", text());
        if line <= self.context_until && self.has_room(1, text.len()) {
            return self.show(line, &text);
        }
        self.context_until = 0;
        self.before.push_back((line, text));
        self.before.drain(..self.before.len().saturating_sub(context));
    }

    fn has_room(&self, lines: usize, bytes: usize) -> bool {
        self.lines + lines <= self.window.max_lines && self.found.text.len() + bytes <= self.window.budget
    }

    fn show(&mut self, line: u64, text: &str) {
        self.found.text.push_str(text);
        (self.lines, self.last_shown) = (self.lines + 1, Some(line));
    }
}

fn clipped(text: &str, matched: Range<usize>, piece: Piece, budget: usize) -> String {
    let longest = LONGEST_LINE.min(budget / 2);
    if text.len() <= longest {
        return text.to_owned();
    }
    let start = text.floor_char_boundary(matched.start.saturating_sub(longest / 4));
    let part = &text[start..text.floor_char_boundary(start + longest)];
    // Taking escapes out only moves text forward. An invalid byte, though, takes three in the text.
    let offset = piece.offset + (start - 2 * text[..start].matches(char::REPLACEMENT_CHARACTER).count()) as u64;
    format!("{}{part}… [line cut; read it from offset {offset}]", if start > 0 { "…" } else { "" })
}
