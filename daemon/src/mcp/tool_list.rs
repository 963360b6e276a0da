//! Lists a session's tools, and notices when the list that its client holds is out of date.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::config::{Settings, Watched};
use crate::session::Session;
use crate::tools::{ToolSpec, Toolset};

/// An editor saves a file in several steps.
const SETTLE: Duration = Duration::from_millis(100);

pub(super) struct ToolList {
    session: Arc<Session>,
    toolset: Arc<dyn Toolset>,
    /// The settings that were last read.
    settings: Mutex<Option<Arc<Settings>>>,
    /// Is told when a call finds other settings, which covers a file that could not be watched.
    found_changed: watch::Sender<()>,
}

impl ToolList {
    pub fn new(session: Arc<Session>, toolset: Arc<dyn Toolset>) -> Arc<Self> {
        let settings = Mutex::new(session.last_settings());
        Arc::new(Self { session, toolset, settings, found_changed: watch::Sender::default() })
    }

    /// For the client, which is taken to hold this list from now on.
    pub async fn list(&self) -> Result<Vec<ToolSpec>, String> {
        let specs = self.specs().await?;
        self.session.memory.set_listed_tools(hash(&specs));
        Ok(specs)
    }

    /// Wakes [`Self::follow`] if the settings were other ones when last read.
    pub fn compare_settings(&self) {
        let now = self.session.last_settings();
        let before = std::mem::replace(&mut *self.settings.lock(), now.clone());
        if before.zip(now).is_some_and(|(before, now)| !Arc::ptr_eq(&before, &now)) {
            self.found_changed.send_replace(());
        }
    }

    /// Calls `announce` once for each change of the tools. Never returns.
    pub async fn follow<F: Future>(&self, announce: impl Fn() -> F) {
        let (mut written, mut found) = (self.session.daemon.settings_watch.subscribe(), self.found_changed.subscribe());
        let (mut has_changed, mut announced) = (false, None);
        loop {
            let _watched = self.session.blocking(|session| watch_settings(session)).await;
            self.compare_settings();
            // A list from before the watch, as from an earlier daemon, may be out of date already.
            if (has_changed || self.session.memory.listed_tools().is_some())
                && let Ok(specs) = self.specs().await
            {
                let now = Some(hash(&specs));
                if std::mem::replace(&mut announced, now) != now && self.session.memory.listed_tools() != now {
                    announce().await;
                }
            }
            tokio::select! {
                _ = written.changed() => tokio::time::sleep(SETTLE).await,
                _ = found.changed() => {}
            }
            has_changed = true;
        }
    }

    async fn specs(&self) -> Result<Vec<ToolSpec>, String> {
        let toolset = Arc::clone(&self.toolset);
        self.session.blocking(move |session| Ok(toolset.list(&session.scope_with_known_login()?))).await
    }
}

/// Also reads the settings, since the watch cannot tell of an edit that came just before it. Blocks.
fn watch_settings(session: &Session) -> Watched {
    let owners = session.daemon.places.settings_file();
    let watched =
        session.daemon.settings_watch.watch([&*owners].into_iter().chain(session.options().config.as_deref()));
    let _ = session.settings();
    watched
}

fn hash(specs: &[ToolSpec]) -> u64 {
    let mut hasher = DefaultHasher::new();
    specs.hash(&mut hasher);
    hasher.finish()
}
