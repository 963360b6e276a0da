//! Addresses within a run's output. Offsets and line numbers count everything that the command wrote,
//! so they jump where the size cap dropped the middle.

use serde::{Deserialize, Serialize};

/// Where a caller wants to start reading.
#[derive(Clone, Copy, Debug)]
pub enum Position {
    Line(u64),
    Offset(u64),
}

/// A byte's offset, with the line that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub offset: u64,
    /// From 1.
    pub line: u64,
}

impl Place {
    pub const START: Self = Self { offset: 0, line: 1 };

    /// Whether reading from here misses nothing of `position`. A place can be inside a line.
    pub fn leads_to(self, position: Position) -> bool {
        match position {
            Position::Line(line) => self.line < line,
            Position::Offset(offset) => self.offset <= offset,
        }
    }
}

/// Some bytes of an output, and where they stand in it.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub start: Place,
    pub bytes: &'a [u8],
}

impl<'a> Chunk<'a> {
    /// The most that is stored as one chunk, and so what a range read has to decompress.
    pub const MAX_BYTES: usize = 256 << 10;

    pub const fn whole(bytes: &'a [u8]) -> Self {
        Self { start: Place::START, bytes }
    }

    pub fn end(&self) -> u64 {
        self.start.offset + self.bytes.len() as u64
    }

    /// The place of the byte after this chunk.
    pub fn after(&self) -> Place {
        Place { offset: self.end(), line: self.start.line + memchr::memchr_iter(b'\n', self.bytes).count() as u64 }
    }

    pub fn ends_line(&self) -> bool {
        self.bytes.ends_with(b"\n")
    }

    /// The size of an output that ends with this chunk.
    pub fn extent(&self) -> Extent {
        Extent { bytes: self.end(), lines: self.after().line - u64::from(self.bytes.is_empty() || self.ends_line()) }
    }

    /// What lies before `position`, and the rest.
    pub fn split_at(self, position: Position) -> (Self, Self) {
        let length = match position {
            Position::Offset(offset) => (offset.clamp(self.start.offset, self.end()) - self.start.offset) as usize,
            Position::Line(line) if line <= self.start.line => 0,
            // Counting is much quicker than finding, and most chunks lie wholly before the line.
            Position::Line(line) if line > self.after().line => self.bytes.len(),
            Position::Line(line) => {
                let line_feed = memchr::memchr_iter(b'\n', self.bytes).nth((line - self.start.line - 1) as usize);
                line_feed.map_or(self.bytes.len(), |at| at + 1)
            }
        };
        let before = Self { bytes: &self.bytes[..length], ..self };
        (before, Self { start: before.after(), bytes: &self.bytes[length..] })
    }
}

/// The size of an output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub bytes: u64,
    pub lines: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}
