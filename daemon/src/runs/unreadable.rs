//! The folders of runs that could not be read. They are set aside for their owner, and go when their runs do.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::{Entry, Run};
use crate::keeper::RunFolder;
use crate::model::{Chunk, Loss, Place, Position, Record, RunId, Source};
use crate::store::{self, Store, Writer};
use crate::sys;

#[derive(Clone)]
pub struct UnreadableRuns(pub(super) PathBuf);

impl UnreadableRuns {
    pub fn in_runs(runs: &Path) -> Self {
        Self(runs.join("unreadable"))
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.0.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    /// Stores the run's record, with its output as far as that can be read.
    pub(super) fn salvage(run: &Arc<Run>, writer: &mut Writer) -> store::Result<()> {
        let entry = Entry::InFolder(Arc::clone(run));
        let output = entry.output().unwrap_or_else(|_| Arc::new(Chunk::whole(b"")));
        writer.add_run(&Record { loss: Some(Loss::Unreadable), ..entry.record() }, &UpToError(output))
    }

    /// Without an id, the folder keeps its name.
    pub(super) fn set_aside(&self, folder: &RunFolder, id: Option<RunId>) {
        let name = id.map_or_else(|| folder.0.file_name().unwrap_or_default().to_owned(), |id| id.to_string().into());
        if let Err(error) = sys::make_private_folder(&self.0).and_then(|()| fs::rename(&folder.0, self.0.join(name))) {
            tracing::warn!("cannot set {} aside: {error}", folder.0.display());
        }
    }

    /// Removes the folders whose runs have left the store, and those without a record once they are too old.
    pub(super) fn sweep(&self, store: &Store, ended_before: Option<DateTime<Utc>>) {
        for folder in self.folders() {
            let has_expired = match folder.file_name().and_then(|name| name.to_str()?.parse().ok()) {
                Some(id) => store.find(id).is_ok_and(|record| record.is_none()),
                None => {
                    folder.metadata().and_then(|it| it.modified()).is_ok_and(|time| Some(time.into()) < ended_before)
                }
            };
            if has_expired {
                RunFolder(folder).remove();
            }
        }
    }
}

/// An output that ends where it cannot be read.
struct UpToError(Arc<dyn Source>);

impl Source for UpToError {
    fn seek(&self, position: Position) -> io::Result<Place> {
        self.0.seek(position)
    }

    fn read(&self, from: Place, buffer: &mut Vec<u8>) -> io::Result<Option<Place>> {
        Ok(self.0.read(from, buffer).unwrap_or_default())
    }
}
