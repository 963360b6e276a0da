//! Sums over the history.

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::{Result, Store, count, time};
use crate::model::{RunId, Savings, Status};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    pub by_status: Vec<(Status, u64)>,
    pub savings: Savings,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Period {
    pub start: DateTime<Utc>,
    pub runs: u64,
    /// Runs that failed, timed out or were lost.
    pub failures: u64,
    pub saved_bytes: i64,
}

impl Store {
    pub fn totals(&self) -> Result<Totals> {
        self.read(|connection| {
            let mut counting = connection.prepare_cached("SELECT count(*) FROM runs WHERE status = ?")?;
            let by_status =
                Status::ALL.map(|status| counting.query_row([status.name()], |row| Ok((status, count(row, 0)?))));
            let sums = "SELECT sum(raw_bytes), sum(shown_bytes), sum(fetched_bytes) FROM savings";
            let savings = connection.query_row(sums, [], |row| {
                Ok(Savings { raw_bytes: count(row, 0)?, shown_bytes: count(row, 1)?, fetched_bytes: count(row, 2)? })
            })?;
            Ok(Totals { by_status: by_status.into_iter().collect::<rusqlite::Result<_>>()?, savings })
        })
    }

    /// Of the periods of this length that follow `since`, those in which something ran, oldest first.
    pub fn periods(&self, since: DateTime<Utc>, length: TimeDelta) -> Result<Vec<Period>> {
        let sql = "SELECT ?1 + (started_at - ?1) / ?2 * ?2, count(*), sum(status IN ('failed', 'timed_out', 'lost')),
                   coalesce(sum(raw_bytes - shown_bytes - fetched_bytes), 0) FROM runs LEFT JOIN savings ON run = id
                   WHERE id >= ?3 AND started_at >= ?1 GROUP BY 1 ORDER BY 1";
        self.read(|connection| {
            let mut statement = connection.prepare_cached(sql)?;
            let values = [since.timestamp_millis(), length.num_milliseconds(), RunId::first_at(since).0];
            let periods = statement.query_map(values, |row| {
                let start = time(row.get(0)?);
                Ok(Period { start, runs: count(row, 1)?, failures: count(row, 2)?, saved_bytes: row.get(3)? })
            })?;
            Ok(periods.collect::<rusqlite::Result<_>>()?)
        })
    }
}
