//! Which runs `cli://logs` lists: this connection's latest. Their records and output are the history's.

use std::collections::VecDeque;

use chrono::{TimeDelta, Utc};
use parking_lot::Mutex;

use super::config::Logging;
use crate::model::{Record, RunId};
use crate::session::Session;

#[derive(Default)]
pub struct Journal(Mutex<VecDeque<Logged>>);

/// How a run stood when it was answered.
#[derive(Clone, Copy)]
pub struct Logged {
    pub id: RunId,
    /// Of stdout and of stderr.
    pub stream_lines: [u64; 2],
    pub was_truncated: bool,
    pub had_ended: bool,
}

impl Journal {
    pub fn add(&self, logged: Logged, logging: &Logging) {
        let mut entries = self.0.lock();
        if entries.len() as u64 >= logging.max_stored_logs {
            entries.pop_front();
        }
        entries.push_back(logged);
    }

    /// `None` for a run that is not listed.
    pub fn had_ended(&self, id: RunId) -> Option<bool> {
        self.0.lock().iter().find(|logged| logged.id == id).map(|logged| logged.had_ended)
    }

    /// Newest first, within the settings' age and size. Blocks.
    pub fn list(&self, session: &Session, logging: &Logging) -> Vec<(Logged, Record)> {
        let entries = self.0.lock().clone();
        let oldest = Utc::now() - TimeDelta::minutes(logging.retention_minutes as i64);
        let found =
            entries.into_iter().rev().filter_map(|it| Some((it, session.daemon.runs.find(it.id).ok()?.record())));
        let mut size = 0;
        let fits = |(_, record): &(Logged, Record)| {
            let is_newest = size == 0;
            size += record.extent.bytes.min(logging.max_log_size);
            is_newest || size <= logging.max_total_storage_size
        };
        found.filter(|(_, record)| record.ended_at.is_none_or(|end| end >= oldest)).take_while(fits).collect()
    }
}
