//! The one connection that writes. Writes gather in a transaction until [`Writer::commit`].

use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, params};

use super::output::Chunks;
use super::{Error, Result, Store, record};
use crate::model::{Extent, Place, Record, RunId, Source, encode_span};

/// A large output is committed in parts of this size, which bounds the write-ahead log.
const PART_BYTES: usize = 2 << 20;
/// What cannot be written is tried again, so there is little to gain by holding up those who wait for it.
const BUSY_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Writer {
    pub(super) connection: Connection,
    pub(super) store: Arc<Store>,
    pub(super) compressor: zstd::bulk::Compressor<'static>,
    pub(super) chunks: Chunks,
}

impl Writer {
    pub(super) fn new(connection: Connection, store: Arc<Store>) -> Result<Self> {
        connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(Self { connection, store, compressor: zstd::bulk::Compressor::new(1)?, chunks: Chunks::new()? })
    }

    pub(super) fn begin(&self) -> Result<()> {
        if self.connection.is_autocommit() {
            self.connection.execute_batch("BEGIN IMMEDIATE")?;
        }
        Ok(())
    }

    pub fn commit(&self) -> Result<()> {
        if !self.connection.is_autocommit() {
            self.connection.execute_batch("COMMIT")?;
        }
        Ok(())
    }

    /// Does the work and commits it. After an error, what was not yet committed is undone.
    pub fn batch<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        work(self).and_then(|value| self.commit().map(|()| value)).map_err(|error| {
            let _ = self.connection.execute_batch("ROLLBACK");
            self.store.diagnose(error)
        })
    }

    /// The same, but on a full disk it draws on the reserve. For work that needs little room, or frees some.
    pub fn batch_with_reserve<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let mut is_first = true;
        loop {
            match self.batch(&mut work) {
                Err(Error::DiskFull(_)) if std::mem::take(&mut is_first) || self.store.reserve.spend() => {}
                result => return result,
            }
            // After a checkpoint the log starts again, in the room that it has.
            let _ = self.connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
        }
    }

    /// Stores a run, and is safe to repeat. The row comes last, so that a run is never seen with part of its output.
    pub fn add_run(&mut self, record: &Record, output: &dyn Source) -> Result<()> {
        self.begin()?;
        let known = "SELECT 1 FROM runs WHERE id = ?1 UNION ALL SELECT 1 FROM removed WHERE id = ?1";
        if self.connection.prepare_cached(known)?.exists([record.id.0])? {
            return Ok(());
        }
        self.connection.prepare_cached("DELETE FROM chunks WHERE run = ?")?.execute([record.id.0])?;
        let (offsets, extent) = self.add_chunks(record.id, output)?;
        record::insert(&self.connection, record, extent)?;
        self.add_signatures(record.id, &offsets)
    }

    /// Returns their offsets, and the size of the output.
    fn add_chunks(&mut self, run: RunId, output: &dyn Source) -> Result<(Vec<u64>, Extent)> {
        let (mut place, mut buffer, mut stored) = (Place::START, Vec::new(), 0);
        let (mut offsets, mut extent) = (Vec::new(), Extent::default());
        while let Some(chunk) = output.next_chunk(&mut place, &mut buffer)? {
            let (Place { offset, line }, data) = (chunk.start, self.compressor.compress(chunk.bytes)?);
            let spans = output.stderr_spans(offset..chunk.end())?;
            let spans: Vec<u8> = spans.iter().flat_map(|span| encode_span(offset, span)).collect();
            let insert =
                "INSERT INTO chunks (run, offset, first_line, data, stderr) VALUES (?, ?, ?, ?, nullif(?, x''))";
            self.connection.prepare_cached(insert)?.execute(params![run.0, offset as i64, line as i64, data, spans])?;
            offsets.push(offset);
            extent = chunk.extent();
            let before = stored;
            stored += data.len() + spans.len();
            if stored / PART_BYTES > before / PART_BYTES {
                self.commit()?;
                self.begin()?;
            }
        }
        Ok((offsets, extent))
    }

    /// Empties the write-ahead log. Returns false, without waiting, if some reader still needs it.
    pub fn shrink_log(&mut self) -> Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let busy = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        self.connection.release_memory()?;
        Ok(!busy?)
    }
}
