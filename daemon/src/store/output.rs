//! Reads a finished run's output.

use std::io;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension};

use super::{Result, Store, count};
use crate::model::{Chunk, Place, Position, RunId, Source, decode_spans};

const EXISTS: &str = "SELECT 1 FROM runs WHERE id = ?";
const EXPIRED: &str = "it expired or was deleted while it was being read";

/// No transaction stays open between its calls, so a slow reader never holds up a checkpoint.
pub struct StoredOutput {
    pub store: Arc<Store>,
    pub run: RunId,
}

impl StoredOutput {
    fn query<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> io::Result<T> {
        self.store.read(|connection| Ok(work(connection)?)).map_err(io::Error::other)
    }
}

fn place(row: &rusqlite::Row) -> rusqlite::Result<Place> {
    Ok(Place { offset: count(row, 0)?, line: count(row, 1)? })
}

impl Source for StoredOutput {
    fn seek(&self, position: Position) -> io::Result<Place> {
        let (condition, bound) = match position {
            Position::Line(line) => ("first_line <", line),
            Position::Offset(offset) => ("offset <=", offset),
        };
        let sql = format!("SELECT offset, first_line FROM chunks WHERE run = ? AND {condition} ? ORDER BY offset DESC");
        let values = [self.run.0, bound.try_into().unwrap_or(i64::MAX)];
        let found = self.query(|connection| connection.prepare_cached(&sql)?.query_row(values, place).optional())?;
        Ok(found.unwrap_or(Place::START))
    }

    fn read(&self, from: Place, buffer: &mut Vec<u8>) -> io::Result<Option<Place>> {
        let sql = "SELECT offset, first_line, data FROM chunks WHERE run = ? AND offset >= ? ORDER BY offset LIMIT 1";
        let (values, columns) =
            ([self.run.0, from.offset as i64], |row: &rusqlite::Row| Ok((place(row)?, row.get(2)?)));
        let found = self.query(|connection| connection.prepare_cached(sql)?.query_row(values, columns).optional())?;
        // Removing a run takes all its chunks at once, which must not pass for the end of the output.
        let exists = |connection: &Connection| connection.prepare_cached(EXISTS)?.exists([self.run.0]);
        if found.is_none() && !self.query(exists)? {
            self.store.troubles.note(self.run, EXPIRED);
            return Err(io::Error::new(io::ErrorKind::NotFound, EXPIRED));
        }
        found
            .map(|(start, data): (_, Vec<u8>)| zstd::stream::copy_decode(&data[..], buffer).map(|()| start))
            .transpose()
    }

    fn stderr_spans(&self, within: Range<u64>) -> io::Result<Vec<Range<u64>>> {
        let sql = "SELECT offset, stderr FROM chunks WHERE run = ? AND offset > ? AND offset < ? AND stderr IS NOT NULL
                   ORDER BY offset";
        self.query(|connection| {
            let (mut statement, mut spans) = (connection.prepare_cached(sql)?, Vec::new());
            let mut rows =
                statement.query([self.run.0, within.start as i64 - Chunk::MAX_BYTES as i64, within.end as i64])?;
            while let Some(row) = rows.next()? {
                spans.extend(decode_spans(count(row, 0)?, row.get_ref(1)?.as_blob()?, &within));
            }
            Ok(spans)
        })
    }
}

/// Decodes chunks one after another, with one decoder and one buffer, since a search may read very many small ones.
pub(super) struct Chunks {
    decompressor: zstd::bulk::Decompressor<'static>,
    buffer: Vec<u8>,
}

impl Chunks {
    pub fn new() -> Result<Self> {
        Ok(Self { decompressor: zstd::bulk::Decompressor::new()?, buffer: Vec::with_capacity(Chunk::MAX_BYTES) })
    }

    /// Shows `look` the chunks that start at these offsets, in order, until it gives something.
    pub fn find<T>(
        &mut self,
        connection: &Connection,
        run: RunId,
        offsets: RangeInclusive<u64>,
        mut look: impl FnMut(Chunk) -> Option<T>,
    ) -> Result<Option<T>> {
        let sql =
            "SELECT offset, first_line, data FROM chunks WHERE run = ? AND offset BETWEEN ? AND ? ORDER BY offset";
        let mut statement = connection.prepare_cached(sql)?;
        let mut rows = statement.query([run.0, *offsets.start() as i64, *offsets.end() as i64])?;
        while let Some(row) = rows.next()? {
            let data = row.get_ref(2)?.as_blob().map_err(rusqlite::Error::from)?;
            self.decompressor.decompress_to_buffer(data, &mut self.buffer)?;
            if let Some(found) = look(Chunk { start: place(row)?, bytes: &self.buffer }) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
