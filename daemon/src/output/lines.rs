//! Numbered lines of text, each matched against a pattern. Every search is made of these, so all have the same
//! deadline, and treat an enormous line alike.

use std::{fmt, io};

use super::{Cursor, Deadline, Item, Pattern, Resume};
use crate::model::{Chunk, Place};
use crate::text::{RETURN_MARK, Returns};

/// This much is read however little time there is, so that a short output always gets a whole answer.
const ALWAYS_READ: u64 = 4 << 20;
const CHECK_DEADLINE_EVERY: u64 = 256 << 10;
/// How much of a piece of an enormous line is searched again with the next, for a match that spans the two.
const OVERLAP: usize = 4096;
/// The most of a long line that is kept ahead of its match.
const BEFORE_MATCH: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub number: u64,
    /// As a terminal would show it, without the line feed. Of a long line, its start or the part around its match.
    pub text: String,
    pub is_match: bool,
    /// The byte of the output from which `text` can be read.
    pub offset: u64,
    /// `text` is the start of the line.
    pub has_start: bool,
    /// The length of the whole line.
    pub bytes: u64,
    /// The byte of the output that follows it.
    pub end: u64,
}

impl Line {
    pub fn is_clipped(&self) -> bool {
        (self.text.len() as u64) < self.bytes
    }
}

/// The text, and where to read on if it is only a part of the line.
impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { text, offset, has_start, .. } = self;
        if !self.is_clipped() {
            return formatter.write_str(text);
        }
        write!(formatter, "{}{text}… [line cut; read it from offset {offset}]", if *has_start { "" } else { "…" })
    }
}

/// How bytes become a [`Line`].
struct Reading {
    /// The most bytes of a line's text.
    width: usize,
    pattern: Option<Pattern>,
    returns: Returns,
}

pub struct Lines {
    pub(super) cursor: Cursor,
    reading: Reading,
    /// Pass over the lines that do not match.
    pub only_matches: bool,
    deadline: Deadline,
    check_deadline_at: Option<u64>,
    /// The end of the last block that was tested as a whole.
    skimmed_to: u64,
    /// An enormous line so far, with the end of its last piece.
    open: Option<(Line, Vec<u8>)>,
    /// Where the deadline ended the reading, if it did.
    pub stopped_at: Option<Resume>,
}

impl Lines {
    pub fn new(cursor: Cursor, width: usize, pattern: Option<Pattern>, deadline: Deadline) -> Self {
        let (only_matches, check_deadline_at, skimmed_to, open, stopped_at) = Default::default();
        let reading = Reading { width, pattern, returns: cursor.returns };
        Self { cursor, reading, only_matches, deadline, check_deadline_at, skimmed_to, open, stopped_at }
    }

    pub fn read(&mut self) -> io::Result<Option<Item<Line>>> {
        while self.stopped_at.is_none() {
            let (mut is_skipped, returns) = (false, self.cursor.returns);
            let skips = |block: Chunk| {
                if self.only_matches
                    && self.open.is_none()
                    && block.start.offset >= self.skimmed_to
                    && block.ends_line()
                {
                    self.skimmed_to = block.end();
                    is_skipped =
                        self.reading.pattern.as_ref().is_none_or(|it| !it.may_match_in(&returns.plain(block.bytes)));
                }
                is_skipped
            };
            let piece = match self.cursor.read_or_skim(skips)? {
                None => break,
                Some(Item::Gap(gap)) => return Ok(Some(Item::Gap(gap))),
                Some(Item::Text(piece)) => piece,
            };
            // A line that has matched is read to its end, however late it is.
            let (Place { offset, line }, open) = (piece.start, self.open.as_ref());
            if offset >= *self.check_deadline_at.get_or_insert(offset + ALWAYS_READ)
                && open.is_none_or(|it| !it.0.is_match)
            {
                self.check_deadline_at = Some(offset + CHECK_DEADLINE_EVERY);
                let offset = open.map(|(_, overlap)| offset - overlap.len() as u64);
                self.stopped_at = self.deadline.has_passed().then_some(Resume { line, offset });
            }
            if is_skipped || self.stopped_at.is_some() {
                continue;
            }
            let line = self.reading.extend(self.open.take(), piece);
            let overlap =
                (!piece.ends_line()).then(|| piece.bytes[piece.bytes.len().saturating_sub(OVERLAP)..].to_vec());
            match overlap.filter(|_| !self.cursor.unread().bytes.is_empty()) {
                Some(overlap) => self.open = Some((line, overlap)),
                None if line.is_match || !self.only_matches => return Ok(Some(Item::Text(line))),
                None => {}
            }
        }
        Ok(None)
    }

    /// After the last read: the line that the cursor holds back, as far as it has come.
    pub(super) fn unfinished(&self) -> Option<Line> {
        let piece = Some(self.cursor.unread()).filter(|piece| !piece.bytes.is_empty() && self.stopped_at.is_none())?;
        Some(self.reading.extend(self.open.clone(), piece))
    }
}

impl Reading {
    /// The line as it stands with this piece. An enormous one is shown by its first piece that matches, or else its first.
    fn extend(&self, open: Option<(Line, Vec<u8>)>, piece: Chunk) -> Line {
        let Some((line, overlap)) = open else {
            return self.clip(piece.start.line, piece.start.offset, piece.bytes, 0);
        };
        let (bytes, offset) = (line.bytes + piece.bytes.len() as u64, piece.start.offset - overlap.len() as u64);
        // Matching starts past the first byte, so that `^` does not take it for the start of the line.
        let later = (!line.is_match && self.pattern.is_some())
            .then(|| self.clip(line.number, offset, &[&overlap, piece.bytes].concat(), 1));
        Line { bytes, end: piece.end(), ..later.filter(|later| later.is_match).unwrap_or(line) }
    }

    /// Matches `raw` from the byte at `skip`, and keeps at most `width` bytes of its text.
    fn clip(&self, number: u64, offset: u64, raw: &[u8], skip: usize) -> Line {
        let (whole, pattern, width) = (self.returns.plain(raw), self.pattern.as_ref(), self.width);
        let whole = whole.trim_end_matches('\n');
        let found = pattern.and_then(|pattern| pattern.regex.find_at(whole, whole.ceil_char_boundary(skip)));
        let far = found.filter(|found| found.end() > width);
        let start =
            far.map_or(0, |found| whole.floor_char_boundary(found.start().saturating_sub(BEFORE_MATCH.min(width / 4))));
        // Taking escapes out only moves text forward. An invalid byte or a carriage return, though, takes three.
        let widened = whole[..start].matches(char::REPLACEMENT_CHARACTER).chain(whole[..start].matches(RETURN_MARK));
        let raw_start = start - 2 * widened.count();
        Line {
            number,
            text: whole[start..whole.floor_char_boundary(start + width)].to_owned(),
            is_match: found.is_some(),
            offset: offset + raw_start as u64,
            has_start: start + skip == 0,
            bytes: whole.len() as u64,
            end: offset + raw.len() as u64,
        }
    }
}
