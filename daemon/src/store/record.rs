//! A record as a row of `runs`.

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{Result, Store, count, time};
use crate::model::{Extent, Loss, Record, RunId, Savings, Status, Trace};

/// By their numbers in the column, from 1.
const LOSSES: [Loss; 4] = [Loss::FullDisk, Loss::Gone, Loss::Unreadable, Loss::Unwatched];

pub(super) fn insert(connection: &Connection, record: &Record, extent: Extent) -> Result<()> {
    let insert = "INSERT INTO runs (id, status, exit_code, started_at, ended_at, bytes, lines, directory, shell,
                  session, reason, stages, command, signal, loss, conditions, marks, on_terminal, trace, client,
                  stdin_bytes)
                  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    connection.prepare_cached(insert)?.execute(params![
        record.id.0,
        record.status.name(),
        record.exit_code,
        record.started_at.timestamp_millis(),
        record.ended_at.map(|time| time.timestamp_millis()),
        extent.bytes as i64,
        extent.lines as i64,
        record.directory.to_string_lossy(),
        record.shell,
        record.session,
        record.reason,
        serde_json::json!(record.stages).to_string(),
        record.command,
        record.signal,
        (1..).zip(LOSSES).find(|(_, loss)| record.loss == Some(*loss)).map_or(0, |(number, _)| number),
        serde_json::to_string(&record.conditions).ok().filter(|_| record.status != Status::Completed),
        record.marks,
        record.on_terminal,
        (record.trace != Trace::default()).then(|| serde_json::json!(record.trace).to_string()),
        record.client,
        record.stdin_bytes.map(|bytes| bytes as i64),
    ])?;
    Ok(())
}

pub(super) fn find(connection: &Connection, id: RunId) -> Result<Option<Record>> {
    let sql = "SELECT id, command, directory, shell, session, status, exit_code, started_at, ended_at, bytes, lines,
               raw_bytes, shown_bytes, fetched_bytes, reason, stages, signal, loss, conditions, marks, on_terminal,
               trace, client, stdin_bytes
               FROM runs LEFT JOIN savings ON run = id WHERE id = ?";
    Ok(connection.prepare_cached(sql)?.query_row([id.0], record).optional()?)
}

pub(super) fn was_removed(connection: &Connection, id: RunId) -> Result<bool> {
    Ok(connection.prepare_cached("SELECT 1 FROM removed WHERE id = ?")?.exists([id.0])?)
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
        loss: count(row, 17)?.checked_sub(1).and_then(|index| LOSSES.get(index as usize)).copied(),
        conditions: serde_json::from_str(row.get_ref(18)?.as_str_or_null()?.unwrap_or("{}")).unwrap_or_default(),
        marks: row.get(19)?,
        on_terminal: row.get(20)?,
        trace: row.get::<_, Option<String>>(21)?.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(),
        client: row.get(22)?,
        stdin_bytes: row.get::<_, Option<i64>>(23)?.map(|bytes| bytes as u64),
    })
}

impl Store {
    pub fn find(&self, id: RunId) -> Result<Option<Record>> {
        self.read(|connection| find(connection, id))
    }

    pub fn was_removed(&self, id: RunId) -> Result<bool> {
        self.read(|connection| was_removed(connection, id))
    }

    pub fn last_id(&self) -> Result<RunId> {
        let sql = "SELECT max(coalesce(max(id), 0), (SELECT coalesce(max(id), 0) FROM removed)) FROM runs";
        self.read(|connection| Ok(RunId(connection.query_row(sql, [], |row| row.get(0))?)))
    }
}
