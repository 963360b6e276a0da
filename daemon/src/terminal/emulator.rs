//! Carries out a program's output on a screen, and answers its queries.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use alacritty_terminal::event::{Event, EventListener, WindowSize};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::term::{Config, Osc52, Term, TermMode};
use alacritty_terminal::vte::ansi::{NamedColor, Processor, Rgb, Timeout};
use parking_lot::Mutex;

use super::changes::{Changes, MOST_SCROLLED};
use super::limits::{Commands, trim_combining};
use super::moves::{Moves, Turn};
use super::wraps::{self, Wrap};
use crate::sys::TerminalSize;

/// Combining characters are trimmed after this many bytes that could be some.
const TRIM_EVERY: usize = 16 << 10;
/// The pixels of a cell, for a program that asks.
const CELL: (u16, u16) = (8, 16);

pub struct Terminal {
    pub(super) term: Term<Answers>,
    processor: Processor<NeverHolds>,
    answers: Answers,
    commands: Commands,
    untrimmed_bytes: usize,
    parser: vte::Parser,
    moves: Moves,
    pub(super) usual: Changes,
    pub(super) alternate: Changes,
    /// The length of the output so far, and what it was when each of these last happened. See
    /// [`Screen`](crate::model::Screen).
    pub(super) now: u64,
    pub(super) drawn_at: u64,
    pub(super) cleared_at: u64,
    printed_at: u64,
    alternate_at: u64,
    /// The least that a reader had seen who was then shown the alternate screen, in place of the usual one's news.
    pub(super) passed_over_at: u64,
}

/// What came of some output.
pub struct Fed {
    /// What to type in answer to its queries.
    pub answers: String,
    /// Its stretches that only wrap a row. See [`wraps`].
    pub wraps: Vec<Range<usize>>,
    /// How many bytes were taken. The rest may be the start of a wrap, and must be fed again.
    pub taken: usize,
}

impl Default for Terminal {
    fn default() -> Self {
        let config = Config { scrolling_history: MOST_SCROLLED, osc52: Osc52::Disabled, ..Config::default() };
        let answers = Answers::default();
        let (processor, commands, untrimmed_bytes, parser, moves, usual, alternate) = Default::default();
        let (now, drawn_at, cleared_at, printed_at, alternate_at) = Default::default();
        Self {
            term: Term::new(config, &TerminalSize::USUAL, answers.clone()),
            processor,
            answers,
            commands,
            untrimmed_bytes,
            parser,
            moves,
            usual,
            alternate,
            now,
            drawn_at,
            cleared_at,
            printed_at,
            alternate_at,
            passed_over_at: u64::MAX,
        }
    }
}

impl Terminal {
    /// Takes the next bytes of an output that had this length before them. Unless `may_wait`, it takes them all.
    pub fn feed(&mut self, bytes: &[u8], length: u64, may_wait: bool) -> Fed {
        // Even if the masker holds all of them back, they are news to a reader of all that is stored.
        self.now = self.now.max(length + 1);
        let (mut done, mut taken, mut wraps) = (0, bytes.len(), Vec::<Range<usize>>::new());
        for at in wraps::candidates(bytes) {
            if at < wraps.last().map_or(0, |last| last.end).max(done) {
                continue;
            }
            self.carry_out(&bytes[done..at]);
            done = at;
            let (grid, cursor) = (self.term.grid(), &self.term.grid().cursor);
            let wrap = Wrap::at_start(&bytes[at..], |byte| grid[cursor.point].c == char::from(byte));
            match wrap.filter(|_| cursor.input_needs_wrap) {
                Some(Wrap::Whole(length)) => wraps.push(at..at + length),
                Some(Wrap::Begun) if may_wait => {
                    taken = at;
                    break;
                }
                _ => {}
            }
        }
        self.carry_out(&bytes[done..taken]);
        self.untrimmed_bytes += if bytes.is_ascii() { 0 } else { bytes.len() };
        if self.untrimmed_bytes >= TRIM_EVERY {
            trim_combining(self.term.grid_mut());
            self.untrimmed_bytes = 0;
        }
        let events = std::mem::take(&mut *self.answers.0.lock());
        Fed { answers: events.into_iter().filter_map(|event| self.answer(event)).collect(), wraps, taken }
    }

