//! Addresses within a run's output. Offsets and line numbers count everything that the command wrote,
//! so they jump where the size cap dropped the middle.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

/// Takes an output chunk by chunk, until it has seen enough.
pub type Visit<'a> = &'a mut dyn FnMut(Chunk) -> ControlFlow<()>;

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub offset: u64,
    /// The 1-based line that the first byte belongs to.
    pub first_line: u64,
    pub bytes: &'a [u8],
}

impl<'a> Chunk<'a> {
    /// The most that is stored as one chunk, and so what a range read has to decompress.
    pub const MAX_BYTES: usize = 256 << 10;

    /// The same bytes in chunks that can be stored.
    pub fn pieces(self) -> impl Iterator<Item = Chunk<'a>> {
        self.bytes.chunks(Self::MAX_BYTES).scan((self.offset, self.first_line), |(offset, first_line), bytes| {
            let piece = Self { offset: *offset, first_line: *first_line, bytes };
            (*offset, *first_line) = (piece.end(), piece.next_line());
            Some(piece)
        })
    }

    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }

    /// The line that the byte after this chunk belongs to.
    pub fn next_line(&self) -> u64 {
        self.first_line + memchr::memchr_iter(b'\n', self.bytes).count() as u64
    }

    /// The size of an output that ends with this chunk.
    pub fn extent(&self) -> Extent {
        let ends_a_line = self.bytes.last().is_none_or(|&byte| byte == b'\n');
        Extent { bytes: self.end(), lines: self.next_line() - u64::from(ends_a_line) }
    }

    /// What lies at or after `offset`.
    pub fn from_offset(self, offset: u64) -> Self {
        let (before, bytes) = self.bytes.split_at((offset.clamp(self.offset, self.end()) - self.offset) as usize);
        let before = Self { bytes: before, ..self };
        Self { offset: before.end(), first_line: before.next_line(), bytes }
    }

    /// What belongs to `line` or later ones.
    pub fn from_line(self, line: u64) -> Self {
        let Some(skipped) = line.checked_sub(self.first_line + 1) else { return self };
        let last_end = (line <= self.next_line()).then(|| memchr::memchr_iter(b'\n', self.bytes).nth(skipped as usize));
        self.from_offset(last_end.flatten().map_or(self.end(), |at| self.offset + at as u64 + 1))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Position {
    Line(u64),
    Offset(u64),
}

impl Position {
    /// Whether reading from a chunk that starts here misses nothing of this position.
    pub fn is_reached_from(self, offset: u64, first_line: u64) -> bool {
        match self {
            Self::Line(line) => first_line < line,
            Self::Offset(wanted) => offset <= wanted,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub bytes: u64,
    pub lines: u64,
}
