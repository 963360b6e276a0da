//! Finds and lists finished runs.

use std::path::{MAIN_SEPARATOR, PathBuf};

use rusqlite::types::Value;
use rusqlite::{OptionalExtension, Row};
use serde::{Deserialize, Serialize};

use super::{Result, Store, count, time};
use crate::model::{Extent, Record, RunId, Savings, Status};

/// Text shorter than a trigram is looked for in commands only.
pub const SHORTEST_INDEXED: usize = 3;

const RECORD: &str = "SELECT id, command, directory, shell, session, status, exit_code, started_at, ended_at, bytes,
    lines, raw_bytes, shown_bytes, fetched_bytes, reason, stages FROM runs LEFT JOIN savings ON run = id WHERE id = ?";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    /// Literal text, in any case.
    pub search: Option<String>,
    pub status: Option<Status>,
    /// Each list must have a folder that holds the run's.
    pub within: Vec<Vec<PathBuf>>,
    pub since: Option<RunId>,
    pub before: Option<RunId>,
    pub limit: usize,
}

impl Query {
    /// Judges everything but `search`.
    pub fn admits(&self, record: &Record) -> bool {
        self.status.is_none_or(|status| status == record.status || (status == Status::Running && record.is_live()))
            && self.within.iter().all(|roots| roots.iter().any(|root| record.directory.starts_with(root)))
            && self.since.is_none_or(|since| record.id >= since)
            && self.before.is_none_or(|before| record.id < before)
    }

    /// SQL for the ids, newest first, and its values.
    fn statement(&self) -> (String, Vec<Value>) {
        let (mut conditions, mut values) = (Vec::new(), Vec::<Value>::new());
        let (mut tables, mut id) = ("runs", "id");
        match self.search.as_ref().map(|text| text.replace('\0', " ")) {
            Some(text) if text.chars().count() >= SHORTEST_INDEXED => {
                (tables, id) = ("search CROSS JOIN runs ON id = search.rowid", "search.rowid");
                conditions.push("search MATCH ?".to_owned());
                values.push(format!("\"{}\"", text.replace('"', "\"\"")).into());
            }
            Some(text) => {
                conditions.push("instr(lower(command), lower(?))".to_owned());
                values.push(text.into());
            }
            None => {}
        }
        if let Some(status) = self.status {
            conditions.push("status = ?".to_owned());
            values.push(status.name().to_owned().into());
        }
        for roots in &self.within {
            let inside = roots.iter().map(|root| {
                let root = root.to_string_lossy();
                let stem = root.trim_end_matches(MAIN_SEPARATOR);
                let after_separator = char::from(MAIN_SEPARATOR as u8 + 1);
                let bounds = [root.to_string(), format!("{stem}{MAIN_SEPARATOR}"), format!("{stem}{after_separator}")];
                values.extend(bounds.map(Value::from));
                " OR directory = ? OR (directory >= ? AND directory < ?)"
            });
            conditions.push(format!("(0{})", inside.collect::<String>()).replace("(0 OR ", "("));
        }
        for (comparison, bound) in [(">=", self.since), ("<", self.before)] {
            if let Some(bound) = bound {
                conditions.push(format!("{id} {comparison} ?"));
                values.push(bound.0.into());
            }
        }
        values.push(i64::try_from(self.limit).unwrap_or(i64::MAX).into());
        let conditions: String = conditions.iter().map(|condition| format!(" AND {condition}")).collect();
        (format!("SELECT {id} FROM {tables} WHERE 1{conditions} ORDER BY {id} DESC LIMIT ?"), values)
    }
}

impl Store {
    /// Newest first.
    pub fn list(&self, query: &Query) -> Result<Vec<Record>> {
        self.read(|connection| {
            let (sql, values) = query.statement();
            let mut ids = connection.prepare_cached(&sql)?;
            let mut by_id = connection.prepare_cached(RECORD)?;
            let records = ids.query_map(rusqlite::params_from_iter(values), |row| {
                by_id.query_row([row.get::<_, i64>(0)?], record)
            })?;
            Ok(records.collect::<rusqlite::Result<_>>()?)
        })
    }

    pub fn find(&self, id: RunId) -> Result<Option<Record>> {
        self.read(|connection| Ok(connection.prepare_cached(RECORD)?.query_row([id.0], record).optional()?))
    }

    pub fn was_removed(&self, id: RunId) -> Result<bool> {
        self.read(|connection| Ok(connection.prepare_cached("SELECT 1 FROM removed WHERE id = ?")?.exists([id.0])?))
    }

    pub fn last_id(&self) -> Result<RunId> {
        let sql = "SELECT max(coalesce(max(id), 0), (SELECT coalesce(max(id), 0) FROM removed)) FROM runs";
        self.read(|connection| Ok(RunId(connection.query_row(sql, [], |row| row.get(0))?)))
    }
}

fn record(row: &Row) -> rusqlite::Result<Record> {
    Ok(Record {
        id: RunId(row.get(0)?),
        command: row.get(1)?,
        directory: row.get::<_, String>(2)?.into(),
        shell: row.get(3)?,
        session: row.get(4)?,
        status: row.get::<_, String>(5)?.parse().unwrap_or(Status::Lost),
        exit_code: row.get(6)?,
        started_at: time(row.get(7)?),
        ended_at: row.get::<_, Option<i64>>(8)?.map(time),
        extent: Extent { bytes: count(row, 9)?, lines: count(row, 10)? },
        savings: Savings { raw_bytes: count(row, 11)?, shown_bytes: count(row, 12)?, fetched_bytes: count(row, 13)? },
        reason: row.get(14)?,
        stages: serde_json::from_str(row.get_ref(15)?.as_str()?).unwrap_or_default(),
        children_running: false,
    })
}