    pub fn resize(&mut self, size: TerminalSize) {
        self.term.resize(size);
    }

    pub(super) fn has(&self, mode: TermMode) -> bool {
        self.term.mode().contains(mode)
    }

    fn carry_out(&mut self, bytes: &[u8]) {
        let bytes = self.commands.cut(bytes);
        let mut rest = &*bytes;
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(self.parser.advance_until_terminated(&mut self.moves, rest));
            if std::mem::take(&mut self.moves.has_printed) {
                self.printed_at = self.now;
            }
            if std::mem::take(&mut self.moves.has_drawn) {
                self.drawn_at = self.now;
            }
            let Some(turn) = self.moves.turn.take() else { return self.processor.advance(&mut self.term, piece) };
            // The last byte is the one that carries a turn out.
            let (before, last) = piece.split_at(piece.len() - 1);
            self.processor.advance(&mut self.term, before);
            let is_cleared = self.before(turn);
            self.processor.advance(&mut self.term, last);
            if is_cleared {
                // The emulator has scrolled the rows off, and the frames of a display would pile up there.
                self.term.grid_mut().clear_history();
            }
        }
    }

    /// Notes what a turn is about to wipe out. Returns whether it clears the usual screen.
    fn before(&mut self, turn: Turn) -> bool {
        match (turn, self.has(TermMode::ALT_SCREEN)) {
            (Turn::Clear, false) => {
                (self.usual, self.cleared_at) = (Changes::cleared(self.now), self.printed_at);
                return true;
            }
            (Turn::EnterAlternate, false) => (self.alternate, self.alternate_at) = (Changes::default(), self.now),
            (Turn::LeaveAlternate, true) => {
                // Its later frames are no news to a reader who has seen one.
                self.cleared_at = self.cleared_at.max(self.alternate_at);
                self.usual.redate(std::mem::replace(&mut self.passed_over_at, u64::MAX), self.now);
            }
            _ => {}
        }
        false
    }

    fn answer(&self, event: Event) -> Option<String> {
        match event {
            Event::PtyWrite(text) => Some(text),
            // Light on dark, unless the program has set the colour itself.
            Event::ColorRequest(index, word) => {
                let grey = if index == 0 || index == NamedColor::Background as usize { 0 } else { 0xe5 };
                Some(word(self.term.colors()[index].unwrap_or(Rgb { r: grey, g: grey, b: grey })))
            }
            Event::TextAreaSizeRequest(word) => Some(word(WindowSize {
                num_lines: self.term.screen_lines() as u16,
                num_cols: self.term.columns() as u16,
                cell_width: CELL.0,
                cell_height: CELL.1,
            })),
            _ => None,
        }
    }
}

/// What the emulator has said since it was last fed.
#[derive(Clone, Default)]
pub(super) struct Answers(Arc<Mutex<Vec<Event>>>);

impl EventListener for Answers {
    fn send_event(&self, event: Event) {
        self.0.lock().push(event);
    }
}

/// A program may ask that a frame be held back until it is whole. Replies wait for quiet anyway, and a frame that never
/// ended would hide all that follows.
#[derive(Default)]
struct NeverHolds;

impl Timeout for NeverHolds {
    fn set_timeout(&mut self, _: Duration) {}

    fn clear_timeout(&mut self) {}

    fn pending_timeout(&self) -> bool {
        false
    }
}

impl Dimensions for TerminalSize {
    fn total_lines(&self) -> usize {
        self.rows.into()
    }

    fn screen_lines(&self) -> usize {
        self.rows.into()
    }

    fn columns(&self) -> usize {
        self.columns.into()
    }
}
