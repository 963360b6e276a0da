//! Reads a spool, possibly while it is being written.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use super::{Segment, Stream};
use crate::model::{Chunk, Extent, Position, Visit};

const CHUNK_SIZE: u64 = Chunk::MAX_BYTES as u64;

/// Visits the output in order, starting at or before `from`.
pub fn scan(folder: &Path, from: Position, visit: Visit) -> io::Result<()> {
    let segments = segments(folder)?;
    let first = segments.iter().rposition(|segment| from.is_reached_from(segment.offset, segment.first_line));
    for &segment in &segments[first.unwrap_or(0)..] {
        if scan_segment(folder, segment, visit)?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Visits the whole output in order, each piece with the stream that it came from.
pub fn scan_streams(folder: &Path, visit: &mut dyn FnMut(Stream, Chunk)) -> io::Result<()> {
    for segment in segments(folder)? {
        let table = fs::read(segment.stderr_spans(folder)).unwrap_or_default();
        let number = |bytes: [u8; 4]| u64::from(u32::from_le_bytes(bytes));
        let pairs = table.as_chunks::<4>().0.as_chunks::<2>().0.iter();
        let starts_and_lengths = pairs.map(|&[start, length]| (segment.offset + number(start), number(length)));
        let mut spans = starts_and_lengths.map(|(start, length)| start..start + length).peekable();
        let _ = scan_segment(folder, segment, &mut |mut chunk| {
            while !chunk.bytes.is_empty() {
                while spans.next_if(|span| span.end <= chunk.offset).is_some() {}
                let (stream, end) = match spans.peek() {
                    Some(span) if span.start <= chunk.offset => (Stream::Stderr, span.end),
                    Some(span) => (Stream::Stdout, span.start),
                    None => (Stream::Stdout, chunk.end()),
                };
                let rest = chunk.from_offset(end);
                visit(stream, Chunk { bytes: &chunk.bytes[..chunk.bytes.len() - rest.bytes.len()], ..chunk });
                chunk = rest;
            }
            ControlFlow::Continue(())
        })?;
    }
    Ok(())
}

pub fn extent(folder: &Path) -> io::Result<Extent> {
    let mut extent = Extent::default();
    // The newest segment may still be empty.
    for segment in segments(folder)?.into_iter().rev() {
        let _ = scan_segment(folder, segment, &mut |chunk| {
            extent = chunk.extent();
            ControlFlow::Continue(())
        })?;
        if extent.bytes > 0 {
            break;
        }
    }
    Ok(extent)
}

fn segments(folder: &Path) -> io::Result<Vec<Segment>> {
    let mut segments = Vec::new();
    for entry in fs::read_dir(folder)? {
        segments.extend(entry?.file_name().to_str().and_then(Segment::named));
    }
    segments.sort();
    Ok(segments)
}

fn scan_segment(folder: &Path, segment: Segment, visit: Visit) -> io::Result<ControlFlow<()>> {
    let file = match File::open(segment.output(folder)) {
        // The keeper dropped it since the listing, which the caller sees as a gap.
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(ControlFlow::Continue(())),
        file => file?,
    };
    let Segment { mut offset, mut first_line } = segment;
    let mut left = file.metadata()?.len();
    let mut buffer = vec![0; left.min(CHUNK_SIZE) as usize];
    while left > 0 {
        let bytes = &mut buffer[..left.min(CHUNK_SIZE) as usize];
        (&file).read_exact(bytes)?;
        left -= bytes.len() as u64;
        let chunk = Chunk { offset, first_line, bytes };
        if visit(chunk).is_break() {
            return Ok(ControlFlow::Break(()));
        }
        (offset, first_line) = (chunk.end(), chunk.next_line());
    }
    Ok(ControlFlow::Continue(()))
}
