//! Keeps the table of signatures. A run's first is made as the run is stored, and the others later, in short steps.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OptionalExtension, params};

use super::needle::{Window, fold, plain};
use super::{Result, Writer, count, signature};
use crate::model::{Chunk, RunId};

const PER_RUN: i64 = 16384;
const STEP_TIME: Duration = Duration::from_millis(30);

/// The ids that a run's signatures can have.
pub(super) fn ids_of(run: RunId) -> RangeInclusive<i64> {
    let first = run.0.saturating_mul(PER_RUN);
    first..=first.saturating_add(PER_RUN - 1)
}

pub(super) fn run_of(id: i64) -> RunId {
    RunId(id.div_euclid(PER_RUN))
}

/// The command, and the reason for which it did not run. A run's first signature stands for these too.
pub(super) fn heading(connection: &Connection, run: RunId) -> Result<Option<String>> {
    let mut statement =
        connection.prepare_cached("SELECT concat_ws(char(10), command, reason) FROM runs WHERE id = ?")?;
    Ok(statement.query_row([run.0], |row| row.get(0)).optional()?)
}

impl Writer {
    /// Enters the chunks of a run that has just been stored, by their offsets.
    pub(super) fn add_signatures(&mut self, run: RunId, offsets: &[u64]) -> Result<()> {
        let ids = ids_of(run);
        let insert = "INSERT INTO signatures VALUES (?, ?, ?, NULL)
                      ON CONFLICT DO UPDATE SET last = excluded.last, bits = x''";
        let (offsets, mut before) = (if offsets.is_empty() { &[0] } else { offsets }, 0);
        for (id, &offset) in (*ids.start()..).zip(offsets) {
            self.connection.prepare_cached(insert)?.execute([id.min(*ids.end()), before as i64, offset as i64])?;
            before = offset;
        }
        self.sign(*ids.start(), 0..=offsets[0])
    }

    /// Makes some of the signatures that are missing, the newest first. Returns whether there may be more.
    pub fn index(&mut self) -> Result<bool> {
        let sql = "SELECT id, first, last FROM signatures WHERE bits IS NULL ORDER BY id DESC LIMIT 1";
        let began = Instant::now();
        while began.elapsed() < STEP_TIME {
            let columns = |row: &rusqlite::Row| Ok((row.get(0)?, count(row, 1)?..=count(row, 2)?));
            let next = self.connection.prepare_cached(sql)?.query_row([], columns).optional()?;
            let Some((id, offsets)) = next else { return Ok(false) };
            self.begin()?;
            self.sign(id, offsets)?;
        }
        Ok(true)
    }

    fn sign(&mut self, id: i64, offsets: RangeInclusive<u64>) -> Result<()> {
        let (run, last) = (run_of(id), *offsets.end());
        let heading = if id == *ids_of(run).start() { heading(&self.connection, run)? } else { None };
        let mut text = heading.map(|heading| fold(&heading) + "\n").unwrap_or_default();
        let (mut size, mut window) = (text.len(), Window::default());
        let take = |chunk: Chunk| {
            let whole = window.move_to(chunk).bytes;
            (chunk.start.offset == last).then(|| {
                text += &fold(&plain(whole));
                size += chunk.bytes.len();
            })
        };
        // A chunk that cannot be decoded must not be tried for ever. A search will meet it, and say so.
        let bits = match self.chunks.find(&self.connection, run, offsets, take) {
            Err(super::Error::Io(_)) => Vec::new(),
            read => read.map(|_| signature::make(text.as_bytes(), size, id))?,
        };
        self.connection.prepare_cached("UPDATE signatures SET bits = ? WHERE id = ?")?.execute(params![bits, id])?;
        Ok(())
    }
}
