//! Removes runs and gives their space back, in short steps. Each costs in proportion to what it removes.

use chrono::{DateTime, Utc};
use rusqlite::OptionalExtension;

use super::index::ids_of;
use super::{Result, Writer, count};
use crate::model::RunId;

/// A step ends after so many runs or bytes, so that new runs never wait long. A run goes in one piece.
const STEP_RUNS: usize = 500;
const STEP_BYTES: u64 = 4 << 20;
/// This share of the store's size is kept free for new runs, so that the file need not grow and shrink by turns.
const HEADROOM: u64 = 32;
const MAX_REMEMBERED_IDS: u64 = 200_000;

#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub ended_before: DateTime<Utc>,
    pub max_bytes: u64,
}

/// The bytes of the database.
#[derive(Clone, Copy)]
pub struct Space {
    pub file: u64,
    pub used: u64,
}

impl Writer {
    pub fn space(&self) -> Result<Space> {
        let pragma = |name| self.connection.prepare_cached(name)?.query_row([], |row| count(row, 0));
        let (pages, page_size) = (pragma("PRAGMA page_count")?, pragma("PRAGMA page_size")?);
        Ok(Space { file: pages * page_size, used: (pages - pragma("PRAGMA freelist_count")?) * page_size })
    }

    /// Removes some of the runs that are too old. Returns how many.
    pub fn remove_old(&mut self, retention: Retention) -> Result<usize> {
        let before = retention.ended_before.timestamp_millis();
        self.remove_while(|writer, _| Ok(writer.first_to_end(0)?.filter(|(_, end)| *end < before).map(|(id, _)| id)))
    }

    /// If the store is about to reach its size, removes some of the runs that ended first. The last to end always
    /// stays, since a reply has just pointed to it. Returns how many.
    pub fn remove_excess(&mut self, retention: Retention) -> Result<usize> {
        self.remove_while(|writer, space| {
            let is_over = space.used > retention.max_bytes - retention.max_bytes / HEADROOM;
            let first = if is_over && writer.first_to_end(1)?.is_some() { writer.first_to_end(0)? } else { None };
            Ok(first.map(|(id, _)| id))
        })
    }

    /// Removes the first few of these runs at their owner's wish, and overwrites what they held. Returns how many.
    pub fn erase(&mut self, ids: &[RunId]) -> Result<usize> {
        self.connection.execute_batch("PRAGMA secure_delete = ON")?;
        let mut ids = ids.iter().copied();
        let erased = self.remove_while(|_, _| Ok(ids.next()));
        self.connection.execute_batch("PRAGMA secure_delete = FAST")?;
        erased
    }

    /// The run that ended first, after skipping so many, and when it ended.
    fn first_to_end(&self, skip: i64) -> Result<Option<(RunId, i64)>> {
        let sql = "SELECT id, coalesce(ended_at, started_at) FROM runs ORDER BY 2, 1 LIMIT 1 OFFSET ?";
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.query_row([skip], |row| Ok((RunId(row.get(0)?), row.get(1)?))).optional()?)
    }

    fn remove_while(&mut self, mut next: impl FnMut(&Self, Space) -> Result<Option<RunId>>) -> Result<usize> {
        let (mut space, mut removed) = (self.space()?, 0);
        let enough = space.used.saturating_sub(STEP_BYTES);
        while removed < STEP_RUNS
            && space.used > enough
            && let Some(id) = next(self, space)?
        {
            self.remove(id)?;
            (space, removed) = (self.space()?, removed + 1);
        }
        Ok(removed)
    }

    fn remove(&mut self, id: RunId) -> Result<()> {
        self.begin()?;
        for sql in [
            "DELETE FROM runs WHERE id = ?",
            "DELETE FROM chunks WHERE run = ?",
            "DELETE FROM savings WHERE run = ?",
            "DELETE FROM replies WHERE run = ?",
            "DELETE FROM later_replies WHERE run = ?",
            "INSERT OR IGNORE INTO removed VALUES (?)",
        ] {
            self.connection.prepare_cached(sql)?.execute([id.0])?;
        }
        let mut signatures = self.connection.prepare_cached("DELETE FROM signatures WHERE id BETWEEN ? AND ?")?;
        signatures.execute(ids_of(id).into_inner())?;
        Ok(())
    }

    /// Bounds the list of removed ids.
    pub fn forget_removed(&mut self, retention: Retention) -> Result<()> {
        let remembered = (retention.max_bytes / 256).min(MAX_REMEMBERED_IDS) as i64;
        let forget = "DELETE FROM removed WHERE id <= (SELECT id FROM removed ORDER BY id DESC LIMIT 1 OFFSET ?)";
        Ok(self.connection.execute(forget, [remembered]).map(drop)?)
    }

    /// One step of cutting the free pages off the file. Returns whether there was any to do.
    pub fn shrink(&mut self) -> Result<bool> {
        let Space { file, used } = self.space()?;
        if file == used {
            return Ok(false);
        }
        self.begin()?;
        let page_size = self.connection.pragma_query_value(None, "page_size", |row| count(row, 0))?;
        let pages = (file - used).min(STEP_BYTES).div_ceil(page_size);
        // The pragma frees one page for each row that is read from it.
        self.connection.pragma(None, "incremental_vacuum", pages as i64, |_| Ok(()))?;
        Ok(self.space()?.file < file)
    }
}
