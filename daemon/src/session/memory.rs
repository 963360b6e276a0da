//! What a session remembers between calls. The shim keeps a copy, so that it outlasts the daemon.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shellkeep_link::hello::OsText;
use tokio_util::sync::CancellationToken;

use super::{Client, Notice, Session};
use crate::environ::Changes;
use crate::model::RunId;

/// A run that has dropped out of these is read from its start again.
const MAX_CURSORS: usize = 256;

#[derive(Serialize, Deserialize)]
pub(super) struct Memory {
    directory: OsText,
    #[serde(default)]
    pub variables: Changes,
    /// How many bytes of each run's output the session has been told about, in runs that were live then.
    #[serde(default)]
    seen: BTreeMap<RunId, u64>,
    /// The same for finished runs, which must not crowd out the others.
    #[serde(skip)]
    seen_finished: BTreeMap<RunId, u64>,
    /// Runs that were to persist their state and have not, with the reason that a wait should give.
    #[serde(default)]
    pub unpersisted: BTreeMap<RunId, String>,
    /// Those of them that this daemon is following. Each token is cancelled when that is done.
    #[serde(skip)]
    pub persisting: BTreeMap<RunId, CancellationToken>,
}

impl Memory {
    pub fn of(client: &Client) -> Self {
        let kept = client.state.as_ref().and_then(|state| serde_json::from_str(state).ok());
        kept.unwrap_or_else(|| Self {
            directory: OsText(client.directory.clone().into()),
            variables: Changes::default(),
            seen: BTreeMap::new(),
            seen_finished: BTreeMap::new(),
            unpersisted: BTreeMap::new(),
            persisting: BTreeMap::new(),
        })
    }
}

impl Session {
    pub fn directory(&self) -> PathBuf {
        self.memory.lock().directory.0.clone().into()
    }

    /// Unless the session is being resumed. The sandbox stays drawn around the client's own folder.
    pub fn start_in(&self, directory: PathBuf) {
        if self.client.state.is_none() {
            self.memory.lock().directory = OsText(directory.into());
        }
    }

    /// The caller has checked that the rules allow it.
    pub fn set_directory(&self, directory: PathBuf) {
        self.remember(|memory| memory.directory = OsText(directory.into()));
    }

    pub fn seen(&self, run: RunId) -> u64 {
        let memory = self.memory.lock();
        memory.seen.get(&run).max(memory.seen_finished.get(&run)).copied().unwrap_or(0)
    }

    pub fn mark_seen(&self, run: RunId, bytes: u64, is_live: bool) {
        let bytes = bytes.max(self.seen(run));
        let note = |cursors: &mut BTreeMap<RunId, u64>| {
            if cursors.len() >= MAX_CURSORS && !cursors.contains_key(&run) {
                cursors.pop_first();
            }
            cursors.insert(run, bytes);
        };
        if is_live {
            return self.remember(|memory| note(&mut memory.seen));
        }
        let mut memory = self.memory.lock();
        memory.seen.remove(&run);
        note(&mut memory.seen_finished);
    }

    pub(super) fn remember(&self, change: impl FnOnce(&mut Memory)) {
        let mut memory = self.memory.lock();
        change(&mut memory);
        if let Ok(state) = serde_json::to_string(&*memory) {
            (self.notify)(Notice::State(state));
        }
    }
}
