//! One client's session: its folder, variables and rules, and starting commands under them.

mod core;
mod health;
mod launch;
mod memory;
mod persist;
mod profile;
mod repository;
mod sandbox;
mod standing;
mod tickets;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

pub use self::core::Core;
pub use health::Health;
pub use launch::{Command, NotRun, Started, check_exists};
use memory::Memory;
pub use standing::{Standing, grant_in};
pub use tickets::random_secret;

use crate::config::{Options, Overlay, Settings};
use crate::environ::{self, Variables};
use crate::model::{LoginPath, RunId};
use crate::policy::Grant;
use crate::runs::{Entry, Run};
use crate::sys;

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
    pub core: Arc<Core>,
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
        core: Arc<Core>,
        client: Client,
        options: Options,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Result<Arc<Self>, String> {
        let session =
            Self { _presence: Some(Arc::clone(&core.presence)), ..Self::unchecked(core, client, options, notify)? };
        let standing = session.standing()?;
        standing.check_usable()?;
        sandbox::check_default_folder(&standing, || standing.shell(None).ok().map(|shell| shell.kind))?;
        if !session.inherited.is_restricted() {
            session.core.login_paths.warm(&session.client.variables);
        }
        Ok(Arc::new(session))
    }

    /// For a request of the `shellkeep` command, which must work even while the settings are broken.
    pub fn unchecked(
        core: Arc<Core>,
        client: Client,
        options: Options,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Result<Self, String> {
        let (inherited, memory) = (core.inherited_by(&client)?, Mutex::new(Memory::of(&client)));
        Ok(Self {
            core,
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
        self.overlay.settings(&self.core.settings)
    }

    /// The settings as they were when last read.
    pub fn last_settings(&self) -> Option<Arc<Settings>> {
        self.overlay.last_settings()
    }

    /// The session as it stands now, with the client's own PATH. Blocks.
    pub fn standing(&self) -> Result<Standing, String> {
        self.settings().map(|settings| self.standing_under(settings))
    }

    /// For reading and stopping runs, which a slip in the settings must not prevent. Blocks.
    pub fn last_good_standing(&self) -> Result<Standing, String> {
        self.standing().or_else(|error| self.last_settings().map(|settings| self.standing_under(settings)).ok_or(error))
    }

    fn standing_under(&self, settings: Arc<Settings>) -> Standing {
        Standing {
            settings,
            inherited: self.inherited.clone(),
            first_directory: self.client.directory.clone(),
            directory: self.directory(),
            variables: self.client.variables.clone(),
        }
    }

    /// The same with the login shell's PATH merged in, which may take a few seconds the first time.
    pub fn standing_with_login_path(&self) -> Result<(Standing, Option<LoginPath>), String> {
        let mut standing = self.standing()?;
        // The daemon would run the SHELL of a restricted run's choosing, outside that run's rules.
        let login = (!self.inherited.is_restricted()).then(|| self.core.login_paths.get(&self.client.variables));
        if let Some(login) = &login {
            self.merge_path(&mut standing, login);
        }
        Ok((standing, login))
    }

    /// The same with whatever the cache knows of that PATH, which takes no time.
    pub fn standing_with_known_path(&self) -> Result<Standing, String> {
        let mut standing = self.standing()?;
        if let Some(login) = self.core.login_paths.known(&self.client.variables) {
            self.merge_path(&mut standing, &login);
        }
        Ok(standing)
    }

    fn merge_path(&self, standing: &mut Standing, login: &LoginPath) {
        let own = self.client.variables.get("PATH").unwrap_or_default();
        standing.variables.set("PATH", environ::merged(own, login.path.as_ref()));
    }

    pub fn refresh_login_path(&self) {
        if !self.inherited.is_restricted() {
            self.core.login_paths.refresh(&self.client.variables);
        }
    }

    /// Whether this connection was made from inside a run that has rules.
    pub fn is_inside_restricted_run(&self) -> bool {
        self.inherited.is_restricted()
    }

    /// A run that this session may see. Blocks.
    pub fn find(&self, standing: &Standing, id: RunId) -> Result<Entry, String> {
        let entry = self.core.runs.find(id).map_err(|missing| missing.to_string())?;
        if !standing.can_see(entry.directory()) {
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

impl Core {
    pub fn run_around(&self, client: &Client) -> Option<Arc<Run>> {
        self.runs.kept_by(|| client.pid.map(sys::ancestors).unwrap_or_default())
    }

    /// A process can clear its variables, but on Linux it cannot leave its keeper.
    fn inherited_by(&self, client: &Client) -> Result<Grant, String> {
        let mut grant = grant_in(&client.variables)?;
        if let Some(run) = self.run_around(client) {
            grant.tighten(&run.header.grant);
        }
        Ok(grant)
    }
}
