//! The thread that does all writing to the store, in batches.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use chrono::{TimeDelta, Utc};
use tokio::sync::oneshot;

use super::chores::Chores;
use super::listing::searchable;
use super::{Run, Unarchived};
use crate::config::SettingsSource;
use crate::keeper::RunFolder;
use crate::model::{Chunk, LoginPath, Record, RunId, Savings, Visit};
use crate::store::{self, Writer};

const BATCH_EVERY: Duration = Duration::from_millis(250);
const MAX_QUEUED: usize = 256;
const RETRY_AFTER: Duration = Duration::from_secs(3);
/// With history off, how long a finished run can still be read if a reply left some of it out.
const UNKEPT_LIFE: TimeDelta = TimeDelta::minutes(10);
/// Those who wait for the store are not held up for longer, however busy or broken it is.
const PATIENCE: Duration = Duration::from_secs(3);

type Write = Box<dyn FnOnce(&mut Writer) -> store::Result<()> + Send>;

enum Job {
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
    queued: Arc<AtomicUsize>,
}

impl Archiver {
    pub(super) fn start(writer: Writer, unarchived: Unarchived, settings: Arc<SettingsSource>) -> io::Result<Self> {
        let (sender, jobs) = mpsc::channel();
        let archiver = Self { jobs: sender, queued: Arc::default() };
        let (handle, chores) = (archiver.clone(), Chores::new(settings));
        let worker =
            Worker { writer, unarchived, handle, chores, runs: Vec::new(), writes: Vec::new(), is_failing: false };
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

    pub fn save_login_path(&self, entry: LoginPath) {
        self.write(move |writer| writer.save_login_path(&entry));
    }

    /// Stores a run that had no keeper, such as a refusal. Its text must be masked. Returns whether it is stored.
    pub async fn add(&self, mut record: Record, output: Vec<u8>, reply: Option<(Savings, String)>) -> bool {
        let later = self.clone();
        self.write(move |writer| {
            let whole = Chunk { offset: 0, first_line: 1, bytes: &output };
            record.extent = whole.extent();
            if let Some((savings, text)) = reply {
                writer.add_delivery(record.id, savings, Some(&text))?;
            }
            let scan = |visit: Visit| {
                let _ = whole.pieces().try_for_each(visit);
                Ok(())
            };
            let text = searchable(&record, &|_, visit| scan(visit))?;
            if writer.add_unindexed(&record, &text, &scan)? {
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

struct Worker {
    writer: Writer,
    unarchived: Unarchived,
    handle: Archiver,
    chores: Chores,
    runs: Vec<Arc<Run>>,
    writes: Vec<Write>,
    is_failing: bool,
}

impl Worker {
    fn run(mut self, jobs: &Receiver<Job>) {
        let mut batch_at: Option<Instant> = None;
        loop {
            let wake_at = batch_at.map_or(self.chores.due(), |time| time.min(self.chores.due()));
            let job = jobs.recv_timeout(wake_at.saturating_duration_since(Instant::now()));
            self.handle.queued.fetch_sub(job.is_ok().into(), Ordering::Relaxed);
            match job {
                Ok(Job::Archive(run)) => self.runs.push(run),
                Ok(Job::Write(write)) => self.writes.push(write),
                Ok(Job::RemoveFolder(folder)) => folder.remove(),
                Ok(Job::Flush(done)) => drop(done.send(self.write_batch())),
                Ok(Job::Erase(ids, done)) => {
                    self.write_batch();
                    self.let_go_of(|run| !run.header.keep && ids.contains(&run.header.id));
                    let _ = done.send(self.chores.erase(&mut self.writer, &ids));
                }
                Ok(Job::Close(done)) => return self.close(jobs, done),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if batch_at.take_if(|time| *time <= Instant::now()).is_some() {
                self.write_batch();
            }
            if self.chores.due() <= Instant::now() {
                self.chores.step(&mut self.writer);
            }
            if !(self.runs.is_empty() && self.writes.is_empty()) {
                batch_at.get_or_insert(Instant::now() + if self.is_failing { RETRY_AFTER } else { BATCH_EVERY });
            }
        }
    }

    /// A run that cannot be stored stays in its folder, where it can be read, and is tried again.
    fn write_batch(&mut self) -> bool {
        let is_free = |run: &Run| !run.is_held.load(Ordering::Acquire);
        self.let_go_of(|run| !run.header.keep && is_free(run) && has_served(run));
        let ready: Vec<_> = self.runs.iter().filter(|run| run.header.keep && is_free(run)).cloned().collect();
        let writes = std::mem::take(&mut self.writes);
        if ready.is_empty() && writes.is_empty() {
            return true;
        }
        let outcome = self.writer.batch(|writer| {
            writes.into_iter().try_for_each(|write| write(writer))?;
            ready.iter().try_for_each(|run| store_run(writer, run))
        });
        // One run's trouble must not keep the others out.
        let is_stored = |run: &&Arc<Run>| match &outcome {
            Err(store::Error::Io(_)) => self.writer.batch(|writer| store_run(writer, run)).is_ok(),
            outcome => outcome.is_ok(),
        };
        let stored: std::collections::HashSet<RunId> =
            ready.iter().filter(is_stored).map(|run| run.header.id).collect();
        self.let_go_of(|run| stored.contains(&run.header.id));
        if let (Err(error), false) = (&outcome, self.is_failing) {
            tracing::error!("cannot write history, and will keep trying: {error}");
        }
        self.is_failing = outcome.is_err();
        self.chores.note_write();
        outcome.is_ok()
    }

    fn let_go_of(&mut self, is_done: impl Fn(&Run) -> bool) {
        for run in self.runs.extract_if(.., |run| is_done(run)) {
            let _ = run.janitor.set(self.handle.clone());
            self.unarchived.lock().remove(&run.header.id);
        }
    }

    fn close(mut self, jobs: &Receiver<Job>, done: oneshot::Sender<()>) {
        self.write_batch();
        self.let_go_of(|run| !run.header.keep);
        for job in jobs.try_iter() {
            if let Job::RemoveFolder(folder) = job {
                folder.remove();
            }
        }
        let _ = self.writer.shrink_log();
        drop(self);
        let _ = done.send(());
    }
}

fn has_served(run: &Run) -> bool {
    let is_old = |conclusion: Arc<crate::keeper::Conclusion>| Utc::now() - conclusion.exit.ended_at > UNKEPT_LIFE;
    run.is_shown_whole.load(Ordering::Relaxed) || run.phase().conclusion.is_some_and(is_old)
}

fn store_run(writer: &mut Writer, run: &Run) -> store::Result<()> {
    let record = run.record();
    let text = searchable(&record, &|from, visit| run.scan(from, visit))?;
    writer.add_run(&record, &text, &|visit| run.scan(crate::model::Position::Offset(0), visit))
}
