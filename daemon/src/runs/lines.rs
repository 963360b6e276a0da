//! A run's output line by line, in bounded memory.

use std::ops::ControlFlow;
use std::{fmt, io};

use super::Entry;
use crate::model::{Chunk, Place, Position};
use crate::text;

/// A longer line comes in several pieces.
const LONGEST_PIECE: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub line: u64,
    pub offset: u64,
    /// With the line feed, if the line ends here.
    pub bytes: &'a [u8],
}

impl Piece<'_> {
    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }

    pub fn ends_line(&self) -> bool {
        self.bytes.ends_with(b"\n")
    }
}

/// Output that was not stored: past the size cap, or while the disk was full.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    pub first_line: u64,
    pub last_line: u64,
    pub bytes: u64,
}

impl Gap {
    /// What lies between a chunk and the one before it, which ended at this offset and line.
    pub fn before(chunk: &Chunk, (offset, line): (u64, u64)) -> Option<Self> {
        let last_line = chunk.start.line.saturating_sub(1).max(line);
        (chunk.start.offset > offset).then(|| Self { first_line: line, last_line, bytes: chunk.start.offset - offset })
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { first_line, last_line, bytes } = *self;
        write!(formatter, "[lines {first_line}-{last_line} were not stored: {}]", text::byte_size(bytes))
    }
}

pub enum Item<'a> {
    Piece(Piece<'a>),
    Gap(Gap),
}

type Interest<'a> = &'a dyn Fn(&[u8]) -> bool;

impl Entry {
    /// Visits the output from exactly `from`. Blocks.
    pub fn lines(&self, from: Position, visit: &mut dyn FnMut(Item) -> ControlFlow<()>) -> io::Result<()> {
        self.skim(from, &|_| true, visit)
    }

    /// The same, but of a block of whole lines that is not of interest, only the last is visited.
    pub fn skim(
        &self,
        from: Position,
        is_of_interest: Interest,
        visit: &mut dyn FnMut(Item) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let mut splitter = Splitter { from, is_of_interest, visit, reached: None, open: Vec::new(), open_at: (0, 0) };
        let mut flow = ControlFlow::Continue(());
        let (output, mut buffer) = (self.output()?, Vec::new());
        let mut place = output.seek(from)?;
        while flow.is_continue()
            && let Some(chunk) = output.next_chunk(&mut place, &mut buffer)?
        {
            flow = splitter.take(chunk);
        }
        if flow.is_continue() {
            let _ = splitter.flush();
        }
        Ok(())
    }
}

struct Splitter<'a> {
    from: Position,
    is_of_interest: Interest<'a>,
    visit: &'a mut dyn FnMut(Item) -> ControlFlow<()>,
    /// The offset and line after the last chunk.
    reached: Option<(u64, u64)>,
    /// A line that the last chunk left unfinished, with its offset and number.
    open: Vec<u8>,
    open_at: (u64, u64),
}

impl Splitter<'_> {
    fn take(&mut self, chunk: Chunk) -> ControlFlow<()> {
        let is_before_start = |offset, line| match self.from {
            Position::Line(wanted) => line <= wanted,
            Position::Offset(wanted) => offset <= wanted,
        };
        let reached = self.reached.or((!is_before_start(chunk.start.offset, chunk.start.line)).then_some((0, 1)));
        let gap = reached.and_then(|reached| Gap::before(&chunk, reached));
        if let Some(gap) = gap.filter(|gap| !is_before_start(chunk.start.offset, gap.last_line + 1)) {
            self.flush()?;
            (self.visit)(Item::Gap(gap))?;
        }
        self.reached = Some((chunk.end(), chunk.after().line));
        let Chunk { start: Place { mut offset, mut line }, mut bytes } = chunk.split_at(self.from).1;
        let mut has_skimmed = false;
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            let (piece, rest) = bytes.split_at(end + 1);
            if self.open.is_empty() {
                (self.visit)(Item::Piece(Piece { line, offset, bytes: piece }))?;
            } else {
                self.open.extend_from_slice(piece);
                self.flush()?;
            }
            (offset, line, bytes) = (offset + piece.len() as u64, line + 1, rest);
            if !std::mem::replace(&mut has_skimmed, true)
                && let Some(before_last) = memchr::memrchr_iter(b'\n', bytes).nth(1)
                && !(self.is_of_interest)(&bytes[..before_last])
            {
                let skipped = Chunk { start: Place { offset, line }, bytes: &bytes[..=before_last] };
                (offset, line, bytes) = (skipped.end(), skipped.after().line, &bytes[before_last + 1..]);
            }
        }
        if self.open.is_empty() {
            self.open_at = (offset, line);
        }
        self.open.extend_from_slice(bytes);
        if self.open.len() >= LONGEST_PIECE { self.flush() } else { ControlFlow::Continue(()) }
    }

    fn flush(&mut self) -> ControlFlow<()> {
        if !self.open.is_empty() {
            let (offset, line) = self.open_at;
            (self.visit)(Item::Piece(Piece { line, offset, bytes: &self.open }))?;
            self.open.clear();
        }
        ControlFlow::Continue(())
    }
}
