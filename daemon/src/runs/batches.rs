//! Commits the backlog. What cannot be written stays in it, and no run's trouble keeps the others out.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use chrono::{TimeDelta, Utc};

use super::backlog::{Backlog, MOST_RUNS, Waiting, Write};
use super::unreadable::UnreadableRuns;
use super::{Archiver, Run, Unarchived};
use crate::keeper::Conclusion;
use crate::model::{Loss, RunId};
use crate::store::{self, Error, Store, Writer};

/// With history off, how long a finished run can still be read if a reply left some of it out.
const UNKEPT_LIFE: TimeDelta = TimeDelta::minutes(10);
/// A read can fail by chance, as when descriptors run out. After this many the run is set aside.
const MOST_FAILED_READS: u8 = 3;
const DROPPED: &str = "a reply or a refusal was not kept, since too much was waiting to be written";
const LEFT_ON_DISK: &str = "too many runs were waiting, so it cannot be read until history is written again";

pub(super) struct Batches {
    pub backlog: Backlog,
    pub store: Arc<Store>,
    pub unarchived: Unarchived,
    pub unreadable: UnreadableRuns,
    pub archiver: Archiver,
}

impl Batches {
    pub fn write(&mut self, writer: &mut Writer) -> store::Result<()> {
        let (mut outcome, mut ready) = (Ok(()), HashSet::new());
        for waiting in self.backlog.runs.iter().filter(|it| it.run.header.keep && !it.is_held()) {
            match waiting.room_needed() {
                Some(room) if room > self.store.reserve.room() => outcome = Err(self.store.full_disk()),
                _ => _ = ready.insert(waiting.run.header.id),
            }
        }
        // Storing a run may commit, and can be repeated. So those come first, and then what must not count twice.
        self.backlog.writes.sort_by_key(|write| !matches!(write, Write::Run(..)));
        let Backlog { runs, writes } = &self.backlog;
        let together = writer.batch(|writer| {
            runs.iter().filter(|it| ready.contains(&it.run.header.id)).try_for_each(|waiting| waiting.store(writer))?;
            writes.iter().try_for_each(|write| write.apply(writer))
        });
        match together {
            Ok(()) => {
                self.backlog.writes.clear();
                self.release(|waiting| ready.contains(&waiting.run.header.id));
                outcome
            }
            Err(locked @ Error::Locked(_)) => Err(locked),
            Err(_) => {
                let mut singly = Singly { writer, outcome, is_halted: false };
                self.write_runs(&mut singly, &ready);
                self.backlog.writes.retain(|write| {
                    let written = singly.try_to_write(write.is_small(), |writer| write.apply(writer));
                    written.is_none_or(|written| written.map_err(|error| singly.outcome = Err(error)).is_err())
                });
                singly.outcome
            }
        }
    }

    fn write_runs(&mut self, singly: &mut Singly, ready: &HashSet<RunId>) {
        let mut stored = HashSet::new();
        for waiting in self.backlog.runs.iter_mut().filter(|it| ready.contains(&it.run.header.id)) {
            let (id, is_unreadable) = (waiting.run.header.id, waiting.failed_reads >= MOST_FAILED_READS);
            let work = |writer: &mut Writer| match is_unreadable {
                true => UnreadableRuns::salvage(&waiting.run, writer),
                false => waiting.store(writer),
            };
            match singly.try_to_write(waiting.room_needed().is_none(), work) {
                Some(Ok(())) => _ = stored.insert(id),
                Some(Err(Error::Io(_))) if !is_unreadable => waiting.failed_reads += 1,
                Some(Err(error)) => singly.outcome = Err(error),
                None => break,
            }
            if is_unreadable && stored.contains(&id) {
                self.unreadable.set_aside(&waiting.run.folder, Some(id));
                waiting.run.phase.send_modify(|phase| phase.loss = Some(Loss::Unreadable));
            }
        }
        self.release(|waiting| stored.contains(&waiting.run.header.id));
    }

    /// With history off, lets go of the runs that nobody can want any more.
    pub fn release_unkept(&mut self) {
        self.release(|waiting| !waiting.run.header.keep && !waiting.is_held() && is_no_longer_needed(&waiting.run));
    }

    /// After a failure, bounds what waits.
    pub fn shed(&mut self) {
        for run in self.backlog.take_excess().iter().filter_map(Write::run) {
            self.store.troubles.note(run, DROPPED);
        }
        let oldest = ..self.backlog.runs.len().saturating_sub(MOST_RUNS);
        for Waiting { run, .. } in self.backlog.runs.extract_if(oldest, |waiting| waiting.run.header.keep) {
            self.store.troubles.note(run.header.id, LEFT_ON_DISK);
            self.archiver.left_on_disk.lock().push(run.folder.clone());
            self.unarchived.lock().remove(&run.header.id);
        }
    }

    /// Lets go of runs, whose folders are then removed.
    pub fn release(&mut self, is_done: impl Fn(&Waiting) -> bool) {
        for Waiting { run, .. } in self.backlog.runs.extract_if(.., |waiting| is_done(waiting)) {
            if let Some(loss) = run.record_in(&run.phase()).loss {
                self.store.troubles.note(run.header.id, loss.words());
            }
            let _ = run.folder_remover.set(self.archiver.clone());
            self.unarchived.lock().remove(&run.header.id);
        }
    }
}

/// Writes one thing at a time, after a batch has failed.
struct Singly<'a> {
    writer: &'a mut Writer,
    outcome: store::Result<()>,
    /// Not even something small could be written, for a cause that holds for all the rest.
    is_halted: bool,
}

impl Singly<'_> {
    /// `None` if it was not tried.
    fn try_to_write(
        &mut self,
        is_small: bool,
        work: impl FnMut(&mut Writer) -> store::Result<()>,
    ) -> Option<store::Result<()>> {
        let writer = Some(&mut *self.writer).filter(|_| !self.is_halted)?;
        let written = if is_small { writer.batch_with_reserve(work) } else { writer.batch(work) };
        self.is_halted = is_small && written.as_ref().is_err_and(Error::may_pass);
        Some(written)
    }
}

fn is_no_longer_needed(run: &Run) -> bool {
    let is_old = |conclusion: Arc<Conclusion>| Utc::now() - conclusion.exit.ended_at > UNKEPT_LIFE;
    run.is_shown_whole.load(Ordering::Relaxed) || run.phase().conclusion.is_some_and(is_old)
}
