//! One client's session: its folder, variables and rules, and starting commands under them.

mod launch;
mod memory;
mod persist;
mod profile;
mod repository;
mod sandbox;
mod scope;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

pub use launch::{Command, NotRun, Started, check_exists};
use memory::Memory;
pub use scope::{Scope, grant_in};

use crate::config::{Options, Overlay, Settings};
use crate::daemon::Daemon;
use crate::environ::{self, Variables};
use crate::model::{LoginPath, RunId};
use crate::policy::Grant;
use crate::runs::Entry;

/// Who has connected.
#[derive(Clone)]
pub struct Client {
    pub id: String,
    pub directory: PathBuf,
    pub variables: Variables,
    pub umask: u32,
    pub pid: Option<u32>,
    /// The last [`Notice::State`] that an earlier daemon sent it.
    pub state: Option<String>,
}

/// For the client's shim.
pub enum Notice {
    Debug(String),
    State(String),
}

pub struct Session {
    pub daemon: Arc<Daemon>,
    pub client: Client,
    /// From the run that the client was started in.
    inherited: Grant,
    overlay: Overlay,
    memory: Mutex<Memory>,
    notify: Box<dyn Fn(Notice) + Send + Sync>,
    _presence: Option<Arc<()>>,
}

impl Session {
    /// Blocks, but never for PATH detection. Fails if the settings cannot be used.
    pub fn open(
        daemon: Arc<Daemon>,
        client: Client,
        options: Options,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Result<Arc<Self>, String> {
        let session =
            Self { _presence: Some(daemon.count_session()), ..Self::unchecked(daemon, client, options, notify)? };
        let scope = session.scope()?;
        scope.check_usable()?;
        sandbox::check_default_folder(&scope, || scope.shell(None).ok().map(|shell| shell.kind))?;
        if !session.inherited.is_restricted() {
            session.daemon.login_paths.warm(&session.client.variables);
        }
        Ok(Arc::new(session))
    }

    /// For a request of the `shellkeep` command, which must work even while the settings are broken.
    pub fn unchecked(
        daemon: Arc<Daemon>,
        client: Client,
        options: Options,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Result<Self, String> {
        let (inherited, memory) = (inherited_by(&daemon, &client)?, Mutex::new(Memory::of(&client)));
        Ok(Self {
            daemon,
            client,
            inherited,
            overlay: Overlay::new(options),
            memory,
            notify: Box::new(notify),
            _presence: None,
        })
    }

    pub fn options(&self) -> &Options {
        &self.overlay.options
    }

    /// Blocks, to see whether a file has changed.
    pub fn settings(&self) -> Result<Arc<Settings>, String> {
        self.overlay.settings(&self.daemon.settings)
    }

    /// The settings as they were when last read.
    pub fn last_settings(&self) -> Option<Arc<Settings>> {
        self.overlay.last_settings()
    }

    /// The session as it stands now, with the client's own PATH. Blocks.
    pub fn scope(&self) -> Result<Scope, String> {
        self.settings().map(|settings| self.scope_under(settings))
    }

    /// For reading and stopping runs, which a slip in the settings must not prevent. Blocks.
    pub fn last_good_scope(&self) -> Result<Scope, String> {
        self.scope().or_else(|error| self.last_settings().map(|settings| self.scope_under(settings)).ok_or(error))
    }

    fn scope_under(&self, settings: Arc<Settings>) -> Scope {
        Scope {
            settings,
            inherited: self.inherited.clone(),
            first_directory: self.client.directory.clone(),
            directory: self.directory(),
            variables: self.client.variables.clone(),
        }
    }

    /// The same with the login shell's PATH merged in, which may take a few seconds the first time.
    pub fn scope_with_login_path(&self) -> Result<(Scope, Option<LoginPath>), String> {
        let mut scope = self.scope()?;
        // The daemon would run the SHELL of a restricted run's choosing, outside that run's rules.
        let login = (!self.inherited.is_restricted()).then(|| self.daemon.login_paths.get(&self.client.variables));
        if let Some(login) = &login {
            self.merge_path(&mut scope, login);
        }
        Ok((scope, login))
    }

    /// The same with whatever the cache knows of that PATH, which takes no time.
    pub fn scope_with_known_path(&self) -> Result<Scope, String> {
        let mut scope = self.scope()?;
        if let Some(login) = self.daemon.login_paths.known(&self.client.variables) {
            self.merge_path(&mut scope, &login);
        }
        Ok(scope)
    }

    fn merge_path(&self, scope: &mut Scope, login: &LoginPath) {
        let own = self.client.variables.get("PATH").unwrap_or_default();
        scope.variables.set("PATH", environ::merged(own, login.path.as_ref()));
    }

    pub fn refresh_login_path(&self) {
        if !self.inherited.is_restricted() {
            self.daemon.login_paths.refresh(&self.client.variables);
        }
    }

    /// Whether this connection was made from inside a run that has rules.
    pub fn is_inside_restricted_run(&self) -> bool {
        self.inherited.is_restricted()
    }

    /// A run that this session may see. Blocks.
    pub fn find(&self, scope: &Scope, id: RunId) -> Result<Entry, String> {
        let entry = self.daemon.runs.find(id).map_err(|missing| missing.to_string())?;
        if !scope.can_see(entry.directory()) {
            return Err(format!("Run {id} is outside this session's allowed folders."));
        }
        Ok(entry)
    }

    /// Does blocking work off the async thread.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Arc<Self>) -> T + Send + 'static,
    ) -> T {
        let session = Arc::clone(self);
        match tokio::task::spawn_blocking(move || work(&session)).await {
            Ok(value) => value,
            Err(error) => match error.try_into_panic() {
                Ok(panic) => std::panic::resume_unwind(panic),
                // The runtime is shutting down.
                Err(_) => std::future::pending().await,
            },
        }
    }

    fn debug(&self, text: impl FnOnce() -> String) {
        if self.options().debug {
            text().lines().for_each(|line| (self.notify)(Notice::Debug(crate::text::plain(line.as_bytes()).into())));
        }
    }
}

/// The rules that a client takes from the run that it was started in. A process can clear its variables, but on Linux
/// it cannot leave its keeper.
fn inherited_by(daemon: &Daemon, client: &Client) -> Result<Grant, String> {
    let mut grant = grant_in(&client.variables)?;
    if let Some(run) = daemon.runs.around(client.pid) {
        grant.tighten(&run.header.grant);
    }
    Ok(grant)
}
