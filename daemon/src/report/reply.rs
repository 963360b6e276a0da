//! What a tool answers.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::news::News;
use crate::model::Record;
use crate::runs::{Entry, Hold};
use crate::session::{LastReply, Left, NotRun, RootNews};
use crate::text;

/// The most of an error that is kept, since it may quote what it was given.
const LONGEST_ERROR: usize = 4000;

#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub is_error: bool,
    pub meta: Map<String, Value>,
    /// Counts for nothing until the reply is delivered.
    #[serde(skip)]
    pub receipt: Option<Receipt>,
    /// The ends of other runs that it tells of.
    #[serde(skip)]
    pub news: Option<Arc<News>>,
    /// The highest mark of the runs that it quotes.
    #[serde(skip)]
    pub marks: u32,
}

/// What a reply tells its reader of a run's output.
pub struct Receipt {
    pub(super) entry: Entry,
    /// What it says is still running.
    pub(super) left: Option<Left>,
    pub(super) tells_status: bool,
    /// It answers the call that started the run.
    pub(super) is_first: bool,
    pub(super) covers: Range<u64>,
    /// From the first byte that it shows to the last.
    pub(super) spans: Range<u64>,
    pub(super) is_summary: bool,
    pub(super) omits_nothing: bool,
    pub(super) root_news: Option<RootNews>,
    pub(super) for_rerun: Option<LastReply>,
    /// Its text may be kept in history.
    pub(super) is_storable: bool,
    /// Keeps the archiver off the run, so that the run is not stored before its reply.
    pub hold: Option<Hold>,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(text::start(&text.into().replace('\0', "\\0"), LONGEST_ERROR)) }
    }

    /// Keeps its text out of history, since an argument may be a secret.
    pub fn quoting_arguments(mut self) -> Self {
        self.receipt.iter_mut().for_each(|receipt| receipt.is_storable = false);
        self
    }

    /// The reply to a command that the rules refused names its record. That to one which could not start does not.
    pub fn about_refusal(self, why: &NotRun) -> Self {
        if let NotRun::Blocked(record, _) = why { self.about(record) } else { self }
    }

    /// Adds the run's id and status, for programs.
    pub fn about(mut self, record: &Record) -> Self {
        self.meta.insert("executionId".into(), record.id.to_string().into());
        self.meta.insert("status".into(), record.status.name().into());
        self.meta.insert("exitCode".into(), record.exit_code.into());
        self.marks = record.marks;
        self
    }
}
