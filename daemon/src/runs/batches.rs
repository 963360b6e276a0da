//! The archiver's thread: it gathers finished runs and other writes, and commits them together.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use chrono::{TimeDelta, Utc};
use tokio::sync::oneshot;

use super::archiver::{Job, Write};
use super::listing::searchable;
use super::maintenance::Maintenance;
use super::{Archiver, Entry, Run, Unarchived};
use crate::keeper::Conclusion;
use crate::model::RunId;
use crate::store::{self, Writer};

const BATCH_EVERY: Duration = Duration::from_millis(250);
const RETRY_AFTER: Duration = Duration::from_secs(3);
/// With history off, how long a finished run can still be read if a reply left some of it out.
const UNKEPT_LIFE: TimeDelta = TimeDelta::minutes(10);

pub(super) struct Worker {
    writer: Writer,
    unarchived: Unarchived,
    handle: Archiver,
    maintenance: Maintenance,
    runs: Vec<Arc<Run>>,
    writes: Vec<Write>,
    is_failing: bool,
}

impl Worker {
    pub fn new(writer: Writer, unarchived: Unarchived, handle: Archiver, maintenance: Maintenance) -> Self {
        Self { writer, unarchived, handle, maintenance, runs: Vec::new(), writes: Vec::new(), is_failing: false }
    }

    pub fn run(mut self, jobs: &Receiver<Job>) {
        let mut batch_at: Option<Instant> = None;
        loop {
            let wake_at = batch_at.map_or(self.maintenance.due(), |time| time.min(self.maintenance.due()));
            let job = jobs.recv_timeout(wake_at.saturating_duration_since(Instant::now()));
            self.handle.queued.fetch_sub(job.is_ok().into(), Ordering::Relaxed);
            match job {
                Ok(Job::Archive(run)) => self.runs.push(run),
                Ok(Job::Write(write)) => self.writes.push(write),
                Ok(Job::RemoveFolder(folder)) => folder.remove(),
                Ok(Job::Flush(done)) => drop(done.send(self.write_batch())),
                Ok(Job::Erase(ids, done)) => {
                    self.write_batch();
                    self.release(|run| !run.header.keep && ids.contains(&run.header.id));
                    let _ = done.send(self.maintenance.erase(&mut self.writer, &ids));
                }
                Ok(Job::Close(done)) => return self.close(jobs, done),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if batch_at.take_if(|time| *time <= Instant::now()).is_some() {
                self.write_batch();
            }
            if self.maintenance.due() <= Instant::now() {
                self.maintenance.step(&mut self.writer);
            }
            if !(self.runs.is_empty() && self.writes.is_empty()) {
                batch_at.get_or_insert(Instant::now() + if self.is_failing { RETRY_AFTER } else { BATCH_EVERY });
            }
        }
    }

    /// Commits what has gathered. A run that cannot be stored stays in its folder, where it can be read, and is tried
    /// again.
    fn write_batch(&mut self) -> bool {
        let is_free = |run: &Run| !run.is_held.load(Ordering::Acquire);
        self.release(|run| !run.header.keep && is_free(run) && is_no_longer_needed(run));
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
        let stored: HashSet<RunId> = ready.iter().filter(is_stored).map(|run| run.header.id).collect();
        self.release(|run| stored.contains(&run.header.id));
        if let (Err(error), false) = (&outcome, self.is_failing) {
            tracing::error!("cannot write history, and will keep trying: {error}");
        }
        self.is_failing = outcome.is_err();
        self.maintenance.note_write();
        outcome.is_ok()
    }

    fn release(&mut self, is_done: impl Fn(&Run) -> bool) {
        for run in self.runs.extract_if(.., |run| is_done(run)) {
            let _ = run.folder_remover.set(self.handle.clone());
            self.unarchived.lock().remove(&run.header.id);
        }
    }

    fn close(mut self, jobs: &Receiver<Job>, done: oneshot::Sender<()>) {
        self.write_batch();
        self.release(|run| !run.header.keep);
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

fn is_no_longer_needed(run: &Run) -> bool {
    let is_old = |conclusion: Arc<Conclusion>| Utc::now() - conclusion.exit.ended_at > UNKEPT_LIFE;
    run.is_shown_whole.load(Ordering::Relaxed) || run.phase().conclusion.is_some_and(is_old)
}

fn store_run(writer: &mut Writer, run: &Arc<Run>) -> store::Result<()> {
    let (record, output) = Entry::InFolder(Arc::clone(run)).snapshot()?;
    writer.add_run(&record, &searchable(&record, &*output)?, &*output)
}
