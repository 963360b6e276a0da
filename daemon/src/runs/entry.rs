//! One run, wherever its output is.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::{Run, Runs};
use crate::model::{Position, Record, RunId, Visit};
use crate::store::{self, Store};

#[derive(Clone)]
pub enum Entry {
    InFolder(Arc<Run>),
    Stored(Arc<Record>, Arc<Store>),
}

#[derive(Debug, thiserror::Error)]
pub enum Missing {
    #[error("Unknown executionId {0}: no such run is in the history.")]
    Unknown(RunId),
    #[error("Run {0} has expired: it was removed from the history for its age, for space or by its owner.")]
    Expired(RunId),
    #[error(transparent)]
    Unreadable(#[from] store::Error),
}

impl Runs {
    /// Blocks.
    pub fn find(&self, id: RunId) -> Result<Entry, Missing> {
        if let Some(run) = self.unarchived.lock().get(&id) {
            return Ok(Entry::InFolder(Arc::clone(run)));
        }
        match self.store.find(id)? {
            Some(record) => Ok(Entry::Stored(Arc::new(record), Arc::clone(&self.store))),
            None if self.store.was_removed(id)? => Err(Missing::Expired(id)),
            None => Err(Missing::Unknown(id)),
        }
    }
}

impl Entry {
    pub fn id(&self) -> RunId {
        match self {
            Self::InFolder(run) => run.header.id,
            Self::Stored(record, _) => record.id,
        }
    }

    pub fn directory(&self) -> &Path {
        match self {
            Self::InFolder(run) => Path::new(&run.header.directory),
            Self::Stored(record, _) => &record.directory,
        }
    }

    /// The run, while any of its processes lives.
    pub fn live(&self) -> Option<&Arc<Run>> {
        match self {
            Self::InFolder(run) => Some(run).filter(|run| !run.phase().is_finished),
            Self::Stored(..) => None,
        }
    }

    /// Whether the run is, or will be, in history.
    pub fn is_kept(&self) -> bool {
        !matches!(self, Self::InFolder(run) if !run.header.keep)
    }

    /// Blocks.
    pub fn record(&self) -> Record {
        match self {
            Self::InFolder(run) => run.record(),
            Self::Stored(record, _) => Record::clone(record),
        }
    }

    /// Visits the output in order, starting at or before `from`. Blocks.
    pub fn scan(&self, from: Position, visit: Visit) -> io::Result<()> {
        match self {
            Self::InFolder(run) => run.scan(from, visit),
            Self::Stored(record, store) => store.scan(record.id, from, visit).map_err(io::Error::other),
        }
    }
}
