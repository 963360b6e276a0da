//! Writes a spool within its size cap.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::segment::{output_file, spans_file};
use crate::model::{Chunk, Place, Stream, encode_span};
use crate::sys;

/// The largest segment, which bounds how much a reader scans to find a line.
const MAX_SEGMENT: u64 = 8 << 20;
/// How much of the end is held in memory while the disk refuses it.
const MAX_UNSAVED: usize = 8 << 10;

pub struct SpoolWriter {
    folder: PathBuf,
    cap: u64,
    /// Where the segment that is being written starts.
    segment: Place,
    /// `None` after a failed write, until a new segment can be started.
    file: Option<File>,
    spans: Option<File>,
    end: Place,
    /// The finished segments of the second half, with their sizes.
    tail: VecDeque<(Place, u64)>,
    dropped: u64,
    unsaved: Vec<u8>,
    /// A full disk may have had no room for it. One that was there and has gone was deleted.
    had_folder: bool,
    was_refused: bool,
}

impl SpoolWriter {
    pub fn create(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            cap: u64::MAX,
            segment: Place::START,
            file: sys::private_file().open(output_file(folder, Place::START)).ok(),
            spans: None,
            end: Place::START,
            tail: VecDeque::new(),
            dropped: 0,
            unsaved: Vec::new(),
            had_folder: folder.exists(),
            was_refused: false,
        }
    }

    pub fn set_cap(&mut self, cap: u64) {
        self.cap = cap;
    }

    /// The bytes written so far, gaps included.
    pub fn length(&self) -> u64 {
        self.end.offset
    }

    /// Whether the disk has refused any of it.
    pub fn was_refused(&self) -> bool {
        self.was_refused
    }

    /// The end of the output, if the disk would not take it.
    pub fn unsaved(&self) -> Chunk<'_> {
        let lines = memchr::memchr_iter(b'\n', &self.unsaved).count() as u64;
        let start = Place { offset: self.end.offset - self.unsaved.len() as u64, line: self.end.line - lines };
        Chunk { start, bytes: &self.unsaved }
    }

    /// Appends to the spool. It never fails: on a full disk the command goes on, and what could not be written becomes
    /// a gap.
    pub fn write(&mut self, stream: Stream, mut bytes: &[u8]) {
        let size = (self.cap / 16).clamp(64, MAX_SEGMENT);
        while !bytes.is_empty() {
            // A full segment runs on to the end of its line, unless that line is enormous.
            let used = self.end.offset - self.segment.offset;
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
            self.was_refused |= !self.had_folder || self.folder.exists();
            self.file = None;
            self.unsaved.extend_from_slice(piece);
            self.unsaved.drain(..self.unsaved.len().saturating_sub(MAX_UNSAVED));
        }
        self.end = Chunk { start: self.end, bytes: piece }.after();
    }

    fn note_stderr(&mut self, length: usize) -> io::Result<()> {
        let file = match &mut self.spans {
            Some(file) => file,
            None => self.spans.insert(sys::private_file().open(spans_file(&self.folder, self.segment))?),
        };
        file.write_all(&encode_span(self.segment.offset, &(self.end.offset..self.end.offset + length as u64)))
    }

    fn start_segment(&mut self) {
        let path = output_file(&self.folder, self.segment);
        match fs::metadata(&path).map_or(0, |file| file.len()) {
            0 => self.remove(self.segment),
            size if self.segment.offset >= self.cap / 2 => self.tail.push_back((self.segment, size)),
            _ => {}
        }
        self.segment = self.end;
        self.file = sys::private_file().open(output_file(&self.folder, self.segment)).ok();
        self.spans = None;
    }

    fn keep_within_cap(&mut self) {
        while self.end.offset - self.dropped > self.cap
            && self.tail.len() > 1
            && let Some((oldest, size)) = self.tail.pop_front()
        {
            self.remove(oldest);
            self.dropped += size;
        }
    }

    fn remove(&self, segment: Place) {
        let _ = fs::remove_file(output_file(&self.folder, segment));
        let _ = fs::remove_file(spans_file(&self.folder, segment));
    }
}
