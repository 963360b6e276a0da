//! What all sessions share.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::Context;
use parking_lot::Mutex;
use shellkeep_link::Places;
use tokio_util::sync::CancellationToken;

use super::tickets::Tickets;
use crate::config::{FileWatch, SettingsSource};
use crate::environ::Logins;
use crate::runs::Runs;
use crate::store::Store;

pub struct Daemon {
    pub places: Places,
    /// It serves one client, and nobody else can reach it.
    pub is_private: bool,
    pub settings: Arc<SettingsSource>,
    pub settings_watch: FileWatch,
    pub runs: Arc<Runs>,
    pub logins: Arc<Logins>,
    /// The base URL, if HTTP is on.
    pub http: OnceLock<String>,
    pub tickets: Tickets,
    /// Cancelled to shut the daemon down. Calls that are waiting then reply with what they have.
    pub closing: CancellationToken,
    pub(super) problems: Mutex<Vec<String>>,
    pub(super) started: Instant,
    /// Each MCP session holds a clone, which is how they are counted.
    pub(super) presence: Arc<()>,
}

impl Daemon {
    /// What a person types before a run's id to attach to it, in a shell that may not have this daemon's variables.
    pub fn attach_command(&self) -> Option<String> {
        let is_moved = cfg!(unix) && self.places.config == self.places.state;
        let home = self.places.state.to_str().filter(|_| is_moved).and_then(|home| shlex::try_quote(home).ok());
        let start = home.map(|home| format!("SHELLKEEP_HOME={home} ")).unwrap_or_default();
        (!self.is_private).then(|| format!("{start}shellkeep attach"))
    }

    /// The caller must hold the daemon's lock.
    pub fn open(places: Places, is_private: bool) -> anyhow::Result<Arc<Self>> {
        let settings = Arc::new(SettingsSource::new(places.clone()));
        let runs = Runs::open(places.runs(), Store::at(&places.database()), Arc::clone(&settings))
            .with_context(|| format!("cannot open {}", places.database().display()))?;
        let archiver = runs.archiver.clone();
        let logins = Logins::new(runs.store.logins().unwrap_or_default(), move |entry| archiver.save_login(entry));
        Ok(Arc::new(Self {
            places,
            is_private,
            settings,
            settings_watch: FileWatch::default(),
            runs,
            logins,
            http: OnceLock::new(),
            tickets: Tickets::default(),
            problems: Mutex::default(),
            closing: CancellationToken::new(),
            started: Instant::now(),
            presence: Arc::default(),
        }))
    }

    /// A session counts as open for as long as it holds this.
    pub fn count_session(&self) -> Arc<()> {
        Arc::clone(&self.presence)
    }

    pub async fn close(&self) {
        self.logins.close();
        self.runs.close().await;
    }
}
