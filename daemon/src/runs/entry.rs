//! One run, wherever its output is.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::folder_output::FolderOutput;
use super::{Run, Runs};
use crate::compress;
use crate::model::{Record, RunId, Screen, Source, Status};
use crate::store::{self, Store, StoredOutput};
use crate::terminal::Wanted;
use crate::text::Returns;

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
    /// With why history cannot be written.
    #[error("Run {0} is not in the history, but may be waiting to be stored: {1}.")]
    Unwritten(RunId, String),
    #[error(transparent)]
    Unreadable(#[from] store::Error),
}

impl Runs {
    /// The run of a record that has just been listed.
    pub fn entry_of(&self, record: &Record) -> Entry {
        let stored = || Entry::Stored(Arc::new(record.clone()), Arc::clone(&self.store));
        self.unarchived.lock().get(&record.id).cloned().map_or_else(stored, Entry::InFolder)
    }

    /// Blocks.
    pub fn find(&self, id: RunId) -> Result<Entry, Missing> {
        if let Some(run) = self.unarchived.lock().get(&id) {
            return Ok(Entry::InFolder(Arc::clone(run)));
        }
        match self.store.find(id)? {
            Some(record) => Ok(Entry::Stored(Arc::new(record), Arc::clone(&self.store))),
            None if self.store.was_removed(id)? => Err(Missing::Expired(id)),
            None => {
                Err(self.store.troubles.unwritable().map_or(Missing::Unknown(id), |why| Missing::Unwritten(id, why)))
            }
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

    /// How the carriage returns in its output are read.
    pub fn returns(&self) -> Returns {
        match self {
            Self::InFolder(run) => compress::returns_of(&run.header.command, run.header.interactive),
            Self::Stored(record, _) => compress::returns_of(&record.command, record.on_terminal),
        }
    }

    /// The run, while any of its processes lives.
    pub fn live(&self) -> Option<&Arc<Run>> {
        match self {
            Self::InFolder(run) => Some(run).filter(|run| !run.phase().is_finished),
            Self::Stored(..) => None,
        }
    }

    pub fn is_lost(&self) -> bool {
        match self {
            Self::InFolder(run) => run.record_in(&run.phase()).status == Status::Lost,
            Self::Stored(record, _) => record.status == Status::Lost,
        }
    }

    /// What its terminal shows now, or showed last. With `seen`, also the rows that have scrolled off and are news to a
    /// reader of so many bytes.
    pub async fn screen(&self, seen: Option<u64>) -> Option<Arc<Screen>> {
        match self {
            Self::InFolder(run) => run.screen(Wanted { scrolled_since: seen, painted: false }).await,
            Self::Stored(record, _) => record.trace.screen.clone(),
        }
    }

    /// Whether the run is, or will be, in history.
    pub fn is_kept(&self) -> bool {
        !matches!(self, Self::InFolder(run) if !run.header.keep)
    }

    /// The output as it stands now. Blocks.
    pub fn output(&self) -> io::Result<Arc<dyn Source>> {
        Ok(match self {
            Self::InFolder(run) => Arc::new(FolderOutput::of(run)?),
            Self::Stored(record, store) => Arc::new(StoredOutput { store: Arc::clone(store), run: record.id }),
        })
    }

    /// The record and the output as they stand at one moment. Blocks.
    pub fn snapshot(&self) -> io::Result<(Record, Arc<dyn Source>)> {
        match self {
            Self::InFolder(run) => FolderOutput::with_record(run),
            Self::Stored(record, _) => Ok((Record::clone(record), self.output()?)),
        }
    }

    /// The record as it stands now. An output that cannot be read counts as empty. Blocks.
    pub fn record(&self) -> Record {
        match self {
            Self::InFolder(run) => self.snapshot().map_or_else(|_| run.record_in(&run.phase()), |(record, _)| record),
            Self::Stored(record, _) => Record::clone(record),
        }
    }
}
