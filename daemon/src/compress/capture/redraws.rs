//! Collapses lines that are redrawn with cursor-up to their last frame.
//!
//! The latest lines are held back, since a later move may reach them. One that no move has touched goes on as it came.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::window::Window;
use crate::text::{self, Returns};

const ESCAPE: u8 = 0x1b;
/// How far up a move can reach, in lines and in bytes. No display is taller than a screen.
const REACH: usize = 200;
const REACH_BYTES: usize = 256 << 10;
/// A longer line is no part of a display, and is not held back.
const LONGEST_ROW: usize = 64 << 10;
/// The most bytes of numbers in a move.
const LONGEST_NUMBERS: usize = 11;

#[derive(Default)]
pub struct Redraws {
    /// The lines that are held back. The last has not ended.
    rows: VecDeque<Row>,
    held_bytes: usize,
    /// The cursor's place in `rows`, and its column when it came there.
    row: usize,
    column: usize,
    /// What has been written since it came there.
    piece: Vec<u8>,
    has_move: bool,
    /// The cursor's line has outgrown [`LONGEST_ROW`], and its start has been passed on.
    is_enormous: bool,
    /// The start of what may be a move, from the end of the last read.
    partial: Vec<u8>,
    /// The stored line that is being read, and the last that was passed on.
    number: u64,
    passed: u64,
    overwritten: Option<RangeInclusive<u64>>,
}

#[derive(Default)]
struct Row {
    /// The stored line that last wrote to it.
    number: u64,
    /// Without the line feed.
    bytes: Vec<u8>,
}

/// A sequence that changes the cursor's row, or erases other rows.
struct Move {
    start: usize,
    end: usize,
    /// `None` if the bytes end before it does.
    action: Option<u8>,
    argument: usize,
}

impl Redraws {
    /// Takes bytes as [`Window::feed`] does, and passes on the lines that no move can reach any more.
    pub fn feed(&mut self, number: u64, bytes: &[u8], window: &mut Window) {
        let joined = (!self.partial.is_empty()).then(|| [&std::mem::take(&mut self.partial), bytes].concat());
        let mut rest = joined.as_deref().unwrap_or(bytes);
        self.number = number;
        while let Some(Move { start, end, action, argument }) = find_move(rest) {
            self.write_lines(&rest[..start], window);
            let Some(action) = action else { return self.partial.extend_from_slice(&rest[start..]) };
            self.make_move(action, argument, &rest[start..end], window);
            rest = &rest[end..];
        }
        self.write_lines(rest, window);
    }

    /// Passes on all that is held back.
    pub fn flush(&mut self, window: &mut Window) {
        let partial = std::mem::take(&mut self.partial);
        self.write(&partial, window);
        self.leave_row();
        // Rows that were erased below the cursor are no lines of the output.
        while self.rows.len() > self.row + 2 && self.rows.iter().rev().take(2).all(|row| row.bytes.is_empty()) {
            self.rows.pop_back();
        }
        self.pass_all(window);
        (self.column, self.is_enormous) = (0, false);
    }

    /// From the first to the last of the stored lines whose text a later one has replaced.
    pub fn overwritten(&self) -> Option<RangeInclusive<u64>> {
        self.overwritten.clone()
    }

