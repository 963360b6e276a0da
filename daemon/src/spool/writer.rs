//! Writes a spool within its size cap.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Segment, Stream};
use crate::model::Chunk;
use crate::sys;

/// Bounds how much a reader scans to find a line.
const MAX_SEGMENT: u64 = 8 << 20;
/// How much of the end is held in memory while the disk refuses it.
const MAX_UNSAVED: usize = 8 << 10;

pub struct SpoolWriter {
    folder: PathBuf,
    cap: u64,
    segment: Segment,
    /// `None` after a failed write, until a new segment can be started.
    file: Option<File>,
    spans: Option<File>,
    offset: u64,
    line: u64,
    /// The finished segments of the second half, with their sizes.
    tail: VecDeque<(Segment, u64)>,
    dropped: u64,
    unsaved: Vec<u8>,
}

impl SpoolWriter {
    pub fn create(folder: &Path) -> io::Result<Self> {
        let segment = Segment { offset: 0, first_line: 1 };
        Ok(Self {
            folder: folder.to_owned(),
            cap: u64::MAX,
            segment,
            file: Some(sys::private_file().open(segment.output(folder))?),
            spans: None,
            offset: 0,
            line: 1,
            tail: VecDeque::new(),
            dropped: 0,
            unsaved: Vec::new(),
        })
    }

    pub fn set_cap(&mut self, cap: u64) {
        self.cap = cap;
    }

    /// The end of the output, if the disk would not take it.
    pub fn unsaved(&self) -> Chunk<'_> {
        let lines = memchr::memchr_iter(b'\n', &self.unsaved).count() as u64;
        Chunk { offset: self.offset - self.unsaved.len() as u64, first_line: self.line - lines, bytes: &self.unsaved }
    }

    /// Never fails: on a full disk the command goes on, and what could not be written becomes a gap.
    pub fn write(&mut self, stream: Stream, mut bytes: &[u8]) {
        let size = (self.cap / 16).clamp(64, MAX_SEGMENT);
        while !bytes.is_empty() {
            // A full segment runs on to the end of its line, unless that line is enormous.
            let used = self.offset - self.segment.offset;
            let allowed = &bytes[..bytes.len().min((size + size / 2).saturating_sub(used) as usize)];
            let room = allowed.len().min(size.saturating_sub(used) as usize);
            let line_end = memchr::memchr(b'\n', &allowed[room..]).map(|at| room + at + 1);
            let (piece, rest) = bytes.split_at(line_end.unwrap_or(allowed.len()));
            self.append(stream, piece);
            if line_end.is_some() || !rest.is_empty() {
                self.start_segment();
            }
            bytes = rest;
            self.keep_within_cap();
        }
    }

    fn append(&mut self, stream: Stream, piece: &[u8]) {
        if self.file.is_none() {
            self.start_segment();
        }
        if stream == Stream::Stderr {
            // Without its span the text is still there, and passes for stdout.
            let _ = self.note_stderr(piece.len());
        }
        if self.file.as_mut().is_some_and(|file| file.write_all(piece).is_ok()) {
            self.unsaved.clear();
        } else {
            self.file = None;
            self.unsaved.extend_from_slice(piece);
            self.unsaved.drain(..self.unsaved.len().saturating_sub(MAX_UNSAVED));
        }
        let chunk = Chunk { offset: self.offset, first_line: self.line, bytes: piece };
        (self.offset, self.line) = (chunk.end(), chunk.next_line());
    }

    fn note_stderr(&mut self, length: usize) -> io::Result<()> {
        let file = match &mut self.spans {
            Some(file) => file,
            None => self.spans.insert(sys::private_file().open(self.segment.stderr_spans(&self.folder))?),
        };
        let start = (self.offset - self.segment.offset) as u32;
        file.write_all([start.to_le_bytes(), (length as u32).to_le_bytes()].as_flattened())
    }

    fn start_segment(&mut self) {
        let path = self.segment.output(&self.folder);
        match fs::metadata(&path).map_or(0, |file| file.len()) {
            0 => self.remove(self.segment),
            size if self.segment.offset >= self.cap / 2 => self.tail.push_back((self.segment, size)),
            _ => {}
        }
        self.segment = Segment { offset: self.offset, first_line: self.line };
        self.file = sys::private_file().open(self.segment.output(&self.folder)).ok();
        self.spans = None;
    }

    fn keep_within_cap(&mut self) {
        while self.offset - self.dropped > self.cap
            && self.tail.len() > 1
            && let Some((oldest, size)) = self.tail.pop_front()
        {
            self.remove(oldest);
            self.dropped += size;
        }
    }

    fn remove(&self, segment: Segment) {
        let _ = fs::remove_file(segment.output(&self.folder));
        let _ = fs::remove_file(segment.stderr_spans(&self.folder));
    }
}
