//! The first step of a launch: settles the shell, the folder and the variables of a command.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use super::command::{Command, NotRun};
use super::profile;
use crate::policy::Grant;
use crate::session::scope::{GRANT_VARIABLE, Scope};
use crate::session::state::Session;
use crate::shells::{Shell, paths};

pub(super) struct Resolved {
    pub command: Arc<Command>,
    /// With the very variables that the command gets.
    pub scope: Scope,
    pub shell: Shell,
    pub grant: Grant,
    pub directory: PathBuf,
    /// What last set its PATH, if that is known.
    pub path_source: Option<String>,
}

/// Blocks.
pub(super) fn resolve(session: &Session, command: Arc<Command>) -> Result<Resolved, NotRun> {
    if command.text.trim().is_empty() || command.text.contains('\0') {
        return Err(NotRun::Invalid("The command must be some text without NUL characters.".to_owned()));
    }
    session.check_marks("command", &command.text).map_err(NotRun::Invalid)?;
    session.check_marks("stdin", command.stdin.as_deref().unwrap_or_default()).map_err(NotRun::Invalid)?;
    let (scope, login) = session.scope_with_login().map_err(NotRun::Unable)?;
    scope.check_usable().map_err(NotRun::Unable)?;
    let longest = scope.settings.limits.timeout;
    if let Some(timeout) = command.timeout.filter(|timeout| *timeout > longest.0) {
        let timeout = timeout.as_secs_f64();
        return Err(NotRun::Invalid(format!("`timeout` is in seconds, and {timeout} is over the limit of {longest}.")));
    }
    // Shell and sandbox are settled before any variable that the agent has set can steer them.
    let shell = scope.shell(command.shell).map_err(NotRun::Invalid)?;
    let (kind, grant) = (shell.kind, scope.grant(Some(shell.kind)));
    scope.sandbox().check_default_folder(|| scope.policy(Some(kind))).map_err(NotRun::Unable)?;
    scope.sandbox().create_caches();
    if command.persist && !kind.reports_state() {
        return Err(NotRun::Invalid(format!("persist does not work with {kind}. Use set_current_directory.")));
    }
    let directory = match &command.working_dir {
        Some(given) => scope.resolve(Some(kind), given).map_err(NotRun::Invalid)?,
        None => paths::real(&scope.directory),
    };
    let mut resolved =
        Resolved { command, scope, shell, grant, directory, path_source: login.map(|it| it.source.clone()) };
    resolved.set_variables(session).map_err(NotRun::Invalid)?;
    Ok(resolved)
}

impl Resolved {
    /// Lays over the client's variables, in turn: ours, those that the session has persisted, and the profile's.
    fn set_variables(&mut self, session: &Session) -> Result<(), String> {
        let known_path = self.scope.known_path(&self.directory);
        let Self { command, scope: Scope { variables, settings, .. }, path_source, .. } = self;
        variables.default_to_utf8();
        variables.make_unattended(&command.text, command.interactive);
        let before = variables.get("PATH").map(OsStr::to_owned);
        session.memory.apply_variables(variables);
        if variables.get("PATH") != before.as_deref() {
            *path_source = Some("an earlier command with persist".to_owned());
        }
        if let Some(name) = &command.profile {
            let before = variables.get("PATH").map(OsStr::to_owned);
            profile::apply(settings, name, self.shell.kind, variables)?;
            if variables.get("PATH") != before.as_deref() {
                *path_source = Some(format!("the profile {name}"));
            }
        }
        variables.set("PWD", known_path);
        if self.grant.is_restricted() {
            variables.set(GRANT_VARIABLE, serde_json::to_string(&self.grant).unwrap_or_default());
        }
        Ok(())
    }
}
