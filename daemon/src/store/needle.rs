//! What a search looks for and what it looks in: literal text in any case, in output as a person would see it.

use std::io;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use super::signature::Grams;
use crate::model::{Chunk, Place, Record, Source};
use crate::text::{self, Returns};

/// The most bytes that can be searched for.
pub const LONGEST_SEARCH: usize = 1000;
/// How much of a chunk is searched again with the next, for a match that spans the two: so much, and then back to the
/// start of a line if there is one within reach.
const OVERLAP: usize = 4 * LONGEST_SEARCH;
const LONGEST_OVERLAP: usize = 4 * OVERLAP;
/// How many characters of a matching line are kept, and how many of those before the match.
const LINE_CHARS: usize = 160;
const BEFORE_MATCH: usize = 60;
/// So many bytes are tested for ASCII at once.
const BLOCK: usize = 32;

/// The first line of an output that has the text. Its JSON form is public.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub line: u64,
    /// Of a long line, the part around the match.
    pub text: String,
}

pub struct Needle {
    finder: Finder<'static>,
    pub(super) grams: Grams,
}

impl Needle {
    pub fn new(text: &str) -> Self {
        let folded = fold(&text.replace("\r\n", "\n"));
        Self { grams: Grams::of(folded.as_bytes()), finder: Finder::new(&folded).into_owned() }
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.finder.find(fold(text).as_bytes()).is_some()
    }

    /// Whether it is in the command, or in the reason for which that did not run.
    pub fn is_in_record(&self, record: &Record) -> bool {
        self.is_in(&record.command) || record.reason.as_ref().is_some_and(|reason| self.is_in(reason))
    }

    /// Reads the whole output, which has no signatures yet.
    pub fn find_in(&self, output: &dyn Source) -> io::Result<Option<Match>> {
        let (mut place, mut buffer, mut window) = (Place::START, Vec::new(), Window::default());
        while let Some(chunk) = output.next_chunk(&mut place, &mut buffer)? {
            if let Some(found) = self.find_in_chunk(window.move_to(chunk)) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    pub(super) fn find_in_chunk(&self, chunk: Chunk) -> Option<Match> {
        let plain = plain(chunk.bytes);
        let at = self.finder.find(fold(&plain).as_bytes())?;
        // Folding changes lengths, and a line that moves the cursor becomes several rows, so each is measured anew.
        let mut left = at;
        for (line, raw) in (chunk.start.line..).zip(chunk.bytes.split_inclusive(|byte| *byte == b'\n')) {
            for row in self::plain(raw).split_inclusive('\n') {
                match left.checked_sub(fold(row).len()) {
                    Some(rest) => left = rest,
                    None => return Some(Match { line, text: around(row, left) }),
                }
            }
        }
        None
    }
}

/// The part of a row around this byte of its folded form.
fn around(row: &str, at: usize) -> String {
    let before = fold(row)[..at].chars().count();
    let skipped = if row.chars().nth(LINE_CHARS).is_some() { before.saturating_sub(BEFORE_MATCH) } else { 0 };
    let part: String = row.chars().skip(skipped).take(2 * LINE_CHARS).collect();
    format!("{}{}", if skipped > 0 { "…" } else { "" }, text::one_line(&part, LINE_CHARS))
}

/// The reading of carriage returns that keeps the most text.
pub(super) fn plain(raw: &[u8]) -> std::borrow::Cow<'_, str> {
    Returns::Keep.plain(raw)
}

/// The text in one letter case, character for character.
pub(super) fn fold(text: &str) -> String {
    let (mut folded, mut rest) = (String::with_capacity(text.len()), text);
    while !rest.is_empty() {
        let blocks = BLOCK * rest.as_bytes().chunks_exact(BLOCK).take_while(|block| block.is_ascii()).count();
        let ascii = blocks + rest[blocks..].bytes().take_while(u8::is_ascii).count();
        folded.push_str(&rest[..ascii]);
        let mut others = rest[ascii..].chars();
        // Greek has two small sigmas for one capital.
        let lower = others.next().and_then(|other| other.to_lowercase().next());
        folded.extend(lower.map(|lower| if lower == 'ς' { 'σ' } else { lower }));
        rest = others.as_str();
    }
    folded.make_ascii_lowercase();
    folded
}

/// A chunk with the end of the one before it.
#[derive(Default)]
pub(super) struct Window {
    bytes: Vec<u8>,
    end: u64,
}

impl Window {
    pub fn move_to(&mut self, chunk: Chunk) -> Chunk<'_> {
        let length = self.bytes.len();
        let (earliest, latest) = (length.saturating_sub(LONGEST_OVERLAP), length.saturating_sub(OVERLAP));
        let from = memchr::memrchr(b'\n', &self.bytes[earliest..latest]).map_or(earliest, |at| earliest + at + 1);
        self.bytes.drain(..if self.end == chunk.start.offset { from } else { length });
        let kept = Chunk::whole(&self.bytes).after();
        self.bytes.extend_from_slice(chunk.bytes);
        self.end = chunk.end();
        let start = Place { offset: chunk.start.offset - kept.offset, line: chunk.start.line - (kept.line - 1) };
        Chunk { start, bytes: &self.bytes }
    }
}
