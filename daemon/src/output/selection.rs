//! Which part of an output is wanted, how much of it fits, and where to go on.

use std::fmt;

use crate::model::Position;

#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub from: Position,
    /// Inclusive.
    pub last_line: u64,
}

impl Selection {
    pub const ALL: Self = Self::starting_at(Position::Offset(0));

    pub const fn starting_at(from: Position) -> Self {
        Self { from, last_line: u64::MAX }
    }

    pub const fn lines(first: u64, last_line: u64) -> Self {
        Self { from: Position::Line(first), last_line }
    }
}

/// The most text that a caller can take.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub lines: usize,
    pub bytes: usize,
}

impl Room {
    pub const fn bytes(bytes: usize) -> Self {
        Self { lines: usize::MAX, bytes }
    }
}

/// Where a read that stopped early can go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resume {
    pub line: u64,
    /// The byte, if it stopped inside that line.
    pub offset: Option<u64>,
}

/// As the argument of `get_command_output` that goes on from there.
impl fmt::Display for Resume {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.offset {
            Some(offset) => write!(formatter, "offset {offset}"),
            None => write!(formatter, "startLine {}", self.line),
        }
    }
}

/// The line that a caller means, counting back from the last of `total` if it is negative. 0 lies before the first.
pub fn line_number(argument: &str, given: i64, total: u64) -> Result<u64, String> {
    match given {
        0 => Err(format!("{argument} cannot be 0: lines count from 1, or back from -1.")),
        ..0 => Ok((total + 1).saturating_sub(given.unsigned_abs())),
        _ => Ok(given.unsigned_abs()),
    }
}
