//! Which runs a caller wants, and listing the finished ones.

use std::path::{MAIN_SEPARATOR, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use serde::{Deserialize, Serialize};

use super::needle::{LONGEST_SEARCH, Match};
use super::{Result, Store, count, record};
use crate::model::{Record, RunId, Status};

/// After a search has asked about this many runs, it is quicker to list all that meet the conditions.
pub(super) const LOOKED_UP_SINGLY: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    /// Literal text, in any case.
    pub search: Option<String>,
    /// Any of these, or with none any at all.
    #[serde(with = "at_most_one")]
    pub status: Vec<Status>,
    /// Each list must have a folder that holds the run's.
    pub within: Vec<Vec<PathBuf>>,
    pub since: Option<RunId>,
    pub before: Option<RunId>,
    pub limit: usize,
}

/// The `shellkeep` command asks for one status or none.
mod at_most_one {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::model::Status;

    pub fn serialize<S: Serializer>(statuses: &[Status], serializer: S) -> Result<S::Ok, S::Error> {
        statuses.first().serialize(serializer)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<Status>, D::Error> {
        Option::deserialize(deserializer).map(Vec::from_iter)
    }
}

#[derive(Debug, Default)]
pub struct Listing {
    /// Newest first.
    pub found: Vec<Found>,
    /// Time ran out, and the runs that are older than this one were not searched.
    pub unsearched_before: Option<RunId>,
}

#[derive(Debug)]
pub struct Found {
    pub record: Record,
    /// Where a search matched, unless that was in the command.
    pub line: Option<Match>,
}

impl Query {
    pub fn check(&self) -> std::result::Result<(), String> {
        match self.search.as_ref().map_or(0, String::len) {
            ..=LONGEST_SEARCH => Ok(()),
            bytes => Err(format!("The text to search for has {bytes} bytes, and the limit is {LONGEST_SEARCH}.")),
        }
    }

    /// Judges everything but `search`.
    pub fn admits(&self, record: &Record) -> bool {
        let has_status = |status: &Status| *status == record.status || (*status == Status::Running && record.is_live());
        (self.status.is_empty() || self.status.iter().any(has_status))
            && self.within.iter().all(|roots| roots.iter().any(|root| record.directory.starts_with(root)))
            && self.since.is_none_or(|since| record.id >= since)
            && self.before.is_none_or(|before| record.id < before)
    }

    /// On status and folder.
    fn conditions(&self) -> Conditions {
        let mut conditions = Conditions::default();
        if !self.status.is_empty() {
            let names = self.status.iter().map(|status| status.name().to_owned().into());
            conditions.add(&format!("status IN ({})", vec!["?"; self.status.len()].join(", ")), names);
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

    /// `ending` follows the conditions.
    fn ids(&self, connection: &Connection, ending: &str) -> rusqlite::Result<Vec<RunId>> {
        let mut statement = connection.prepare_cached(&format!("SELECT id FROM runs WHERE 1{}{ending}", self.sql))?;
        statement.query_map(params_from_iter(&self.values), |row| row.get(0).map(RunId))?.collect()
    }
}

/// Tells a search which runs have the status and the folder that it wants.
pub(super) struct Admitted {
    conditions: Conditions,
    asked: usize,
    /// In order.
    all: Option<Vec<RunId>>,
}

impl Admitted {
    pub fn by(query: &Query) -> Self {
        Self { conditions: query.conditions(), asked: 0, all: None }
    }

    pub fn has(&mut self, connection: &Connection, run: RunId) -> Result<bool> {
        let Conditions { sql, values } = &self.conditions;
        self.asked += 1;
        if sql.is_empty() {
            return Ok(true);
        } else if self.asked <= LOOKED_UP_SINGLY {
            let mut statement = connection.prepare_cached(&format!("SELECT 1 FROM runs WHERE id = ?{sql}"))?;
            return Ok(statement.exists(params_from_iter([&run.0.into()].into_iter().chain(values)))?);
        } else if self.all.is_none() {
            self.all.insert(self.conditions.ids(connection, "")?).sort_unstable();
        }
        Ok(self.all.as_ref().is_some_and(|all| all.binary_search(&run).is_ok()))
    }

    /// No older run is admitted, as far as is known.
    pub fn oldest(&self) -> RunId {
        self.all.as_ref().map_or(RunId(0), |all| all.first().copied().unwrap_or(RunId(i64::MAX)))
    }
}

impl Store {
    /// Judges everything but `search`.
    pub fn list(&self, query: &Query) -> Result<Listing> {
        let mut conditions = query.conditions();
        for (comparison, bound) in [("id >= ?", query.since), ("id < ?", query.before)] {
            bound.into_iter().for_each(|bound| conditions.add(comparison, [bound.0.into()]));
        }
        conditions.values.push(i64::try_from(query.limit).unwrap_or(i64::MAX).into());
        self.read(|connection| {
            // So that no run is removed between the two steps.
            let _snapshot = connection.unchecked_transaction()?;
            let mut listing = Listing::default();
            for id in conditions.ids(connection, " ORDER BY id DESC LIMIT ?")? {
                listing.found.extend(record::find(connection, id)?.map(|record| Found { record, line: None }));
            }
            Ok(listing)
        })
    }

    /// Each folder in which something has run, with how many runs it has and its newest.
    pub fn directories(&self) -> Result<Vec<(PathBuf, u64, RunId)>> {
        self.read(|connection| {
            let mut statement =
                connection.prepare_cached("SELECT directory, count(*), max(id) FROM runs GROUP BY 1")?;
            let columns =
                |row: &rusqlite::Row| Ok((row.get::<_, String>(0)?.into(), count(row, 1)?, RunId(row.get(2)?)));
            Ok(statement.query_map([], columns)?.collect::<rusqlite::Result<_>>()?)
        })
    }
}
