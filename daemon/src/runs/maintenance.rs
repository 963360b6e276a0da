//! The archiver's housekeeping: expiry, giving space back and emptying the write-ahead log, in short steps.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, TimeDelta, Utc};

use crate::config::SettingsSource;
use crate::model::RunId;
use crate::store::{self, Retention, Writer};
use crate::sys;

const EXPIRE_EVERY: Duration = Duration::from_secs(60);
/// How long writing must pause before the log is emptied, and how soon that is tried again.
const LULL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Expire,
    Compact,
    Release,
    Rest,
}

pub(super) struct Maintenance {
    settings: Arc<SettingsSource>,
    stage: Stage,
    expire_at: Instant,
    shrink_log_at: Option<Instant>,
}

impl Maintenance {
    pub fn new(settings: Arc<SettingsSource>) -> Self {
        Self { settings, stage: Stage::Rest, expire_at: Instant::now(), shrink_log_at: None }
    }

    pub fn due(&self) -> Instant {
        match self.stage {
            Stage::Rest => self.shrink_log_at.map_or(self.expire_at, |time| time.min(self.expire_at)),
            _ => Instant::now(),
        }
    }

    pub fn note_write(&mut self) {
        self.expire_at = Instant::now();
        self.shrink_log_at = Some(Instant::now() + LULL);
    }

    pub fn step(&mut self, writer: &mut Writer) {
        let now = Instant::now();
        if self.stage == Stage::Rest && self.expire_at <= now {
            (self.stage, self.expire_at) = (Stage::Expire, now + EXPIRE_EVERY);
        }
        if self.stage != Stage::Rest {
            self.stage = writer.batch(|writer| self.next_stage(writer)).unwrap_or_else(|error| {
                tracing::warn!("cannot remove old history: {error}");
                Stage::Rest
            });
        }
        if self.stage != Stage::Rest {
            self.shrink_log_at = Some(Instant::now());
        } else if self.shrink_log_at.is_some_and(|time| time <= now) {
            self.shrink_log_at = matches!(writer.shrink_log(), Ok(false)).then_some(now + LULL);
            sys::release_free_memory();
        }
    }

    fn next_stage(&mut self, writer: &mut Writer) -> store::Result<Stage> {
        // While the settings are invalid nobody knows what the owner wants kept.
        let Some(retention) = self.retention() else { return Ok(Stage::Rest) };
        Ok(match self.stage {
            Stage::Expire if writer.remove_old(retention)? > 0 => {
                self.expire_at = Instant::now();
                Stage::Release
            }
            Stage::Expire if writer.remove_excess(retention)? > 0 => {
                self.expire_at = Instant::now();
                Stage::Compact
            }
            Stage::Compact if writer.compact()? => Stage::Compact,
            Stage::Compact => Stage::Release,
            Stage::Release if writer.release_space(retention)? => Stage::Release,
            Stage::Expire | Stage::Release | Stage::Rest => Stage::Rest,
        })
    }

    pub fn erase(&mut self, writer: &mut Writer, ids: &[RunId]) -> store::Result<usize> {
        let erased = writer.batch(|writer| writer.erase(ids))?;
        while self.retention().map_or(Ok(false), |retention| writer.release_space(retention))? {}
        self.note_write();
        writer.shrink_log()?;
        Ok(erased)
    }

    fn retention(&self) -> Option<Retention> {
        let history = self.settings.settings().ok()?.history;
        let max_age = TimeDelta::try_milliseconds((history.max_age_days * 86_400_000.0) as i64);
        let ended_before = max_age.and_then(|age| Utc::now().checked_sub_signed(age)).unwrap_or(DateTime::UNIX_EPOCH);
        Some(Retention { ended_before, max_bytes: history.max_bytes.0 })
    }
}