    /// Takes bytes that hold no move.
    fn write_lines(&mut self, mut bytes: &[u8], window: &mut Window) {
        let mut may_skip = true;
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.write(&bytes[..end], window);
            self.end_line(window);
            bytes = &bytes[end + 1..];
            // Lines that are out of reach already go on as one block, which is what keeps a flood fast.
            if self.row + 1 == self.rows.len()
                && std::mem::take(&mut may_skip)
                && let Some(end) = memchr::memrchr_iter(b'\n', bytes).nth(REACH)
            {
                self.pass_all(window);
                window.feed(self.number, &bytes[..=end]);
                self.number += memchr::memchr_iter(b'\n', &bytes[..=end]).count() as u64;
                bytes = &bytes[end + 1..];
            }
        }
        self.write(bytes, window);
    }

    /// Takes bytes that stay in the cursor's row.
    fn write(&mut self, bytes: &[u8], window: &mut Window) {
        if !self.is_enormous && self.piece.len() + bytes.len() > LONGEST_ROW {
            self.pass_all(window);
            window.feed(self.number, &std::mem::take(&mut self.piece));
            (self.is_enormous, self.has_move) = (true, false);
        }
        if self.is_enormous { window.feed(self.number, bytes) } else { self.piece.extend_from_slice(bytes) }
    }

    fn end_line(&mut self, window: &mut Window) {
        if std::mem::take(&mut self.is_enormous) {
            window.feed(self.number, b"\n");
        } else {
            let has_return = self.piece.ends_with(b"\r");
            self.leave_row();
            // A drawn row keeps its ending. If that differed from the others', the reply would point it out.
            let row = &mut self.rows[self.row].bytes;
            if has_return && !row.ends_with(b"\r") {
                row.push(b'\r');
                self.held_bytes += 1;
            }
            self.go_down(1, window);
        }
        (self.column, self.number) = (0, self.number + 1);
    }

    fn make_move(&mut self, action: u8, argument: usize, sequence: &[u8], window: &mut Window) {
        if std::mem::take(&mut self.is_enormous) {
            window.feed(self.number, b"\n");
        }
        // In a diff or a search, the move is only quoted: it follows a `+` or a file's name.
        let is_quoted = window.returns == Returns::Keep && self.piece.first().is_some_and(u8::is_ascii_graphic);
        self.has_move |= action != b'J';
        match action {
            b'A' | b'F' if !is_quoted => {
                self.leave_row();
                self.row = self.row.saturating_sub(argument.max(1));
            }
            b'B' | b'E' if !is_quoted => {
                self.leave_row();
                self.go_down(argument.max(1), window);
            }
            b'J' if argument == 0 => {
                self.write(sequence, window);
                while self.rows.len() > self.row + 1
                    && let Some(erased) = self.rows.pop_back()
                {
                    self.held_bytes -= erased.bytes.len();
                    self.note_overwritten(&erased, b"");
                }
            }
            // Nobody knows where the screen starts, so a move to a given row only breaks the line.
            _ => return self.write(sequence, window),
        }
        if matches!(action, b'E' | b'F') {
            self.column = 0;
        }
    }

    /// Puts what has been written into the cursor's row.
    fn leave_row(&mut self) {
        if self.rows.is_empty() {
            self.rows.push_back(Row::default());
        }
        let (piece, has_move) = (std::mem::take(&mut self.piece), std::mem::take(&mut self.has_move));
        if piece.is_empty() && !self.rows[self.row].bytes.is_empty() {
            return;
        }
        let old = std::mem::take(&mut self.rows[self.row]);
        let bytes = if old.bytes.is_empty() && self.column == 0 && !has_move {
            piece
        } else {
            let mut text;
            (text, self.column) = text::redraw(&old.bytes, self.column, &piece);
            text.truncate(text.floor_char_boundary(LONGEST_ROW));
            text.extend(old.bytes.ends_with(b"\r").then_some('\r'));
            text.into_bytes()
        };
        self.held_bytes = self.held_bytes + bytes.len() - old.bytes.len();
        self.note_overwritten(&old, &bytes);
        self.rows[self.row] = Row { number: self.number, bytes };
    }

    /// Past the last row it adds only one, so that a few bytes cannot ask for many.
    fn go_down(&mut self, distance: usize, window: &mut Window) {
        self.row = self.rows.len().min(self.row + distance);
        if self.row == self.rows.len() {
            self.rows.push_back(Row::default());
        }
        while self.row > 0 && (self.rows.len() > REACH + 1 || self.held_bytes > REACH_BYTES) {
            self.pass_first(window);
            self.row -= 1;
        }
    }

    fn note_overwritten(&mut self, old: &Row, new: &[u8]) {
        if !old.bytes.is_empty() && !text::plain(new).starts_with(text::plain(&old.bytes).trim_end()) {
            let (first, last) = self.overwritten.take().map_or((old.number, old.number), RangeInclusive::into_inner);
            self.overwritten = Some(first.min(old.number)..=last.max(old.number));
        }
    }

    fn pass_all(&mut self, window: &mut Window) {
        // Lines that stand as they came go on as one block, since the window takes single ones far more slowly.
        let (first, mut block) = (self.rows.front().map_or(0, |row| row.number).max(self.passed), Vec::new());
        for number in (first..).take(self.rows.len().saturating_sub(1)) {
            let is_next = |row: &mut Row| row.number == number && memchr::memchr(b'\n', &row.bytes).is_none();
            let Some(Row { bytes, .. }) = self.rows.pop_front_if(is_next) else { break };
            (self.held_bytes, self.passed) = (self.held_bytes - bytes.len(), number);
            block.extend_from_slice(&bytes);
            block.push(b'\n');
        }
        window.feed(first, &block);
        while !self.rows.is_empty() {
            self.pass_first(window);
        }
        self.row = 0;
    }

    fn pass_first(&mut self, window: &mut Window) {
        let Some(Row { number, bytes }) = self.rows.pop_front() else { return };
        self.held_bytes -= bytes.len();
        // A row may have been written later than those below it, but the numbers must not fall.
        self.passed = self.passed.max(number);
        let (mut lines, ending) =
            (bytes.split(|byte| *byte == b'\n'), if bytes.ends_with(b"\r") { "\r\n" } else { "\n" });
        let last = lines.next_back().unwrap_or_default();
        for piece in lines.flat_map(|line| [line, ending.as_bytes()]).chain([last]) {
            window.feed(self.passed, piece);
        }
        if !self.rows.is_empty() {
            window.feed(self.passed, b"\n");
        }
    }
}

fn find_move(bytes: &[u8]) -> Option<Move> {
    memchr::memchr_iter(ESCAPE, bytes).find_map(|start| {
        let is_number = |byte: &&u8| byte.is_ascii_digit() || **byte == b';';
        let last = start + 2 + bytes.iter().skip(start + 2).take(LONGEST_NUMBERS).take_while(is_number).count();
        let action = match (bytes.get(start + 1), bytes.get(last)) {
            (None, _) | (Some(b'['), None) => None,
            (Some(b'['), Some(action)) if b"ABEFHJdef".contains(action) => Some(*action),
            _ => return None,
        };
        let digits = bytes.iter().skip(start + 2).take_while(|byte| byte.is_ascii_digit());
        let argument = digits.take(LONGEST_NUMBERS).fold(0, |number, digit| number * 10 + usize::from(digit - b'0'));
        Some(Move { start, end: last + 1, action, argument })
    })
}
