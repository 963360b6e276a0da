//! Hands work to the one thread that writes to the store.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::backlog::{Backlog, Write};
use super::batches::Batches;
use super::maintenance::{Erasure, Maintenance};
use super::worker::Worker;
use super::{Run, Unarchived, UnreadableRuns};
use crate::config::SettingsSource;
use crate::keeper::RunFolder;
use crate::model::{Login, Record, RunId, Savings};
use crate::store::{Sent, Store, Writer};

const MAX_QUEUED: usize = 256;
/// The longest that anyone waits for the store, however busy or broken it is.
pub(super) const PATIENCE: Duration = Duration::from_secs(3);

pub(super) enum Job {
    Archive(Arc<Run>),
    Write(Write),
    RemoveFolder(RunFolder),
    /// Says whether the writes before it were committed.
    Flush(oneshot::Sender<bool>),
    Erase(Erasure),
    Close(oneshot::Sender<()>),
}

#[derive(Clone)]
pub struct Archiver {
    jobs: Sender<Job>,
    pub(super) queued: Arc<AtomicUsize>,
    /// Finished runs for which the backlog had no place.
    pub(super) left_on_disk: Arc<Mutex<Vec<RunFolder>>>,
}

impl Archiver {
    pub(super) fn start(
        store: &Arc<Store>,
        writer: Option<Writer>,
        unarchived: &Unarchived,
        unreadable: &UnreadableRuns,
        settings: Arc<SettingsSource>,
    ) -> io::Result<Self> {
        let (sender, jobs) = mpsc::channel();
        let archiver = Self { jobs: sender, queued: Arc::default(), left_on_disk: Arc::default() };
        let batches = Batches {
            backlog: Backlog::default(),
            store: Arc::clone(store),
            unarchived: Arc::clone(unarchived),
            unreadable: unreadable.clone(),
            archiver: archiver.clone(),
        };
        let worker = Worker::new(writer, batches, Maintenance::new(settings, Arc::clone(store), unreadable.clone()));
        std::thread::Builder::new().name("archiver".into()).spawn(move || worker.run(&jobs))?;
        Ok(archiver)
    }

    fn send(&self, job: Job) {
        self.queued.fetch_add(1, Ordering::Relaxed);
        let _ = self.jobs.send(job);
    }

    /// Waits if the archiver is far behind. Many clients can end commands faster than its one thread stores them.
    pub async fn keep_pace(&self) {
        if self.queued.load(Ordering::Relaxed) > MAX_QUEUED {
            self.flush().await;
        }
    }

    pub(super) fn archive(&self, run: Arc<Run>) {
        self.send(Job::Archive(run));
    }

    pub(super) fn remove_folder(&self, folder: RunFolder) {
        self.send(Job::RemoveFolder(folder));
    }

    /// Keeps and counts something that an agent was sent about a run.
    pub fn note_delivery(&self, run: RunId, savings: Savings, reply: Option<Sent>) {
        self.send(Job::Write(Write::Delivery(run, savings, reply)));
    }

    pub fn save_login(&self, entry: Login) {
        self.send(Job::Write(Write::Login(entry.into())));
    }

    /// Stores a run that had no keeper, such as a refusal. Its text must be masked. Returns whether it is stored yet.
    pub async fn add(&self, record: Record, output: Vec<u8>) -> bool {
        self.send(Job::Write(Write::Run(record.into(), output)));
        self.flush().await
    }

    /// Returns once what has finished so far is in the store, or with false if it could not be put there.
    pub async fn flush(&self) -> bool {
        let (sender, done) = oneshot::channel();
        self.send(Job::Flush(sender));
        matches!(tokio::time::timeout(PATIENCE, done).await, Ok(Ok(true)))
    }

    /// Deletes finished runs for good. The ids must be in order.
    pub async fn erase(&self, ids: Vec<RunId>) -> io::Result<()> {
        let (sender, done) = oneshot::channel();
        self.send(Job::Erase(Erasure { ids, done: sender }));
        done.await.map_err(io::Error::other)?.map_err(io::Error::other)
    }

    pub(super) async fn close(&self) {
        let (sender, done) = oneshot::channel();
        self.send(Job::Close(sender));
        // What is not stored by then is still in its folder for the next daemon.
        let _ = tokio::time::timeout(PATIENCE, done).await;
    }
}
