//! The one way through an output: a cursor that yields lines and gaps, in bounded memory, and remembers its place.

use std::sync::Arc;
use std::{fmt, io};

use serde::Serialize;

use super::selection::Selection;
use crate::model::{Chunk, Place, Position, Source};
use crate::text::{self, Returns};

/// A longer line comes in several pieces.
pub(super) const LONGEST_PIECE: usize = 1 << 20;

#[derive(Debug, PartialEq)]
pub enum Item<T> {
    Text(T),
    Gap(Gap),
}

impl<T> Item<T> {
    pub fn text(self) -> Option<T> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Output that was not stored: past the size cap, or while the disk was full. Its JSON form is public.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Gap {
    pub first_line: u64,
    pub last_line: u64,
    pub bytes: u64,
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { first_line, last_line, bytes } = *self;
        write!(formatter, "[lines {first_line}-{last_line} were not stored: {}]", text::byte_size(bytes))
    }
}

pub struct Cursor {
    source: Arc<dyn Source>,
    selection: Selection,
    /// How those who make text of its bytes read a carriage return.
    pub(super) returns: Returns,
    /// Keep a last line back until its line feed comes, since more output is expected.
    pub(super) holds_unfinished_line: bool,
    /// `buffer[next..ready]` is what comes next. The rest is the start of a line, or lies past the selection.
    buffer: Vec<u8>,
    next: usize,
    ready: usize,
    /// Where `buffer[next]` stands in the output.
    place: Place,
}

impl Cursor {
    pub fn open(source: &Arc<dyn Source>, selection: Selection, returns: Returns) -> io::Result<Self> {
        let mut cursor = Self::new(selection, returns);
        cursor.refresh(Arc::clone(source)).map(|()| cursor)
    }

    /// A cursor that has no output until it is refreshed.
    pub(super) fn new(selection: Selection, returns: Returns) -> Self {
        let (source, buffer) = (Arc::new(Chunk::whole(b"")), Vec::new());
        Self {
            source,
            selection,
            returns,
            holds_unfinished_line: false,
            buffer,
            next: 0,
            ready: 0,
            place: Place::START,
        }
    }

    /// Goes on in a later state of the same output. Nothing is read twice.
    pub(super) fn refresh(&mut self, source: Arc<dyn Source>) -> io::Result<()> {
        self.place = self.place.max(source.seek(self.selection.from)?);
        self.source = source;
        Ok(())
    }

    /// As many whole lines as are at hand. Only the last piece before a gap or the end, and the pieces of an enormous
    /// line, lack a line feed.
    pub fn read(&mut self) -> io::Result<Option<Item<Chunk<'_>>>> {
        self.read_or_skim(|_| true)
    }

    /// One line with its line feed, or a piece of one.
    pub fn read_line(&mut self) -> io::Result<Option<Item<Chunk<'_>>>> {
        self.read_or_skim(|_| false)
    }

    /// All the lines at hand if `wants_all` says so on seeing them, and otherwise the first.
    pub(super) fn read_or_skim(
        &mut self,
        wants_all: impl FnOnce(Chunk) -> bool,
    ) -> io::Result<Option<Item<Chunk<'_>>>> {
        if self.next == self.ready
            && let Some(gap) = self.fill()?
        {
            return Ok(Some(Item::Gap(gap)));
        }
        let mut chunk = Chunk { start: self.place, bytes: &self.buffer[self.next..self.ready] };
        if chunk.bytes.is_empty() {
            return Ok(None);
        }
        if !wants_all(chunk)
            && let Some(line_feed) = memchr::memchr(b'\n', chunk.bytes)
        {
            chunk.bytes = &chunk.bytes[..=line_feed];
        }
        (self.next, self.place) = (self.next + chunk.bytes.len(), chunk.after());
        Ok(Some(Item::Text(chunk)))
    }

    /// What has been fetched from the source and not yet read. After the last read, that is the line being held back.
    pub(super) fn unread(&self) -> Chunk<'_> {
        Chunk { start: self.place, bytes: &self.buffer[self.next..] }
    }

    pub(super) fn is_past_selection(&self) -> bool {
        self.place.line > self.selection.last_line
    }

    /// Fetches until something is ready, a gap is met or the output ends.
    fn fill(&mut self) -> io::Result<Option<Gap>> {
        self.buffer.drain(..self.next);
        (self.next, self.ready) = (0, 0);
        while self.ready == 0 && !self.is_past_selection() {
            let held = self.buffer.len();
            if let Some(line_feed) = memchr::memrchr(b'\n', &self.buffer) {
                self.ready = line_feed + 1;
            } else if held > LONGEST_PIECE {
                self.ready = between_characters(&self.buffer, LONGEST_PIECE);
            } else {
                let end = Place { offset: self.place.offset + held as u64, ..self.place };
                match self.source.read(end, &mut self.buffer)? {
                    None if self.holds_unfinished_line || held == 0 => break,
                    Some(start) if start.offset == end.offset => self.skip_to_selection(),
                    // A gap comes next. What was read beyond it is read again, once the gap has been told.
                    Some(start) if held == 0 => {
                        self.buffer.clear();
                        if let Some(gap) = self.jump_to(start) {
                            return Ok(Some(gap));
                        }
                    }
                    // The end or a gap has cut this line short.
                    _ => {
                        self.buffer.truncate(held);
                        self.ready = held;
                    }
                }
            }
        }
        if let Some(after) = self.selection.last_line.checked_add(1) {
            let ready = Chunk { start: self.place, bytes: &self.buffer[..self.ready] };
            self.ready = ready.split_at(Position::Line(after)).0.bytes.len();
        }
        Ok(None)
    }

    fn skip_to_selection(&mut self) {
        let (before, rest) = self.unread().split_at(self.selection.from);
        let skipped;
        (skipped, self.place) = (before.bytes.len(), rest.start);
        self.buffer.drain(..skipped);
    }

    /// Moves over a gap, and returns it unless it lies wholly before the selection.
    fn jump_to(&mut self, start: Place) -> Option<Gap> {
        let before = std::mem::replace(&mut self.place, start);
        let last_line = start.line.saturating_sub(1).max(before.line);
        let is_selected = match self.selection.from {
            // The gap may hold the start of the line that follows it.
            Position::Line(line) => start.line >= line,
            Position::Offset(offset) => start.offset > offset,
        };
        is_selected.then_some(Gap { first_line: before.line, last_line, bytes: start.offset - before.offset })
    }
}

/// The last index up to `at` that is not inside a UTF-8 character.
pub(super) fn between_characters(bytes: &[u8], at: usize) -> usize {
    let continues = |index: &usize| bytes.get(*index).is_some_and(|byte| byte & 0xc0 == 0x80);
    (at.saturating_sub(3)..=at).rev().find(|index| !continues(index)).unwrap_or(at)
}
