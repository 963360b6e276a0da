//! A session: who the client is, which settings and rules bind it, and what it remembers.

use std::path::PathBuf;
use std::sync::Arc;

use super::client::{Client, Notice, Notify};
use super::folders::Folders;
use super::memory::Memory;
use super::reruns::Reruns;
use super::scope::{Scope, grant_in};
use crate::config::{Options, Overlay, Settings};
use crate::daemon::Daemon;
use crate::model::{Login, RunId};
use crate::policy::Grant;
use crate::redact::Secrets;
use crate::runs::Entry;
use crate::shells::paths;
use crate::{sys, text};

pub struct Session {
    pub daemon: Arc<Daemon>,
    pub client: Client,
    pub memory: Memory,
    pub reruns: Reruns,
    pub searches: sys::Searches,
    /// The rules of the run that the client was started in.
    inherited: Grant,
    overlay: Overlay,
    notify: Notify,
    _presence: Option<Arc<()>>,
}

impl Session {
    /// Opens an agent's session, unless the settings cannot be used. Blocks, but never for the user's shell.
    pub fn open(
        daemon: Arc<Daemon>,
        client: Client,
        options: Options,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Result<Arc<Self>, String> {
        let session =
            Self { _presence: Some(daemon.count_session()), ..Self::unchecked(daemon, client, options, notify)? };
        session.scope()?.check_usable()?;
        if !session.inherited.is_restricted() {
            session.daemon.logins.warm(&session.client.variables);
        }
        Ok(Arc::new(session))
    }

    /// Opens a session without checking the settings: the `shellkeep` command must work even while they are broken.
    pub fn unchecked(
        daemon: Arc<Daemon>,
        mut client: Client,
        options: Options,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Result<Self, String> {
        client.variables.drop_host_internals();
        let (inherited, notify): (_, Notify) = (inherited_by(&daemon, &client)?, Arc::new(notify));
        let memory = Memory::of(&client, Arc::clone(&notify));
        let ((reruns, searches), overlay) = (Default::default(), Overlay::new(options));
        Ok(Self { daemon, client, memory, reruns, searches, inherited, overlay, notify, _presence: None })
    }

    pub fn options(&self) -> &Options {
        &self.overlay.options
    }

    /// The settings in force. Blocks, to see whether a file has changed.
    pub fn settings(&self) -> Result<Arc<Settings>, String> {
        self.overlay.settings(&self.daemon.settings)
    }

    /// The settings as they were when last read.
    pub fn last_settings(&self) -> Option<Arc<Settings>> {
        self.overlay.last_settings()
    }

    /// The session as it stands now, with the client's own variables. Blocks.
    pub fn scope(&self) -> Result<Scope, String> {
        self.settings().map(|settings| self.scope_under(settings))
    }

    /// The same, under the last valid settings: a slip in them must not prevent reading and stopping runs. Blocks.
    pub fn last_good_scope(&self) -> Result<Scope, String> {
        self.scope().or_else(|error| self.last_settings().map(|settings| self.scope_under(settings)).ok_or(error))
    }

    fn scope_under(&self, settings: Arc<Settings>) -> Scope {
        let Folders { directory, root, project, .. } = self.memory.folders();
        Scope {
            settings,
            inherited: self.inherited.clone(),
            project: project.map_or_else(|| self.client.directory.clone(), |it| it.0.into()),
            root: root.map(|it| it.0.into()),
            directory: directory.0.into(),
            variables: self.client.variables.clone(),
        }
    }

    /// The same with what the user's shell adds, which may take a few seconds the first time.
    pub fn scope_with_login(&self) -> Result<(Scope, Option<Arc<Login>>), String> {
        let mut scope = self.scope()?;
        // The daemon would run the SHELL of a restricted run's choosing, outside that run's rules.
        let login = (!self.inherited.is_restricted()).then(|| self.daemon.logins.get(&self.client.variables));
        login.iter().for_each(|login| scope.variables.fill_in(login));
        Ok((scope, login))
    }

    /// The same with whatever the cache knows of that shell, which takes no time.
    pub fn scope_with_known_login(&self) -> Result<Scope, String> {
        let mut scope = self.scope()?;
        self.known_login().iter().for_each(|login| scope.variables.fill_in(login));
        Ok(scope)
    }

    pub fn known_login(&self) -> Option<Arc<Login>> {
        self.daemon.logins.known(&self.client.variables)
    }

    pub fn refresh_login(&self) {
        if !self.inherited.is_restricted() {
            self.daemon.logins.refresh(&self.client.variables);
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

    /// Moves the session to a folder that exists and that the rules allow, and returns it as the user knows it. Blocks.
    pub fn change_directory(&self, path: &str) -> Result<PathBuf, String> {
        let scope = self.scope()?;
        let directory = scope.resolve(None, path)?;
        scope.check_folder(None, &directory)?;
        paths::check_is_folder(&directory)?;
        let known = scope.known_path(&directory);
        self.memory.set_directory(directory);
        Ok(known)
    }

    /// The secrets in the session's variables. `None` when masking is off.
    pub fn secrets(&self, scope: &Scope) -> Option<Secrets> {
        if !scope.settings.history.mask_secrets {
            return None;
        }
        let login = self.known_login();
        let withheld = login.iter().flat_map(|it| &it.withheld).map(|(name, value)| (name.as_ref(), value.as_ref()));
        let is_replaced = |name: &str, value| scope.variables.get(name) != Some(value);
        let replaced =
            self.client.variables.iter().filter(|(name, value)| name.to_str().is_none_or(|it| is_replaced(it, *value)));
        Some(Secrets::of_environment(scope.variables.iter().chain(replaced).chain(withheld)))
    }

    /// Does blocking work on the session, off the async thread.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Arc<Self>) -> T + Send + 'static,
    ) -> T {
        let session = Arc::clone(self);
        sys::blocking(move || work(&session)).await
    }

    pub(super) fn debug(&self, text: impl FnOnce() -> String) {
        if self.options().debug {
            text().lines().for_each(|line| (self.notify)(Notice::Debug(text::plain(line.as_bytes()).into())));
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
