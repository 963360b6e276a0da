//! All SQL: finished runs, their output, the search index and the PATH cache. Every call blocks.
//!
//! [`Store`] reads, from any thread. [`Writer`] writes, and there is one.

mod index;
mod logins;
mod needle;
mod open;
mod output;
mod query;
mod record;
mod replies;
mod reserve;
mod retention;
mod search;
mod signature;
mod totals;
mod troubles;
mod writer;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use rusqlite::Connection;

pub use needle::{Match, Needle};
pub use open::{examine, set_aside_so_far};
pub use output::StoredOutput;
pub use query::{Found, Listing, Query};
pub use replies::Sent;
pub use reserve::Reserve;
pub use retention::Retention;
pub use totals::{Period, Totals};
pub use troubles::Troubles;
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
    #[error("the disk that holds {} is full", .0.display())]
    DiskFull(PathBuf),
    #[error("another program has locked {}", .0.display())]
    Locked(PathBuf),
    /// With what puts that off, in words.
    #[error("the history database is not open yet, since {0}")]
    NotOpen(String),
}

impl Error {
    /// Whether it holds up every write, and may pass by itself.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::DiskFull(_) | Self::Locked(_))
    }

    pub fn is_damage(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        matches!(self, Self::Sql(error) if matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)))
    }
}

pub type Result<T> = std::result::Result<T, Error>;

pub struct Store {
    path: PathBuf,
    is_open: AtomicBool,
    idle: Mutex<Vec<Connection>>,
    pub reserve: Reserve,
    pub troubles: Troubles,
}

impl Store {
    /// Touches nothing until [`Self::open`].
    pub fn at(path: &Path) -> Arc<Self> {
        let (is_open, idle, troubles) = Default::default();
        let reserve = Reserve::in_folder(path.parent().unwrap_or(path));
        Arc::new(Self { path: path.to_owned(), is_open, idle, reserve, troubles })
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        if !self.is_open.load(Ordering::Acquire) {
            return Err(self.not_open());
        }
        let idle = self.idle.lock().pop();
        let connection = idle.map_or_else(|| open::reader(&self.path), Ok)?;
        let result = work(&connection).map_err(|error| self.diagnose(error));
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

    pub fn not_open(&self) -> Error {
        Error::NotOpen(self.troubles.unwritable().unwrap_or_default())
    }

    /// The error that names this store's disk.
    pub fn full_disk(&self) -> Error {
        Error::DiskFull(self.reserve.folder.clone())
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
