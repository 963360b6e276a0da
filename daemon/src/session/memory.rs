//! What a session remembers between calls. The shim keeps a copy, so that it outlasts the daemon.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::client::{Client, Notice, Notify};
use super::folders::{Folders, RootNews};
use super::scope::Scope;
use crate::environ::{Changes, Variables};
use crate::model::{Record, RunId, Status};
use crate::runs::Run;
use crate::shells::Kind;

/// How many runs each table below holds. A wait on one that has dropped out shows it from its start again.
const MAX_RUNS: usize = 256;
/// The marks from this number on are remembered as one.
const MAX_MARK: u32 = 1000;

/// A run with `persist` whose state is still to be taken over, with the scope and shell that it started in.
type Persisting = (Arc<Run>, Scope, Kind);

/// What still ran of a run when the session last heard of it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Left {
    Command,
    /// Only processes that the command had started.
    Children,
}

impl Left {
    pub fn of(record: &Record) -> Option<Self> {
        if record.status == Status::Running {
            Some(Self::Command)
        } else {
            record.children_running.then_some(Self::Children)
        }
    }
}

pub struct Memory {
    state: Mutex<State>,
    pub(super) persisting: Mutex<BTreeMap<RunId, Persisting>>,
    notify: Notify,
}

#[derive(Serialize, Deserialize)]
struct State {
    #[serde(flatten)]
    folders: Folders,
    /// A hash of the tools that the client has listed, and so believes in.
    #[serde(default)]
    listed_tools: Option<u64>,
    #[serde(default)]
    variables: Changes,
    /// How many bytes of each run's output the session has been shown, for runs that were live then.
    #[serde(default)]
    seen: BTreeMap<RunId, u64>,
    /// The same for finished runs, which must not crowd out the others.
    #[serde(skip)]
    seen_finished: BTreeMap<RunId, u64>,
    /// The stretch of a live run's output from which the session has read, beyond what it has seen without a gap.
    #[serde(default)]
    peeked: BTreeMap<RunId, Range<u64>>,
    /// The runs that the session has left running, and has not been told the end of.
    #[serde(default)]
    left: BTreeMap<RunId, Left>,
    /// How many bytes each of those had printed when the session started its last command.
    #[serde(skip)]
    before_last_command: BTreeMap<RunId, u64>,
    /// The numbers of the marks that it has been shown in place of secrets.
    #[serde(default)]
    marks: BTreeSet<u32>,
    /// Runs that were to persist their state and have not, with the reason.
    #[serde(default)]
    unpersisted: BTreeMap<RunId, String>,
}

impl Memory {
    pub(super) fn of(client: &Client, notify: Notify) -> Self {
        let kept = client.state.as_ref().and_then(|state| serde_json::from_str(state).ok());
        let state = kept.unwrap_or_else(|| {
            let (variables, seen, seen_finished, peeked, left, before_last_command, marks, unpersisted) =
                Default::default();
            State {
                folders: Folders::starting_in(client.directory.clone()),
                listed_tools: None,
                variables,
                seen,
                seen_finished,
                peeked,
                left,
                before_last_command,
                marks,
                unpersisted,
            }
        });
        Self { state: Mutex::new(state), persisting: Mutex::default(), notify }
    }

    pub fn directory(&self) -> PathBuf {
        self.state.lock().folders.directory.0.clone().into()
    }

    /// Sets the folder of a session that is being opened, whose shim cannot take notices yet.
    pub fn start_in(&self, directory: PathBuf) {
        self.state.lock().folders.choose(directory);
    }

    /// Moves the session. The caller has checked that the rules allow the folder.
    pub(super) fn set_directory(&self, directory: PathBuf) {
        self.change_folders(|folders| folders.choose(directory));
    }

    pub(super) fn folders(&self) -> Folders {
        self.state.lock().folders.clone()
    }

    /// Some clients give their roots with every call, so the shim hears only of a real change.
    pub(super) fn change_folders(&self, change: impl FnOnce(&mut Folders)) {
        let mut state = self.state.lock();
        let before = state.folders.clone();
        change(&mut state.folders);
        if state.folders != before {
            self.save(&state);
        }
    }

