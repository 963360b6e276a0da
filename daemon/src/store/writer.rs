//! Adds runs and what agents were sent about them. Writes gather in a transaction until [`Writer::commit`].

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, params};

use super::{Result, open};
use crate::model::{Place, Record, RunId, Savings, Source, Status, Trace, encode_span};

/// A large output is committed in parts of this size, which bounds the write-ahead log.
const PART_BYTES: usize = 2 << 20;
const ROW_BYTES: usize = 200;
/// The trigram index takes about this many bytes for each byte of text.
const INDEX_FACTOR: usize = 3;

pub struct Writer {
    pub(super) connection: Connection,
    path: PathBuf,
    compressor: zstd::bulk::Compressor<'static>,
}

impl Writer {
    pub(super) fn new(connection: Connection, path: &Path) -> Result<Self> {
        Ok(Self { connection, path: path.to_owned(), compressor: zstd::bulk::Compressor::new(1)? })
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
        work(self).and_then(|value| self.commit().map(|()| value)).inspect_err(|error| {
            let _ = self.connection.execute_batch("ROLLBACK");
            open::note_damage(&self.path, error);
        })
    }

    /// Stores a run, and is safe to repeat after a crash. The row comes last, so that a run is never seen with part of
    /// its output.
    pub fn add_run(&mut self, record: &Record, searchable: &str, output: &dyn Source) -> Result<()> {
        if self.add_unindexed(record, searchable, output)? { self.index(record, searchable) } else { Ok(()) }
    }

    /// The first half of [`Self::add_run`], after which the run can be read. Returns whether it is new.
    pub fn add_unindexed(&mut self, record: &Record, searchable: &str, output: &dyn Source) -> Result<bool> {
        self.begin()?;
        let known = "SELECT 1 FROM runs WHERE id = ?1 UNION ALL SELECT 1 FROM removed WHERE id = ?1";
        if self.connection.prepare_cached(known)?.exists([record.id.0])? {
            return Ok(false);
        }
        self.connection.prepare_cached("DELETE FROM chunks WHERE run = ?")?.execute([record.id.0])?;
        let conditions = serde_json::to_string(&record.conditions).ok().filter(|_| record.status != Status::Completed);
        let row_bytes = ROW_BYTES + record.command.len() + conditions.as_ref().map_or(0, String::len);
        let weight = row_bytes + self.add_chunks(record.id, output)? + searchable.len() * INDEX_FACTOR;
        let insert = "INSERT INTO runs (id, status, exit_code, started_at, ended_at, bytes, lines, weight, directory,
                      shell, session, reason, stages, command, signal, disk_was_full, conditions, marks,
                      on_terminal, trace)
                      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.connection.prepare_cached(insert)?.execute(params![
            record.id.0,
            record.status.name(),
            record.exit_code,
            record.started_at.timestamp_millis(),
            record.ended_at.map(|time| time.timestamp_millis()),
            record.extent.bytes as i64,
            record.extent.lines as i64,
            weight as i64,
            record.directory.to_string_lossy(),
            record.shell,
            record.session,
            record.reason,
            serde_json::json!(record.stages).to_string(),
            record.command,
            record.signal,
            record.disk_was_full,
            conditions,
            record.marks,
            record.on_terminal,
            (record.trace != Trace::default()).then(|| serde_json::json!(record.trace).to_string()),
        ])?;
        Ok(true)
    }

    /// The second and slower half. A run that has gone meanwhile is skipped.
    pub fn index(&mut self, record: &Record, searchable: &str) -> Result<()> {
        self.begin()?;
        // The reply holds the diagnostics from the middle of a long output.
        let reply = "SELECT text FROM replies WHERE run = ?";
        let reply = self.connection.prepare_cached(reply)?.query_row([record.id.0], |row| row.get(0)).optional()?;
        let reply: String = reply.filter(|_| record.extent.bytes > searchable.len() as u64).unwrap_or_default();
        let index = "INSERT INTO search (rowid, text) SELECT id, ?2 FROM runs WHERE id = ?1";
        self.connection.prepare_cached(index)?.execute(params![record.id.0, format!("{searchable}\n{reply}")])?;
        Ok(())
    }

    /// Returns how many bytes they take.
    fn add_chunks(&mut self, run: RunId, output: &dyn Source) -> Result<usize> {
        let (mut place, mut buffer, mut stored) = (Place::START, Vec::new(), 0);
        while let Some(chunk) = output.next_chunk(&mut place, &mut buffer)? {
            let (Place { offset, line }, data) = (chunk.start, self.compressor.compress(chunk.bytes)?);
            let spans = output.stderr_spans(offset..chunk.end())?;
            let spans: Vec<u8> = spans.iter().flat_map(|span| encode_span(offset, span)).collect();
            let insert =
                "INSERT INTO chunks (run, offset, first_line, data, stderr) VALUES (?, ?, ?, ?, nullif(?, x''))";
            self.connection.prepare_cached(insert)?.execute(params![run.0, offset as i64, line as i64, data, spans])?;
            let before = stored;
            stored += data.len() + spans.len();
            if stored / PART_BYTES > before / PART_BYTES {
                self.commit()?;
                self.begin()?;
            }
        }
        Ok(stored)
    }

    /// Adds to a run's savings. Only the first `reply` is kept.
    pub fn add_delivery(&mut self, run: RunId, savings: Savings, reply: Option<&str>) -> Result<()> {
        self.begin()?;
        if self.connection.prepare_cached("SELECT 1 FROM removed WHERE id = ?")?.exists([run.0])? {
            return Ok(());
        }
        let add = "INSERT INTO savings VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
                   SET raw_bytes = raw_bytes + ?2, shown_bytes = shown_bytes + ?3, fetched_bytes = fetched_bytes + ?4";
        let Savings { raw_bytes, shown_bytes, fetched_bytes } = savings;
        let values = [run.0, raw_bytes as i64, shown_bytes as i64, fetched_bytes as i64];
        self.connection.prepare_cached(add)?.execute(values)?;
        if let Some(text) = reply {
            let keep = "INSERT OR IGNORE INTO replies VALUES (?, ?)";
            self.connection.prepare_cached(keep)?.execute(params![run.0, text])?;
        }
        Ok(())
    }

    /// Empties the write-ahead log. Returns false, without waiting, if some reader still needs it.
    pub fn shrink_log(&mut self) -> Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let busy = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        self.connection.busy_timeout(open::BUSY_TIMEOUT)?;
        self.connection.release_memory()?;
        Ok(!busy?)
    }
}
