//! Hands work to the one thread that writes to the store.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use tokio::sync::oneshot;

use super::batches::Worker;
use super::listing::searchable;
use super::maintenance::Maintenance;
use super::{Run, Unarchived};
use crate::config::SettingsSource;
use crate::keeper::RunFolder;
use crate::model::{Chunk, Login, Record, RunId, Savings};
use crate::store::{self, Writer};

const MAX_QUEUED: usize = 256;
/// The longest that anyone waits for the store, however busy or broken it is.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) type Write = Box<dyn FnOnce(&mut Writer) -> store::Result<()> + Send>;

pub(super) enum Job {
    Archive(Arc<Run>),
    Write(Write),
    RemoveFolder(RunFolder),
    /// Says whether the writes before it were committed.
    Flush(oneshot::Sender<bool>),
    Erase(Vec<RunId>, oneshot::Sender<store::Result<usize>>),
    Close(oneshot::Sender<()>),
}

#[derive(Clone)]
pub struct Archiver {
    jobs: Sender<Job>,
    pub(super) queued: Arc<AtomicUsize>,
}

impl Archiver {
    pub(super) fn start(writer: Writer, unarchived: Unarchived, settings: Arc<SettingsSource>) -> io::Result<Self> {
        let (sender, jobs) = mpsc::channel();
        let archiver = Self { jobs: sender, queued: Arc::default() };
        let worker = Worker::new(writer, unarchived, archiver.clone(), Maintenance::new(settings));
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

    fn write(&self, write: impl FnOnce(&mut Writer) -> store::Result<()> + Send + 'static) {
        self.send(Job::Write(Box::new(write)));
    }

    /// Counts something that an agent was sent about a run.
    pub fn note_delivery(&self, run: RunId, savings: Savings, reply: Option<String>) {
        self.write(move |writer| writer.add_delivery(run, savings, reply.as_deref()));
    }

    pub fn save_login(&self, entry: Login) {
        self.write(move |writer| writer.save_login(&entry));
    }

    /// Stores a run that had no keeper, such as a refusal. Its text must be masked. Returns whether it is stored.
    pub async fn add(&self, mut record: Record, output: Vec<u8>, reply: Option<(Savings, String)>) -> bool {
        let later = self.clone();
        self.write(move |writer| {
            let whole = Chunk::whole(&output);
            record.extent = whole.extent();
            if let Some((savings, text)) = reply {
                writer.add_delivery(record.id, savings, Some(&text))?;
            }
            let text = searchable(&record, &whole)?;
            if writer.add_unindexed(&record, &text, &whole)? {
                // The caller need not wait for the index. It comes at once all the same, before any later flush.
                later.write(move |writer| writer.index(&record, &text));
                later.send(Job::Flush(oneshot::channel().0));
            }
            Ok(())
        });
        self.flush().await
    }

    /// Returns once what has finished so far is in the store, or with false if it could not be put there.
    pub async fn flush(&self) -> bool {
        let (sender, done) = oneshot::channel();
        self.send(Job::Flush(sender));
        matches!(tokio::time::timeout(PATIENCE, done).await, Ok(Ok(true)))
    }

    /// Deletes finished runs for good. Returns how many there were.
    pub async fn erase(&self, ids: Vec<RunId>) -> io::Result<usize> {
        let (sender, done) = oneshot::channel();
        self.send(Job::Erase(ids, sender));
        done.await.map_err(io::Error::other)?.map_err(io::Error::other)
    }

    pub(super) async fn close(&self) {
        let (sender, done) = oneshot::channel();
        self.send(Job::Close(sender));
        // What is not stored by then is still in its folder for the next daemon.
        let _ = tokio::time::timeout(PATIENCE, done).await;
    }
}
