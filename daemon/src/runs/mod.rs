//! Every run, live or stored: starting, watching, finding, recovering and archiving.
//!
//! A run is served from its folder until the archiver has committed it to the store, so no reply waits for SQLite.

mod archiver;
mod backlog;
mod batches;
mod entry;
mod folder_output;
mod listing;
mod maintenance;
mod run;
mod spare;
mod unreadable;
mod unwatched;
mod watch;
mod worker;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::Utc;
use parking_lot::Mutex;
use shellkeep_link::hello::json_line;
use tokio::io::AsyncWriteExt;

pub use archiver::Archiver;
pub use entry::{Entry, Missing};
pub use run::{Hold, Phase, Run};
use spare::Spare;
pub use unreadable::UnreadableRuns;

use crate::config::SettingsSource;
use crate::keeper::{RunFolder, Spec};
use crate::model::{IdSource, Loss, RunId};
use crate::store::{self, Store};
use crate::sys;

/// The runs that are not in the store yet.
type Unarchived = Arc<Mutex<BTreeMap<RunId, Arc<Run>>>>;

pub struct Runs {
    pub store: Arc<Store>,
    pub archiver: Archiver,
    pub unreadable: UnreadableRuns,
    unarchived: Unarchived,
    /// Runs that have a process, or are about to.
    active: AtomicUsize,
    ids: Mutex<IdSource>,
    spare: Arc<Spare>,
}

impl Runs {
    /// Adopts what earlier daemons left in `folder`. Commands can run even while the store cannot be opened yet.
    pub fn open(folder: PathBuf, store: Arc<Store>, settings: Arc<SettingsSource>) -> store::Result<Arc<Self>> {
        let (writer, last) = match store.open() {
            Err(error) if error.may_pass() => {
                store.troubles.set_unwritable(Some(error.to_string()));
                (None, RunId::default())
            }
            writer => (Some(writer?), store.last_id()?),
        };
        let _ = store.reserve.refill();
        let (unarchived, unreadable) = (Unarchived::default(), UnreadableRuns::in_runs(&folder));
        let runs = Arc::new(Self {
            ids: Mutex::new(IdSource { last }),
            archiver: Archiver::start(&store, writer, &unarchived, &unreadable, settings)?,
            store,
            unreadable,
            spare: Spare::new(folder.clone()),
            unarchived,
            active: AtomicUsize::new(0),
        });
        RunFolder::all_in(&folder).into_iter().for_each(|folder| runs.recover(folder));
        Ok(runs)
    }

    /// Takes back some of the runs that were left on the disk while history could not be written, if now it can.
    pub fn take_back(self: &Arc<Self>) {
        if self.store.troubles.unwritable().is_none() {
            let mut left = self.archiver.left_on_disk.lock();
            let from = left.len().saturating_sub(backlog::MOST_RUNS / 4);
            left.drain(from..).for_each(|folder| self.recover(folder));
        }
    }

    /// Starts a keeper ahead of the next command. Each command does the same for the one after it.
    pub fn get_ready(&self) {
        self.spare.replenish();
    }

    pub fn next_id(&self) -> RunId {
        self.ids.lock().next(Utc::now(), uuid::Uuid::new_v4().as_u128() as u16)
    }

    pub fn active(&self) -> usize {
        self.active.load(Ordering::Relaxed)
    }

    /// Hands the command to a keeper, unless `limit` runs are active. A task sees to it, so that a caller that goes away
    /// cannot leave a run that nobody watches.
    pub async fn start(self: &Arc<Self>, spec: Spec, limit: usize) -> io::Result<Hold> {
        let (runs, admit) = (Arc::clone(self), |active| (active < limit).then_some(active + 1));
        self.active.fetch_update(Ordering::Relaxed, Ordering::Relaxed, admit).map_err(|_| {
            io::Error::other(format!("{limit} commands are running, which is the limit (limits.concurrent_runs)"))
        })?;
        let starting =
            async move { runs.hand_over(spec).await.inspect_err(|_| _ = runs.active.fetch_sub(1, Ordering::Relaxed)) };
        tokio::spawn(starting).await?
    }

    async fn hand_over(self: &Arc<Self>, mut spec: Spec) -> io::Result<Hold> {
        let mut tries_left = 2;
        let keeper = loop {
            let mut keeper = self.spare.take().await?;
            spec.header.keeper_pid = keeper.process.id().unwrap_or_default();
            tries_left -= 1;
            // A spare that has died read no whole spec, so trying another runs nothing twice.
            let written = keeper.orders.write_all(&json_line(&spec)?).await;
            // On Windows only the flush finds out that the write failed.
            match written.and(keeper.orders.flush().await) {
                Ok(()) => break keeper,
                Err(_) if tries_left > 0 => keeper.folder.remove(),
                Err(error) => return Err(error),
            }
        };
        let (run, orders) = self.register(spec.header, keeper.folder.clone());
        let hold = Hold::new(&run);
        self.spare.replenish_after(Arc::clone(&run));
        tokio::spawn(Arc::clone(self).watch_own(run, keeper, orders));
        Ok(hold)
    }

    pub fn live(&self) -> Vec<Arc<Run>> {
        self.unarchived.lock().values().filter(|run| !run.phase().is_finished).cloned().collect()
    }

    /// The innermost run that this process belongs to.
    pub fn around(&self, pid: Option<u32>) -> Option<Arc<Run>> {
        let mut live = self.live();
        // A dead keeper's id may be anyone's.
        live.retain(|run| run.phase().loss != Some(Loss::Unwatched));
        let live = Some(live).filter(|live| !live.is_empty())?;
        sys::ancestors(pid?).iter().find_map(|pid| live.iter().find(|run| run.header.keeper_pid == *pid)).cloned()
    }

    pub async fn stop_all(&self) {
        futures_util::future::join_all(self.live().iter().map(|run| run.stop())).await;
    }

    /// Ends the runs whose folders have been deleted, since no later daemon could find them.
    pub async fn stop_unreachable(&self) {
        let live = self.live();
        futures_util::future::join_all(live.iter().filter(|run| !run.folder.has_keeper()).map(|run| run.stop())).await;
    }

    /// Stores what has finished. Live runs go on, for the next daemon to adopt.
    pub async fn close(&self) {
        self.spare.dismiss().await;
        self.archiver.close().await;
    }
}
