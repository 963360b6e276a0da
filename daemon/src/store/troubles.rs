//! What has gone wrong with history, for replies, `status`, `doctor` and the page to tell. It holds no command text.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::model::RunId;

/// How long something that has happened counts as a problem.
const TOLD_FOR: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub struct Troubles {
    unwritable: Mutex<Option<String>>,
    /// By what happened.
    incidents: Mutex<BTreeMap<String, Incident>>,
}

struct Incident {
    times: u64,
    last_run: RunId,
    last_at: Instant,
}

impl Troubles {
    /// The cause for which writes fail, or `None` once they work again.
    pub fn set_unwritable(&self, cause: Option<String>) {
        match (std::mem::replace(&mut *self.unwritable.lock(), cause.clone()), cause) {
            (None, Some(cause)) => tracing::error!("cannot write history, and will keep trying: {cause}"),
            (Some(_), None) => tracing::info!("history is written again"),
            _ => {}
        }
    }

    /// A sentence, while writes fail.
    pub fn unwritable(&self) -> Option<String> {
        self.unwritable.lock().as_ref().map(|cause| format!("history cannot be written for now: {cause}"))
    }

    /// `what` is one of a few fixed sentences about a run.
    pub fn note(&self, run: RunId, what: &str) {
        let mut incidents = self.incidents.lock();
        let before = incidents.get(what).filter(|incident| incident.last_at.elapsed() < TOLD_FOR);
        if before.is_none() {
            tracing::warn!("run {run}: {what}");
        }
        let times = before.map_or(1, |before| before.times + u64::from(before.last_run != run));
        incidents.insert(what.to_owned(), Incident { times, last_run: run, last_at: Instant::now() });
    }

    pub fn all(&self) -> Vec<String> {
        let incidents = self.incidents.lock();
        let recent = incidents.iter().filter(|(_, incident)| incident.last_at.elapsed() < TOLD_FOR);
        let words = recent.map(|(what, Incident { times, last_run, .. })| match times {
            1 => format!("run {last_run}: {what}"),
            _ => format!("run {last_run}, and {} before it: {what}", times - 1),
        });
        self.unwritable().into_iter().chain(words).collect()
    }
}
