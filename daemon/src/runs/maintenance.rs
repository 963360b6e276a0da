//! The archiver's housekeeping, in short steps: deleting, expiry, signatures and emptying the write-ahead log, in that
//! order. Space is given back before more is freed, since SQLite searches its list of free pages for each that it cuts.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, TimeDelta, Utc};
use tokio::sync::oneshot;

use super::unreadable::UnreadableRuns;
use crate::config::SettingsSource;
use crate::model::RunId;
use crate::store::{self, Retention, Store, Writer};
use crate::sys;

const EXPIRE_EVERY: Duration = Duration::from_secs(60);
/// How long writing must pause before the log is emptied, and how soon that is tried again.
const LULL: Duration = Duration::from_secs(1);

/// The owner's wish to have runs deleted.
pub(super) struct Erasure {
    /// In order.
    pub ids: Vec<RunId>,
    pub done: oneshot::Sender<store::Result<()>>,
}

pub(super) struct Maintenance {
    settings: Arc<SettingsSource>,
    store: Arc<Store>,
    unreadable: UnreadableRuns,
    erasures: VecDeque<Erasure>,
    look_at: Instant,
    shrink_log_at: Option<Instant>,
    /// The file is to give back its free pages. Eviction leaves them to new runs, unless the file is over its size.
    shrinks: bool,
    has_removed: bool,
}

impl Maintenance {
    pub fn new(settings: Arc<SettingsSource>, store: Arc<Store>, unreadable: UnreadableRuns) -> Self {
        let (erasures, look_at) = (VecDeque::new(), Instant::now());
        // As if after a removal, since the last daemon may have stopped in one.
        let (shrinks, has_removed) = (true, true);
        Self { settings, store, unreadable, erasures, look_at, shrink_log_at: None, shrinks, has_removed }
    }

    pub fn due(&self) -> Instant {
        self.shrink_log_at.map_or(self.look_at, |time| time.min(self.look_at))
    }

    pub fn note_write(&mut self) {
        self.look_at = Instant::now();
        self.shrink_log_at = Some(Instant::now() + LULL);
    }

    pub fn erase(&mut self, mut erasure: Erasure) {
        // The newest are most likely at the end of the file, where no page need be moved to take their place.
        erasure.ids.reverse();
        self.erasures.push_back(erasure);
        self.note_write();
    }

    pub fn step(&mut self, writer: &mut Writer) {
        let outcome = if self.erasures.is_empty() { self.tidy(writer) } else { self.erase_some(writer).map(|()| true) };
        match outcome {
            Ok(true) => return self.note_write(),
            Ok(false) => {}
            Err(error) if self.erasures.is_empty() => tracing::warn!("cannot tidy the history: {error}"),
            Err(error) => return drop(self.erasures.pop_front().map(|erasure| erasure.done.send(Err(error)))),
        }
        let now = Instant::now();
        self.look_at = now + EXPIRE_EVERY;
        // On a full disk the log keeps the room that it has.
        if self.shrink_log_at.take_if(|time| *time <= now).is_some() && !self.store.reserve.is_disk_full() {
            self.shrink_log_at = matches!(writer.shrink_log(), Ok(false)).then_some(now + LULL);
            let _ = self.store.reserve.refill();
            sys::release_free_memory();
        }
    }

    /// An erasure is done once no file holds what it removed.
    fn erase_some(&mut self, writer: &mut Writer) -> store::Result<()> {
        let ids = &mut self.erasures[0].ids;
        if writer.batch_with_reserve(Writer::shrink)? {
            return Ok(());
        } else if !ids.is_empty() {
            let erased = writer.batch_with_reserve(|writer| writer.erase(ids))?;
            ids.drain(..erased);
        } else {
            writer.shrink_log()?;
            self.unreadable.sweep(&self.store, None);
            self.has_removed = true;
            self.erasures.pop_front().map(|erasure| erasure.done.send(Ok(())));
        }
        Ok(())
    }

    /// Returns whether there was anything to do.
    fn tidy(&mut self, writer: &mut Writer) -> store::Result<bool> {
        // While the settings are invalid nobody knows what the owner wants kept.
        if let Some(retention) = self.retention() {
            let is_too_large = writer.space()?.file > retention.max_bytes;
            if (self.shrinks || is_too_large) && writer.batch_with_reserve(Writer::shrink)? {
                return Ok(true);
            }
            let has_expired = writer.batch_with_reserve(|writer| writer.remove_old(retention))? > 0;
            let has_removed = has_expired || writer.batch_with_reserve(|writer| writer.remove_excess(retention))? > 0;
            self.shrinks = has_expired || (has_removed && (self.shrinks || is_too_large));
            if has_removed {
                self.has_removed = true;
                return Ok(true);
            }
            if std::mem::take(&mut self.has_removed) {
                writer.forget_removed(retention)?;
                self.unreadable.sweep(&self.store, Some(retention.ended_before));
            }
        }
        Ok(!self.store.reserve.is_disk_full() && writer.batch(Writer::index)?)
    }

    fn retention(&self) -> Option<Retention> {
        let history = self.settings.settings().ok()?.history;
        let max_age = TimeDelta::try_milliseconds((history.max_age_days * 86_400_000.0) as i64);
        let ended_before = max_age.and_then(|age| Utc::now().checked_sub_signed(age)).unwrap_or(DateTime::UNIX_EPOCH);
        Some(Retention { ended_before, max_bytes: history.max_bytes.0 })
    }
}
