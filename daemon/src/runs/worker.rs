//! The archiver's thread: it takes jobs, and decides when to write a batch and when to do a step of maintenance.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::archiver::{Job, PATIENCE};
use super::backlog::Waiting;
use super::batches::Batches;
use super::maintenance::{Erasure, Maintenance};
use crate::store::{self, Writer};

const BATCH_EVERY: Duration = Duration::from_millis(250);
const RETRY_AFTER: Duration = Duration::from_secs(1);

pub(super) struct Worker {
    /// `None` until the store has opened, which a full disk or a lock can put off.
    writer: Option<Writer>,
    batches: Batches,
    maintenance: Maintenance,
    batch_at: Option<Instant>,
}

impl Worker {
    pub fn new(writer: Option<Writer>, batches: Batches, maintenance: Maintenance) -> Self {
        Self { writer, batches, maintenance, batch_at: None }
    }

    /// The last batch failed, or the store has not opened, and the next try is not to be hurried.
    fn is_failing(&self) -> bool {
        self.batches.store.troubles.unwritable().is_some()
    }

    pub fn run(mut self, jobs: &Receiver<Job>) {
        loop {
            if self.is_failing() || !self.batches.backlog.is_empty() {
                let pause = if self.is_failing() { RETRY_AFTER } else { BATCH_EVERY };
                self.batch_at.get_or_insert(Instant::now() + pause);
            }
            let wake_at = self.batch_at.into_iter().chain(self.writer.as_ref().map(|_| self.maintenance.due())).min();
            let first = match jobs.recv_timeout(wake_at.map_or(Duration::MAX, |time| time - Instant::now())) {
                Err(RecvTimeoutError::Disconnected) => return,
                job => job.ok(),
            };
            // All that has come, so that steps of maintenance delay a job by one step at most.
            let queued = self.batches.archiver.queued.load(Ordering::Relaxed);
            let mut flushes = Vec::new();
            for job in first.into_iter().chain(jobs.try_iter().take(queued)) {
                self.batches.archiver.queued.fetch_sub(1, Ordering::Relaxed);
                match job {
                    Job::Archive(run) => self.batches.backlog.runs.push(Waiting { run, failed_reads: 0 }),
                    Job::Write(write) => self.batches.backlog.writes.push(write),
                    Job::RemoveFolder(folder) => folder.remove(),
                    Job::Flush(done) => flushes.push(done),
                    Job::Erase(erasure) => self.erase(erasure),
                    Job::Close(done) => return self.close(jobs, done),
                }
            }
            let is_due = self.batch_at.take_if(|time| *time <= Instant::now()).is_some();
            if is_due || !(flushes.is_empty() || self.is_failing()) {
                self.write_batch();
            }
            flushes.into_iter().for_each(|done| _ = done.send(!self.is_failing()));
            if let Some(writer) = self.writer.as_mut().filter(|_| self.maintenance.due() <= Instant::now()) {
                self.maintenance.step(writer);
            }
        }
    }

    fn write_batch(&mut self) {
        self.batches.release_unkept();
        let outcome = self.try_to_write();
        self.batches.store.troubles.set_unwritable(outcome.err().map(|error| error.to_string()));
        if self.is_failing() {
            self.batches.shed();
        }
    }

    fn try_to_write(&mut self) -> store::Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => self.writer.insert(self.batches.store.open()?),
        };
        if !self.batches.backlog.is_empty() {
            self.maintenance.note_write();
        }
        self.batches.write(writer)
    }

    fn erase(&mut self, erasure: Erasure) {
        if self.writer.is_none() {
            return drop(erasure.done.send(Err(self.batches.store.not_open())));
        }
        // The store will take nothing more about them.
        self.batches.release(|waiting| erasure.ids.binary_search(&waiting.run.header.id).is_ok());
        self.maintenance.erase(erasure);
    }

    fn close(mut self, jobs: &Receiver<Job>, done: oneshot::Sender<()>) {
        // Runs can wait in their folders, but other writes end with this process.
        let give_up_at = Instant::now() + PATIENCE - RETRY_AFTER;
        self.write_batch();
        while !self.batches.backlog.writes.is_empty() && Instant::now() < give_up_at {
            std::thread::sleep(BATCH_EVERY);
            self.write_batch();
        }
        if let lost @ 1.. = self.batches.backlog.writes.len() {
            tracing::error!("{lost} replies and refusals could not be written to history");
        }
        self.batches.release(|waiting| !waiting.run.header.keep);
        for job in jobs.try_iter() {
            if let Job::RemoveFolder(folder) = job {
                folder.remove();
            }
        }
        self.writer.iter_mut().for_each(|writer| _ = writer.shrink_log());
        drop(self);
        let _ = done.send(());
    }
}