    pub fn root_news(&self) -> Option<RootNews> {
        self.state.lock().folders.news.clone()
    }

    pub fn mark_told(&self, told: &RootNews) {
        self.change_folders(|folders| drop(folders.news.take_if(|news| news == told)));
    }

    pub fn listed_tools(&self) -> Option<u64> {
        self.state.lock().listed_tools
    }

    pub fn set_listed_tools(&self, hash: u64) {
        self.change(|state| state.listed_tools = Some(hash));
    }

    pub(super) fn apply_variables(&self, variables: &mut Variables) {
        variables.apply(&self.state.lock().variables);
    }

    pub(super) fn add_variables(&self, changes: Changes) {
        self.change(|state| state.variables.add(changes));
    }

    /// How many bytes of this run's output the session has been shown.
    pub fn seen(&self, run: RunId) -> u64 {
        let state = self.state.lock();
        state.seen.get(&run).or(state.seen_finished.get(&run)).copied().unwrap_or(0)
    }

    pub fn set_seen(&self, run: RunId, bytes: u64, is_live: bool) {
        if is_live {
            return self.change(|state| insert(&mut state.seen, run, bytes));
        }
        let mut state = self.state.lock();
        state.seen.remove(&run);
        insert(&mut state.seen_finished, run, bytes);
    }

    pub fn peeked(&self, run: RunId) -> Option<Range<u64>> {
        self.state.lock().peeked.get(&run).cloned()
    }

    pub fn set_peeked(&self, run: RunId, peeked: Option<Range<u64>>) {
        if self.peeked(run) != peeked {
            self.change(|state| match peeked {
                Some(bytes) => insert(&mut state.peeked, run, bytes),
                None => drop(state.peeked.remove(&run)),
            });
        }
    }

    pub fn before_last_command(&self, run: RunId) -> u64 {
        self.state.lock().before_last_command.get(&run).copied().unwrap_or(0)
    }

    pub(super) fn set_before_last_command(&self, sizes: BTreeMap<RunId, u64>) {
        self.state.lock().before_last_command = sizes;
    }

    pub fn left_runs(&self) -> Vec<(RunId, Left)> {
        self.state.lock().left.iter().map(|(run, left)| (*run, *left)).collect()
    }

    /// Gives `change` what the session knows to be left of a run, and keeps what it returns. Returns the former.
    pub fn change_left(&self, run: RunId, change: impl FnOnce(Option<Left>) -> Option<Left>) -> Option<Left> {
        let mut state = self.state.lock();
        let before = state.left.get(&run).copied();
        match change(before) {
            after if after == before => return before,
            Some(left) => insert(&mut state.left, run, left),
            None => drop(state.left.remove(&run)),
        }
        self.save(&state);
        before
    }

    pub fn add_shown_marks(&self, numbers: impl Iterator<Item = u32>) {
        let mut state = self.state.lock();
        let known = state.marks.len();
        state.marks.extend(numbers.map(|number| number.min(MAX_MARK)));
        if state.marks.len() > known {
            self.save(&state);
        }
    }

    pub(super) fn was_shown_mark(&self, number: u32) -> bool {
        self.state.lock().marks.contains(&number.min(MAX_MARK))
    }

    pub(super) fn unpersisted(&self, run: RunId) -> Option<String> {
        self.state.lock().unpersisted.get(&run).cloned()
    }

    pub(super) fn set_unpersisted(&self, run: RunId, reason: Option<String>) {
        self.change(|state| match reason {
            Some(reason) => insert(&mut state.unpersisted, run, reason),
            None => drop(state.unpersisted.remove(&run)),
        });
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        self.save(&state);
    }

    fn save(&self, state: &State) {
        if let Ok(state) = serde_json::to_string(state) {
            (self.notify)(Notice::State(state));
        }
    }
}

/// Drops the oldest run from a table that is full.
fn insert<T>(table: &mut BTreeMap<RunId, T>, run: RunId, value: T) {
    if table.len() >= MAX_RUNS && !table.contains_key(&run) {
        table.pop_first();
    }
    table.insert(run, value);
}
