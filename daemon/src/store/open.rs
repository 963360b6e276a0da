//! Opens and migrates the database, and sets a damaged one aside.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{Error, Result, Store, Writer};
use crate::sys;

/// Append only: `user_version` counts how many a database has had.
const MIGRATIONS: &[&str] = &[
    include_str!("../../../migrations/0001_history.sql"),
    include_str!("../../../migrations/0002_reports.sql"),
    include_str!("../../../migrations/0003_logins.sql"),
    include_str!("../../../migrations/0004_notes.sql"),
    include_str!("../../../migrations/0005_search.sql"),
];

const BUSY_TIMEOUT: Duration = Duration::from_secs(2);
/// Left beside a database in which a query met damage, since a full check at each start would take too long.
const SUSPECT: &str = "-suspect";
const SET_ASIDE: &str = ".damaged-";
/// What SQLite's other files take at first.
const ROOM_TO_OPEN: u64 = 256 << 10;

impl Store {
    /// Opens the database, after which it can be read too. The caller must hold the daemon's lock.
    pub fn open(self: &Arc<Self>) -> Result<Writer> {
        while self.reserve.room() < ROOM_TO_OPEN && self.reserve.spend() {}
        let connection = self.with_room(connect_or_replace).map_err(|error| self.diagnose(error))?;
        let _ = fs::remove_file(beside(&self.path, SUSPECT));
        self.is_open.store(true, Ordering::Release);
        Writer::new(connection, Arc::clone(self))
    }

    /// SQLite maps a file as it opens a database, and on a full disk writing to that can kill the process.
    fn with_room<T>(&self, open: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        if self.reserve.room() < ROOM_TO_OPEN { Err(self.full_disk()) } else { open(&self.path) }
    }

    /// Whether a query has met damage since this daemon started.
    pub fn is_suspect(&self) -> bool {
        self.is_open.load(Ordering::Acquire) && beside(&self.path, SUSPECT).exists()
    }

    /// Notes damage for the next daemon, and gives a full disk or a lock its plain name.
    pub(super) fn diagnose(&self, error: Error) -> Error {
        if error.is_damage() && sys::private_file().create_new(true).open(beside(&self.path, SUSPECT)).is_ok() {
            tracing::error!("{error}; after `shellkeep stop` the next daemon sets it aside");
        }
        let is_full = match &error {
            Error::Io(error) => sys::is_disk_full(error),
            Error::Sql(error) => match error.sqlite_error_code() {
                Some(ErrorCode::DatabaseBusy) => return Error::Locked(self.path.clone()),
                Some(ErrorCode::DiskFull) => true,
                Some(ErrorCode::SystemIoFailure | ErrorCode::CannotOpen) => self.reserve.is_disk_full(),
                _ => false,
            },
            _ => false,
        };
        if is_full { self.full_disk() } else { error }
    }
}

fn connect_or_replace(path: &Path) -> Result<Connection> {
    match connect(path) {
        Err(error) if error.is_damage() => {
            let new_name = set_aside(path)?;
            tracing::error!("{error}; it is now {}, and history starts afresh", new_name.display());
            connect(path)
        }
        connection => connection,
    }
}

fn connect(path: &Path) -> Result<Connection> {
    // SQLite gives its other files the mode of this one.
    sys::private_file().open(path)?;
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // Closing would otherwise fold the log into a database that we are about to refuse or set aside.
    connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let found = migrations_done(&connection)?;
    if beside(path, SUSPECT).exists() {
        check(&connection)?;
    }
    // auto_vacuum only takes before the first page is written.
    connection.execute_batch(
        "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
         PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -1024; PRAGMA secure_delete = FAST;",
    )?;
    for (number, migration) in (1..).zip(MIGRATIONS).skip(found) {
        let transaction = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", number)?;
        transaction.commit()?;
    }
    // The ends of the tables that every start reads.
    connection.query_row("SELECT max(id), (SELECT max(id) FROM removed) FROM runs", [], |_| Ok(()))?;
    Ok(connection)
}

fn migrations_done(connection: &Connection) -> Result<usize> {
    let found = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    if found > MIGRATIONS.len() { Err(Error::Newer { found, known: MIGRATIONS.len() }) } else { Ok(found) }
}

/// Reads the whole database for damage, and changes nothing. It needs no lock.
pub fn examine(path: &Path) -> Result<()> {
    let store = Store::at(path);
    let examined =
        store.with_room(reader).and_then(|connection| migrations_done(&connection).and_then(|_| check(&connection)));
    examined.map_err(|error| if error.is_damage() { error } else { store.diagnose(error) })
}

fn check(connection: &Connection) -> Result<()> {
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" {
        return Ok(());
    }
    Err(rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT), Some(verdict)).into())
}

pub(super) fn reader(path: &Path) -> Result<Connection> {
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch("PRAGMA cache_size = -512")?;
    Ok(connection)
}

fn set_aside(path: &Path) -> Result<PathBuf> {
    let new_name = beside(path, &format!("{SET_ASIDE}{}", chrono::Utc::now().format("%Y%m%d-%H%M%S%3f")));
    for suffix in ["-wal", "-shm", ""] {
        if beside(path, suffix).exists() {
            fs::rename(beside(path, suffix), beside(&new_name, suffix))?;
        }
    }
    Ok(new_name)
}

pub fn set_aside_so_far(path: &Path) -> Vec<PathBuf> {
    let files = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let is_database = |name: &str| name.contains(SET_ASIDE) && name.ends_with(|last: char| last.is_ascii_digit());
    files.filter(|file| is_database(&file.file_name().to_string_lossy())).map(|file| file.path()).collect()
}

pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
