//! What is known of a run at one moment.

use std::cell::OnceCell;
use std::io;
use std::sync::Arc;

use super::failure::Failure;
use super::limit::Limit;
use crate::config::Settings;
use crate::model::{Login, Record, Source};
use crate::output::Line;
use crate::runs::Entry;
use crate::session::RootNews;

/// Why a run is being reported, which decides how much is said of its status.
#[derive(Debug, PartialEq)]
pub enum Occasion {
    /// The reply to the call that started it.
    Start,
    /// A later reply that tells how it stands, with the line that ended a wait, if one did.
    Update(Option<Line>),
    /// The caller wants only text. The status is told only if that text may not be all.
    Read,
}

/// Something that the reader should know, and that only its own session can tell.
#[derive(Debug)]
pub enum SessionNote {
    /// The command was `cd` alone, which does nothing for later calls.
    FolderForgotten,
    /// Why `persist` could not do all of its job.
    NotPersisted(String),
    Root(RootNews),
}

pub struct Report {
    pub entry: Entry,
    pub record: Record,
    /// As it stood when the record was taken.
    pub output: Arc<dyn Source>,
    pub occasion: Occasion,
    pub session_notes: Vec<SessionNote>,
    pub settings: Arc<Settings>,
    pub limit: Limit,
    /// What the reader's own shell has, which may explain a name that was not found.
    pub login: Option<Arc<Login>>,
    /// Found when first asked for, since that reads the output.
    failure: OnceCell<Option<Failure>>,
}

#[derive(Debug, thiserror::Error)]
#[error("{} cannot be read: {error}", if *is_first_reply { "The command ran, but its output" } else { "The output" })]
pub struct Unreadable {
    error: io::Error,
    is_first_reply: bool,
}

impl From<Unreadable> for String {
    fn from(error: Unreadable) -> Self {
        error.to_string()
    }
}

impl Occasion {
    pub fn unreadable(&self, error: io::Error) -> Unreadable {
        Unreadable { error, is_first_reply: *self == Self::Start }
    }
}

impl Report {
    /// Blocks, as does every method that reads the output.
    pub fn of(entry: Entry, occasion: Occasion, settings: Arc<Settings>) -> Result<Self, Unreadable> {
        let (record, output) = entry.snapshot().map_err(|error| occasion.unreadable(error))?;
        let limit = Limit::NONE.within(settings.limits.reply_bytes.count());
        Ok(Self {
            entry,
            record,
            output,
            occasion,
            session_notes: Vec::new(),
            settings,
            limit,
            login: None,
            failure: OnceCell::new(),
        })
    }

    /// `None` unless the run has failed, and the occasion calls for saying so.
    pub fn failure(&self) -> Option<&Failure> {
        let failure = Some(&self.failure).filter(|_| self.occasion != Occasion::Read)?;
        failure.get_or_init(|| Failure::of(&self.record, &self.output, self.login.as_deref())).as_ref()
    }

    pub fn is_on_terminal(&self) -> bool {
        matches!(&self.entry, Entry::InFolder(run) if run.header.interactive)
            && (self.record.is_live() || self.occasion == Occasion::Start)
    }
}
