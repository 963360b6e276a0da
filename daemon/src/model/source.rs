//! The stored bytes of an output, wherever they are: in a spool, in the store or in memory.

use std::io;
use std::ops::Range;

use super::output::{Chunk, Place, Position};

/// An output as it stood at one moment, so that reading it comes to an end. Every call blocks.
pub trait Source: Send + Sync {
    /// A place from which reading misses nothing of `position`.
    fn seek(&self, position: Position) -> io::Result<Place>;

    /// Appends the first bytes that are stored at or after `from`, [`Chunk::MAX_BYTES`] at most, and returns where they
    /// start. `from` must be a place that `seek` gave, or the end of an earlier read.
    fn read(&self, from: Place, buffer: &mut Vec<u8>) -> io::Result<Option<Place>>;

    /// Which of these bytes came from stderr, in order. None did, unless the run told its streams apart.
    fn stderr_spans(&self, _within: Range<u64>) -> io::Result<Vec<Range<u64>>> {
        Ok(Vec::new())
    }

    /// Reads the chunk at or after `place` into `buffer`, and moves `place` past it.
    fn next_chunk<'a>(&self, place: &mut Place, buffer: &'a mut Vec<u8>) -> io::Result<Option<Chunk<'a>>> {
        buffer.clear();
        Ok(self.read(*place, buffer)?.map(|start| Chunk { start, bytes: buffer }).inspect(|it| *place = it.after()))
    }
}

impl Source for Chunk<'_> {
    fn seek(&self, _: Position) -> io::Result<Place> {
        Ok(Place::START)
    }

    fn read(&self, from: Place, buffer: &mut Vec<u8>) -> io::Result<Option<Place>> {
        let start = from.max(self.start);
        let rest = self.bytes.get((start.offset - self.start.offset) as usize..).unwrap_or_default();
        buffer.extend_from_slice(&rest[..rest.len().min(Self::MAX_BYTES)]);
        Ok((!rest.is_empty()).then_some(start))
    }
}

/// A span as spools and the store write it: its start after `base` and its length, as little-endian u32.
pub fn encode_span(base: u64, span: &Range<u64>) -> [u8; 8] {
    ((span.start - base) | (span.end - span.start) << 32).to_le_bytes()
}

/// The parts of a table of such spans that lie `within` a range.
pub fn decode_spans(base: u64, table: &[u8], within: &Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let spans = table.as_chunks().0.iter().map(|&pair| u64::from_le_bytes(pair)).map(move |pair| {
        let start = base + (pair & u64::from(u32::MAX));
        start.max(within.start)..(start + (pair >> 32)).min(within.end)
    });
    spans.filter(|span| !span.is_empty())
}
