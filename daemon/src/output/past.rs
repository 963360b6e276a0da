//! Sets a wait's pattern against the output that its reader has already been shown.

use std::io;
use std::ops::Range;

use super::{Cursor, Deadline, Line, Lines, Pattern, Selection};
use crate::model::Position;
use crate::runs::Entry;
use crate::text::Returns;

/// More than a prompt and the longest line that a terminal takes, so that an echo is seen whole.
pub(super) const LONGEST_LINE: usize = 8 << 10;

/// A run's output with the pattern of a wait on it. Its methods block.
pub(super) struct Past {
    pub entry: Entry,
    pub pattern: Pattern,
    pub returns: Returns,
}

impl Past {
    /// The byte from which a match is new. If the last line was shown unfinished, as `Building... ` is, that is its
    /// start, unless the part that was shown matches by itself.
    pub fn resume(&self, shown: u64) -> io::Result<u64> {
        let from = shown.saturating_sub(LONGEST_LINE as u64);
        let mut cursor = self.cursor(from)?;
        while let Some(item) = cursor.read_line()? {
            let Some(line) = item.text().filter(|line| line.end() >= shown) else { continue };
            let (start, _) = line.split_at(Position::Offset(shown));
            let is_old = start.ends_line() || self.pattern.regex.is_match(&self.returns.plain(start.bytes));
            return Ok(if is_old { shown } else { start.start.offset });
        }
        Ok(shown)
    }

    /// The last line that matches and starts within these bytes.
    pub fn latest_match(&self, within: Range<u64>, deadline: Deadline) -> io::Result<Option<Line>> {
        if within.is_empty() {
            return Ok(None);
        }
        let mut lines = Lines::new(self.cursor(within.start)?, LONGEST_LINE, Some(self.pattern.clone()), deadline);
        lines.only_matches = true;
        let mut latest = None;
        while let Some(item) = lines.read()? {
            match item.text() {
                Some(line) if line.offset >= within.end => break,
                line => latest = line.or(latest),
            }
        }
        Ok(latest)
    }

    fn cursor(&self, from: u64) -> io::Result<Cursor> {
        Cursor::open(&self.entry.output()?, Selection::starting_at(Position::Offset(from)), self.returns)
    }
}
