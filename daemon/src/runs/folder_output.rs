//! The output of a run that still has its folder.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::run::{Phase, Run};
use crate::keeper::{Conclusion, Unsaved};
use crate::model::{Chunk, Loss, Place, Position, Record, Source};
use crate::spool::Spool;

/// One for each chunk of the last 16 MiB.
const MOST_LANDMARKS: usize = 64;

/// The spool, followed by whatever the keeper sent along with the run's end.
pub(super) struct FolderOutput {
    /// Also keeps the folder from being removed.
    run: Arc<Run>,
    phase: Phase,
    spool: Spool,
}

impl FolderOutput {
    pub fn of(run: &Arc<Run>) -> io::Result<Self> {
        // The phase first: once it says that the run has finished, the spool is complete.
        let mut output = Self { run: Arc::clone(run), phase: run.phase(), spool: Spool::default() };
        if output.short().is_none() || run.header.conditions.has_split_streams {
            output.spool = Spool::open(&run.folder.0)?;
        }
        Ok(output)
    }

    /// The output with the record that goes with exactly it. Lines are counted on from where the last count ended, so
    /// that asking again and again reads only what is new.
    pub fn with_record(run: &Arc<Run>) -> io::Result<(Record, Arc<dyn Source>)> {
        // Locked first, so that no count can get ahead of this output.
        let (counted_to, extent) = &mut *run.measured.lock();
        let (output, mut buffer) = (Self::of(run)?, Vec::new());
        *counted_to = output.seek(Position::Offset(u64::MAX))?.max(*counted_to);
        while let Some(chunk) = output.next_chunk(counted_to, &mut buffer)? {
            *extent = chunk.extent();
            output.add_landmark(chunk.start);
        }
        let mut record = Record { extent: *extent, ..run.record_in(&output.phase) };
        // Read after the spool was opened, so that the count covers all of this output.
        if output.short().is_none() {
            record.marks = record.marks.max(run.folder.marks());
            if record.loss.is_none() && output.is_short_of_bytes(extent.bytes) {
                record.loss = Some(Loss::Gone);
                run.phase.send_modify(|phase| phase.loss = record.loss);
            }
        }
        Ok((record, Arc::new(output)))
    }

    /// Whether the spool has less than the keeper wrote to it, or nothing left of the bytes that were `counted`.
    fn is_short_of_bytes(&self, counted: u64) -> bool {
        match self.conclusion().filter(|_| self.phase.is_finished) {
            Some(conclusion) => self.spool.end() < conclusion.exit.bytes,
            None => self.spool.end() == 0 && counted > 0,
        }
    }

    fn add_landmark(&self, place: Place) {
        let mut landmarks = self.run.landmarks.lock();
        if place.offset >= landmarks.back().map_or(0, |last| last.offset) + Chunk::MAX_BYTES as u64 {
            landmarks.push_back(place);
        }
        if landmarks.len() > MOST_LANDMARKS {
            landmarks.pop_front();
        }
    }

    fn conclusion(&self) -> Option<&Conclusion> {
        self.phase.conclusion.as_deref()
    }

    fn short(&self) -> Option<Chunk<'_>> {
        Some(Chunk::whole(self.conclusion()?.short_output.as_ref()?.as_bytes()))
    }
}

impl Source for FolderOutput {
    fn seek(&self, position: Position) -> io::Result<Place> {
        let landmark = self.run.landmarks.lock().iter().copied().rfind(|place| place.leads_to(position));
        Ok(self.spool.seek(position)?.max(landmark.unwrap_or(Place::START)))
    }

    fn read(&self, from: Place, buffer: &mut Vec<u8>) -> io::Result<Option<Place>> {
        let sent = self.short().or_else(|| self.conclusion()?.unsaved.as_ref().map(Unsaved::chunk));
        match (self.spool.read(from, buffer)?, sent) {
            (None, Some(sent)) => sent.read(from, buffer),
            (found, _) => Ok(found),
        }
    }

    fn stderr_spans(&self, within: Range<u64>) -> io::Result<Vec<Range<u64>>> {
        self.spool.stderr_spans(within)
    }
}
