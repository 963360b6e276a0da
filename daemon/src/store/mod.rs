//! All SQL: finished runs, their output, the search index and the PATH cache. Every call blocks.
//!
//! [`Store`] reads, from any thread. [`Writer`] writes, and there is one.

mod logins;
mod open;
mod output;
mod query;
mod retention;
mod totals;
mod writer;

#[cfg(test)]
mod tests;

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use rusqlite::Connection;

pub use open::{examine, open, set_aside_so_far};
pub use output::StoredOutput;
pub use query::{Query, SHORTEST_INDEXED};
pub use retention::Retention;
pub use totals::{Period, Totals};
pub use writer::Writer;

const IDLE_READERS: usize = 2;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the history database failed: {0}")]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it was written by a newer shellkeep (schema {found}; this one knows {known}). Upgrade shellkeep")]
    Newer { found: usize, known: usize },
}

impl Error {
    pub fn is_damage(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        matches!(self, Self::Sql(error) if matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)))
    }
}

pub type Result<T> = std::result::Result<T, Error>;

pub struct Store {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Store {
    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let idle = self.idle.lock().pop();
        let connection = idle.map_or_else(|| open::reader(&self.path), Ok)?;
        let result = work(&connection).inspect_err(|error| open::note_damage(&self.path, error));
        let mut idle = self.idle.lock();
        if idle.len() < IDLE_READERS {
            idle.push(connection);
        }
        result
    }

    /// The database with its write-ahead log.
    pub fn size(&self) -> u64 {
        let files = ["", "-wal"].map(|suffix| open::beside(&self.path, suffix));
        files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
    }

    /// Damaged databases that were set aside and are still there.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        open::set_aside_so_far(&self.path)
    }
}

fn time(milliseconds: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(milliseconds).unwrap_or_default()
}

/// SQLite's integers are signed.
fn count(row: &rusqlite::Row, column: usize) -> rusqlite::Result<u64> {
    Ok(row.get::<_, Option<i64>>(column)?.unwrap_or(0) as u64)
}
