//! Finds and lists finished runs.

use std::path::{MAIN_SEPARATOR, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Row, params_from_iter};
use serde::{Deserialize, Serialize};

use super::{Result, Store, count, time};
use crate::model::{Extent, Record, RunId, Savings, Status};

/// Text shorter than a trigram is looked for in commands only.
pub const SHORTEST_INDEXED: usize = 3;
/// After this many matches of a search, it is quicker to list the runs that meet the other conditions.
pub(super) const LOOKED_UP_SINGLY: usize = 1000;

const RECORD: &str = "SELECT id, command, directory, shell, session, status, exit_code, started_at, ended_at, bytes,
    lines, raw_bytes, shown_bytes, fetched_bytes, reason, stages, signal, disk_was_full, conditions, marks,
    on_terminal, trace
    FROM runs LEFT JOIN savings ON run = id WHERE id = ?";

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

    /// Newest first.
    fn ids(&self, connection: &Connection) -> rusqlite::Result<Vec<i64>> {
        let mut conditions = self.on_runs();
        match self.search.as_ref().map(|text| text.replace('\0', " ")) {
            Some(text) if text.chars().count() >= SHORTEST_INDEXED => {
                return self.ids_holding(&text, &conditions, connection);
            }
            Some(text) => conditions.add("instr(lower(command), lower(?))", [text.into()]),
            None => {}
        }
        self.bound("id", &mut conditions);
        conditions.values.push(i64::try_from(self.limit).unwrap_or(i64::MAX).into());
        conditions.ids(connection, &format!("SELECT id FROM runs WHERE 1{} ORDER BY id DESC LIMIT ?", conditions.sql))
    }

    /// A join would look up every match, which is slow when nearly all runs match and few meet the other conditions.
    fn ids_holding(&self, text: &str, on_runs: &Conditions, connection: &Connection) -> rusqlite::Result<Vec<i64>> {
        let mut on_text = Conditions::default();
        on_text.add("search MATCH ?", [format!("\"{}\"", text.replace('"', "\"\"")).into()]);
        self.bound("rowid", &mut on_text);
        let sql = format!("SELECT rowid FROM search WHERE 1{} ORDER BY rowid DESC", on_text.sql);
        let mut statement = connection.prepare_cached(&sql)?;
        let mut matches = statement.query_map(params_from_iter(&on_text.values), |row| row.get::<_, i64>(0))?;

        let mut found = Vec::new();
        let mut one = connection.prepare_cached(&format!("SELECT 1 FROM runs WHERE id = ?{}", on_runs.sql))?;
        for _ in 0..LOOKED_UP_SINGLY {
            let Some(id) = matches.next().filter(|_| found.len() < self.limit).transpose()? else { return Ok(found) };
            if one.exists(params_from_iter([&id.into()].into_iter().chain(&on_runs.values)))? {
                found.push(id);
            }
        }
        let mut admitted = on_runs.ids(connection, &format!("SELECT id FROM runs WHERE 1{}", on_runs.sql))?;
        admitted.sort_unstable();
        for id in matches {
            let id = id?;
            if found.len() >= self.limit || admitted.first().is_none_or(|&oldest| id < oldest) {
                break;
            }
            found.extend(admitted.binary_search(&id).map(|_| id));
        }
        Ok(found)
    }

    fn on_runs(&self) -> Conditions {
        let mut conditions = Conditions::default();
        if let Some(status) = self.status {
            conditions.add("status = ?", [status.name().to_owned().into()]);
        }
        for roots in &self.within {
            let values = roots.iter().flat_map(|root| {
                let root = root.to_string_lossy();
                let stem = root.trim_end_matches(MAIN_SEPARATOR);
                let after_separator = char::from(MAIN_SEPARATOR as u8 + 1);
                [root.to_string(), format!("{stem}{MAIN_SEPARATOR}"), format!("{stem}{after_separator}")]
            });
            let inside = vec!["directory = ? OR (directory >= ? AND directory < ?)"; roots.len()].join(" OR ");
            conditions.add(if roots.is_empty() { "0" } else { &inside }, values.map(Value::from));
        }
        conditions
    }

    fn bound(&self, column: &str, conditions: &mut Conditions) {
        for (comparison, bound) in [(">=", self.since), ("<", self.before)] {
            if let Some(bound) = bound {
                conditions.add(&format!("{column} {comparison} ?"), [bound.0.into()]);
            }
        }
    }
}

/// What follows `WHERE 1`, and its values.
#[derive(Default)]
struct Conditions {
    sql: String,
    values: Vec<Value>,
}

impl Conditions {
    fn add(&mut self, sql: &str, values: impl IntoIterator<Item = Value>) {
        self.sql.push_str(&format!(" AND ({sql})"));
        self.values.extend(values);
    }

    fn ids(&self, connection: &Connection, statement: &str) -> rusqlite::Result<Vec<i64>> {
        connection.prepare_cached(statement)?.query_map(params_from_iter(&self.values), |row| row.get(0))?.collect()
    }
}

impl Store {
    /// Newest first.
    pub fn list(&self, query: &Query) -> Result<Vec<Record>> {
        self.read(|connection| {
            // So that no run is removed between the two steps.
            let _snapshot = connection.unchecked_transaction()?;
            let mut by_id = connection.prepare_cached(RECORD)?;
            query.ids(connection)?.into_iter().map(|id| Ok(by_id.query_row([id], record)?)).collect()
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
        signal: row.get(16)?,
        disk_was_full: row.get(17)?,
        marks: row.get(19)?,
        on_terminal: row.get(20)?,
        trace: row.get::<_, Option<String>>(21)?.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(),
        conditions: serde_json::from_str(row.get_ref(18)?.as_str_or_null()?.unwrap_or("{}")).unwrap_or_default(),
    })
}
