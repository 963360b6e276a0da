//! A run's exit record.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::{Status, Trace};
use crate::sys::Moment;

/// How a run ended. Keepers write this to disk, and later daemons read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exit {
    pub cause: Cause,
    pub code: Option<i32>,
    pub signal: Option<i32>,
    pub ended_at: DateTime<Utc>,
    /// The exit codes of the last pipeline's stages.
    #[serde(default)]
    pub stages: Vec<i32>,
    #[serde(default)]
    pub trace: Trace,
    /// How much output there was by then, gaps included.
    #[serde(default)]
    pub bytes: u64,
    /// The disk refused some of it.
    #[serde(default)]
    pub disk_was_full: bool,
    /// When the shell was last known to live.
    #[serde(default)]
    pub last_alive: Option<Moment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Exited,
    TimedOut,
    Stopped,
    NotStarted(String),
    Lost,
}

impl Exit {
    pub fn without_code(cause: Cause, ended_at: DateTime<Utc>) -> Self {
        let (code, signal, stages, trace, bytes, disk_was_full, last_alive) = Default::default();
        Self { cause, code, signal, ended_at, stages, trace, bytes, disk_was_full, last_alive }
    }

    pub fn status(&self) -> Status {
        match self.cause {
            Cause::Exited if self.code == Some(0) => Status::Completed,
            Cause::Exited | Cause::NotStarted(_) => Status::Failed,
            Cause::TimedOut => Status::TimedOut,
            Cause::Stopped => Status::Stopped,
            Cause::Lost => Status::Lost,
        }
    }
}
