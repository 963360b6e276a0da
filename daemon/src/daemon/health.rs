//! The daemon's state in numbers. It holds no command text, so anyone on this machine may read it.

use std::path::PathBuf;
use std::sync::Arc;

use chrono::Utc;
use serde::{Deserialize, Serialize};

use super::Daemon;
use crate::model::Savings;
use crate::store;

/// Its JSON form is public: `shellkeep status --json` and `GET /status`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub pid: u32,
    pub version: String,
    pub socket: PathBuf,
    pub http: Option<String>,
    pub uptime_seconds: u64,
    pub sessions: usize,
    pub running: usize,
    pub stored: u64,
    pub store_bytes: u64,
    pub path_cache_age_seconds: Option<i64>,
    #[serde(flatten)]
    pub savings: Savings,
    /// What needs the owner's attention.
    pub problems: Vec<String>,
}

impl Daemon {
    /// Tells the owner of something that lasts as long as this daemon.
    pub fn note_problem(&self, problem: String) {
        tracing::warn!("{problem}");
        self.problems.lock().push(problem);
    }

    /// Blocks.
    pub fn health(&self) -> Health {
        let store = &self.runs.store;
        let mut problems = self.problems.lock().clone();
        // Not the error itself, which may quote a rule.
        if self.settings.settings().is_err() {
            problems.push("the settings are invalid, so no command runs; `shellkeep doctor` says why".to_owned());
        }
        problems.extend(
            store.set_aside().iter().map(|file| format!("a damaged database was set aside as {}", file.display())),
        );
        problems.extend(store.reserve.is_disk_full().then(|| store.full_disk().to_string()));
        problems.extend(store.troubles.all());
        if let [first, others @ ..] = &self.runs.unreadable.folders()[..] {
            let others = if others.is_empty() { String::new() } else { format!(", with {} more", others.len()) };
            problems.push(format!(
                "a run that could not be read was set aside as {}{others}; delete it when it is of no use",
                first.display()
            ));
        }
        let totals = store.totals().unwrap_or_else(|error| {
            problems.extend((!matches!(error, store::Error::NotOpen(_))).then(|| error.to_string()));
            Default::default()
        });
        Health {
            pid: std::process::id(),
            version: shellkeep_link::version().to_owned(),
            socket: self.places.socket(),
            http: self.http.get().cloned(),
            uptime_seconds: self.started.elapsed().as_secs(),
            sessions: Arc::strong_count(&self.presence) - 1,
            running: self.runs.active(),
            stored: totals.by_status.iter().map(|(_, count)| count).sum(),
            store_bytes: store.size(),
            path_cache_age_seconds: self.logins.newest().map(|time| (Utc::now() - time).num_seconds().max(0)),
            savings: totals.savings,
            problems,
        }
    }
}
