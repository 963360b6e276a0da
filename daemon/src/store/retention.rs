//! Removes runs, and gives their space back to the disk.

use chrono::{DateTime, Utc};

use super::{Result, Writer, count};
use crate::model::RunId;

/// Runs removed in one step, so that new ones never wait long.
const STEP: usize = 500;
const MAX_REMEMBERED_IDS: u64 = 200_000;

#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub ended_before: DateTime<Utc>,
    pub max_bytes: u64,
}

impl Writer {
    /// Removes some of the runs that are too old. Returns how many.
    pub fn remove_old(&mut self, retention: Retention) -> Result<usize> {
        let sql = "SELECT id FROM runs WHERE id < ?1 AND coalesce(ended_at, started_at) < ?2 LIMIT ?3";
        let first_too_young = RunId::first_at(retention.ended_before).0 + (1 << 16);
        let values = [first_too_young, retention.ended_before.timestamp_millis(), STEP as i64];
        let ids: rusqlite::Result<Vec<_>> =
            self.connection.prepare_cached(sql)?.query_map(values, |row| row.get(0).map(RunId))?.collect();
        self.remove(&ids?)
    }

    /// If the store is over its size, removes the oldest runs until it is a tenth under. The last to end always
    /// stays, since a reply has just pointed to it. Call [`Self::compact`] to the end before the next time.
    pub fn remove_excess(&mut self, retention: Retention) -> Result<usize> {
        let sql = "SELECT (page_count - freelist_count) * page_size
                   FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let used = self.connection.prepare_cached(sql)?.query_row([], |row| count(row, 0))?;
        if used <= retention.max_bytes {
            return Ok(0);
        }
        // Weights are estimates, so they only say what share of the store a run is.
        let total = self.connection.query_row("SELECT sum(weight) FROM runs", [], |row| count(row, 0))?;
        let mut to_free = total as f64 * (1.0 - 0.9 * retention.max_bytes as f64 / used as f64);
        let mut ids = Vec::new();
        let mut oldest = self
            .connection
            .prepare("SELECT id, weight FROM runs ORDER BY ended_at, id LIMIT (SELECT count(*) - 1 FROM runs)")?;
        let mut rows = oldest.query([])?;
        while to_free > 0.0
            && let Some(row) = rows.next()?
        {
            ids.push(RunId(row.get(0)?));
            to_free -= count(row, 1)? as f64;
        }
        drop(rows);
        drop(oldest);
        for step in ids.chunks(STEP) {
            self.remove(step)?;
            self.commit()?;
        }
        Ok(ids.len())
    }

    /// Removes runs at their owner's wish, and overwrites what they held.
    pub fn erase(&mut self, ids: &[RunId]) -> Result<usize> {
        self.connection.execute_batch("PRAGMA secure_delete = ON")?;
        let erased = self.remove(ids).and_then(|removed| {
            self.commit()?;
            while removed > 0 && self.compact()? {}
            Ok(removed)
        });
        self.connection.execute_batch("PRAGMA secure_delete = FAST")?;
        erased
    }

    fn remove(&mut self, ids: &[RunId]) -> Result<usize> {
        let mut removed = 0;
        for &RunId(id) in ids {
            self.begin()?;
            if self.connection.prepare_cached("DELETE FROM runs WHERE id = ?")?.execute([id])? == 0 {
                continue;
            }
            for sql in [
                "DELETE FROM chunks WHERE run = ?",
                "DELETE FROM savings WHERE run = ?",
                "DELETE FROM replies WHERE run = ?",
                "DELETE FROM search WHERE rowid = ?",
                "INSERT OR IGNORE INTO removed VALUES (?)",
            ] {
                self.connection.prepare_cached(sql)?.execute([id])?;
            }
            removed += 1;
        }
        Ok(removed)
    }

    /// One step of rewriting the search index without removed runs. Returns whether there is more to do.
    pub fn compact(&mut self) -> Result<bool> {
        let before = self.connection.total_changes();
        self.connection.execute("INSERT INTO search (search, rank) VALUES ('merge', -500)", [])?;
        // FTS5's own test for a merge that found nothing to do.
        Ok(self.connection.total_changes() - before >= 2)
    }

    /// One step of shrinking the file. Returns whether there is more to do.
    pub fn release_space(&mut self, retention: Retention) -> Result<bool> {
        let remembered = (retention.max_bytes / 256).min(MAX_REMEMBERED_IDS) as i64;
        let forget = "DELETE FROM removed WHERE id <= (SELECT id FROM removed ORDER BY id DESC LIMIT 1 OFFSET ?)";
        self.connection.execute(forget, [remembered])?;
        // The pragma frees one page for each row that is read from it.
        self.connection.pragma(None, "incremental_vacuum", 2000, |_| Ok(()))?;
        Ok(self.connection.pragma_query_value(None, "freelist_count", |row| count(row, 0))? > 0)
    }
}
