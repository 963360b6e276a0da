//! Reads a finished run's output.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension};

use super::{Result, Store, count};
use crate::model::{Chunk, Place, Position, RunId, Source, decode_spans};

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

impl Store {
    /// What the agent that started the run was shown.
    pub fn reply(&self, run: RunId) -> Result<Option<String>> {
        self.read(|connection| {
            let mut statement = connection.prepare_cached("SELECT text FROM replies WHERE run = ?")?;
            Ok(statement.query_row([run.0], |row| row.get(0)).optional()?)
        })
    }
}
