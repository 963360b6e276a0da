//! Reads a finished run's output.

use rusqlite::OptionalExtension;

use super::{Result, Store, count};
use crate::model::{Chunk, Position, RunId, Visit};

impl Store {
    /// Visits the output in order, starting at or before `from`. No transaction is open while `visit` runs, so a
    /// slow reader never holds up a checkpoint.
    pub fn scan(&self, run: RunId, from: Position, visit: Visit) -> Result<()> {
        self.read(|connection| {
            let (start, bound) = match from {
                Position::Line(line) => ("SELECT max(offset) FROM chunks WHERE run = ? AND first_line < ?", line),
                Position::Offset(offset) => ("SELECT max(offset) FROM chunks WHERE run = ? AND offset <= ?", offset),
            };
            let bound = i64::try_from(bound).unwrap_or(i64::MAX);
            let mut next = connection.prepare_cached(start)?.query_row([run.0, bound], |row| count(row, 0))?;
            let mut following = connection.prepare_cached(
                "SELECT offset, first_line, data FROM chunks WHERE run = ? AND offset >= ? ORDER BY offset LIMIT 1",
            )?;
            let columns = |row: &rusqlite::Row| Ok((count(row, 0)?, count(row, 1)?, row.get::<_, Vec<u8>>(2)?));
            while let Some((offset, first_line, data)) =
                following.query_row([run.0, next as i64], columns).optional()?
            {
                let chunk = Chunk { offset, first_line, bytes: &zstd::decode_all(&data[..])? };
                if visit(chunk).is_break() {
                    break;
                }
                next = chunk.end().max(offset + 1);
            }
            Ok(())
        })
    }

    /// What the agent that started the run was shown.
    pub fn reply(&self, run: RunId) -> Result<Option<String>> {
        self.read(|connection| {
            let mut statement = connection.prepare_cached("SELECT text FROM replies WHERE run = ?")?;
            Ok(statement.query_row([run.0], |row| row.get(0)).optional()?)
        })
    }
}
