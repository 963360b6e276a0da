//! Reads a spool, possibly while it is being written.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::segment::{output_file, spans_file, start_of};
use crate::model::{Chunk, Place, Position, Source, decode_spans};

/// A spool as it stood when it was opened.
#[derive(Default)]
pub struct Spool {
    folder: PathBuf,
    segments: Vec<Place>,
    end: u64,
}

impl Spool {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let mut spool = Self { folder: folder.to_owned(), ..Self::default() };
        for entry in unless_deleted(fs::read_dir(folder))?.into_iter().flatten() {
            spool.segments.extend(entry?.file_name().to_str().and_then(start_of));
        }
        spool.segments.sort();
        // The newest segment may still be empty.
        while let Some(&last) = spool.segments.last()
            && spool.end == 0
        {
            match unless_deleted(fs::metadata(output_file(folder, last)))?.map_or(0, |file| file.len()) {
                0 => drop(spool.segments.pop()),
                size => spool.end = last.offset + size,
            }
        }
        Ok(spool)
    }

    /// The offset after its last byte.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// The segment that holds this offset, and those after it.
    fn segments_from(&self, offset: u64) -> impl Iterator<Item = Place> {
        self.segments[self.segments.iter().rposition(|start| start.offset <= offset).unwrap_or(0)..].iter().copied()
    }
}

impl Source for Spool {
    fn seek(&self, position: Position) -> io::Result<Place> {
        Ok(self.segments.iter().copied().rfind(|start| start.leads_to(position)).unwrap_or(Place::START))
    }

    fn read(&self, from: Place, buffer: &mut Vec<u8>) -> io::Result<Option<Place>> {
        for segment in self.segments_from(from.offset).take_while(|_| from.offset < self.end) {
            let Some(mut file) = unless_deleted(File::open(output_file(&self.folder, segment)))? else { continue };
            let (start, before) = (from.max(segment), buffer.len());
            file.seek(SeekFrom::Start(start.offset - segment.offset))?;
            buffer.resize(before + (self.end - start.offset).min(Chunk::MAX_BYTES as u64) as usize, 0);
            let length = file.read(&mut buffer[before..]).inspect_err(|_| buffer.truncate(before))?;
            buffer.truncate(before + length);
            if length > 0 {
                return Ok(Some(start));
            }
        }
        Ok(None)
    }

    fn stderr_spans(&self, within: Range<u64>) -> io::Result<Vec<Range<u64>>> {
        let mut spans = Vec::new();
        for segment in self.segments_from(within.start).take_while(|segment| segment.offset < within.end) {
            let table = unless_deleted(fs::read(spans_file(&self.folder, segment)))?.unwrap_or_default();
            spans.extend(decode_spans(segment.offset, &table, &within));
        }
        Ok(spans)
    }
}

/// A missing file is no error. A segment that the keeper has dropped reads as a gap, and a folder that someone has
/// deleted as no output, since the run's status is still worth having.
fn unless_deleted<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    result.map(Some).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(None) } else { Err(error) })
}
