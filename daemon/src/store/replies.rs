//! What agents were sent about a run. It can be added before the run has finished.

use chrono::{DateTime, Utc};
use rusqlite::params;
use serde::Serialize;

use super::{Result, Store, Writer, record, time};
use crate::model::{RunId, Savings};

/// Its JSON form is public.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    /// Not kept before schema 5.
    pub sent_at: Option<DateTime<Utc>>,
    pub text: String,
    /// It answers the call that started the run.
    #[serde(skip)]
    pub is_first: bool,
}

impl Sent {
    pub fn now(text: String, is_first: bool) -> Self {
        Self { sent_at: Some(Utc::now()), text, is_first }
    }
}

impl Writer {
    /// Adds to a run's savings and replies. Repeating it counts twice.
    pub fn add_delivery(&mut self, run: RunId, savings: Savings, reply: Option<&Sent>) -> Result<()> {
        self.begin()?;
        if record::was_removed(&self.connection, run)? {
            return Ok(());
        }
        let add = "INSERT INTO savings VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
                   SET raw_bytes = raw_bytes + ?2, shown_bytes = shown_bytes + ?3, fetched_bytes = fetched_bytes + ?4";
        let Savings { raw_bytes, shown_bytes, fetched_bytes } = savings;
        let values = [run.0, raw_bytes as i64, shown_bytes as i64, fetched_bytes as i64];
        self.connection.prepare_cached(add)?.execute(values)?;
        let Some(Sent { sent_at, text, is_first }) = reply else { return Ok(()) };
        let sent_at = sent_at.map(|time| time.timestamp_millis());
        if *is_first {
            let keep = "INSERT OR IGNORE INTO replies (run, text, sent_at) VALUES (?, ?, ?)";
            self.connection.prepare_cached(keep)?.execute(params![run.0, text, sent_at])?;
        } else {
            let data = self.compressor.compress(text.as_bytes())?;
            let keep = "INSERT INTO later_replies (run, sent_at, data) VALUES (?, ?, ?)";
            self.connection.prepare_cached(keep)?.execute(params![run.0, sent_at, data])?;
        }
        Ok(())
    }
}

impl Store {
    /// Up to `limit` of a run's replies, in order, after the first `skip`.
    pub fn replies(&self, run: RunId, skip: u32, limit: u32) -> Result<Vec<Sent>> {
        let sql = "SELECT 0 AS id, sent_at, text, NULL FROM replies WHERE run = ?1
                   UNION ALL SELECT id, sent_at, NULL, data FROM later_replies WHERE run = ?1
                   ORDER BY id LIMIT ?2 OFFSET ?3";
        self.read(|connection| {
            let (mut statement, mut replies) = (connection.prepare_cached(sql)?, Vec::new());
            let mut rows = statement.query(params![run.0, limit, skip])?;
            while let Some(row) = rows.next()? {
                let (sent_at, first) = (row.get::<_, Option<i64>>(1)?.map(time), row.get::<_, Option<String>>(2)?);
                let is_first = first.is_some();
                let text = match first {
                    Some(text) => text,
                    None => String::from_utf8_lossy(&zstd::decode_all(&row.get::<_, Vec<u8>>(3)?[..])?).into_owned(),
                };
                replies.push(Sent { sent_at, text, is_first });
            }
            Ok(replies)
        })
    }
}
