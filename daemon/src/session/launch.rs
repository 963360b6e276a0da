//! From a request to a running command.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use futures_util::TryFutureExt;
use shellkeep_link::hello::OsText;
use tokio_util::sync::CancellationToken;

use super::scope::GRANT_VARIABLE;
use super::{Scope, Session, sandbox};
use crate::keeper::{Header, Spec};
use crate::model::{Record, Status};
use crate::redact::Secrets;
use crate::runs::Hold;
use crate::shells::{Kind, paths};
use crate::sys::Wiring;

/// A refused command is recorded up to this length.
const LONGEST_REFUSED: usize = 8 << 10;

#[derive(Clone, Debug, Default)]
pub struct Command {
    pub text: String,
    pub working_dir: Option<String>,
    pub shell: Option<Kind>,
    pub profile: Option<String>,
    pub timeout: Option<Duration>,
    /// Without a `timeout`, run for as long as it takes, and not for the default.
    pub open_ended: bool,
    pub stdin: Option<String>,
    pub interactive: bool,
    pub persist: bool,
    /// Tell stderr from stdout, at the price of their exact order.
    pub split_streams: bool,
}

#[derive(Debug)]
pub enum NotRun {
    /// The request makes no sense.
    Invalid(String),
    /// The rules forbid it. The text is masked.
    Blocked(Box<Record>),
    /// The settings or the machine are in the way.
    Unable(String),
}

pub struct Started {
    pub run: Hold,
    /// With the very variables that the command got.
    pub scope: Scope,
    pub shell: Kind,
    pub timeout: Option<Duration>,
    /// What last set its PATH, if that is known.
    pub path_source: Option<String>,
}

impl Session {
    pub async fn start(self: &Arc<Self>, command: Command, cancelled: &CancellationToken) -> Result<Started, NotRun> {
        self.daemon.runs.archiver.keep_pace().await;
        let cancelled = cancelled.clone();
        let prepared = self.blocking(move |session| {
            let (spec, scope, path_source) = session.prepare(command)?;
            if cancelled.is_cancelled() {
                return Err(NotRun::Unable("The call was cancelled.".to_owned()));
            }
            let (shell, timeout, limit) = (spec.shell.kind, spec.timeout, scope.settings.limits.concurrent_runs);
            let starting = session.daemon.runs.start(spec, limit.into());
            Ok(starting.map_ok(move |run| Started { run, scope, shell, timeout, path_source }))
        });
        let prepared = prepared.await;
        if let Err(NotRun::Blocked(record)) = &prepared
            && self.last_settings().is_some_and(|settings| settings.history.enabled)
        {
            self.daemon.runs.archiver.add(Record::clone(record), Vec::new(), None).await;
        }
        prepared?.await.map_err(|error| NotRun::Unable(format!("The command was not started: {error}.")))
    }

    fn prepare(&self, command: Command) -> Result<(Spec, Scope, Option<String>), NotRun> {
        if command.text.trim().is_empty() || command.text.contains('\0') {
            return Err(NotRun::Invalid("The command must be some text without NUL characters.".to_owned()));
        }
        let (mut scope, login) = self.scope_with_login_path().map_err(NotRun::Unable)?;
        scope.check_usable().map_err(NotRun::Unable)?;
        let longest = scope.settings.limits.timeout;
        if let Some(timeout) = command.timeout.filter(|timeout| *timeout > longest.0) {
            let timeout = timeout.as_secs_f64();
            return Err(NotRun::Invalid(format!(
                "`timeout` is in seconds, and {timeout} is over the limit of {longest}."
            )));
        }
        // Shell and sandbox are settled before anything that the agent has set can steer them.
        let shell = scope.shell(command.shell).map_err(NotRun::Invalid)?;
        let (kind, grant) = (shell.kind, scope.grant(Some(shell.kind)));
        sandbox::check_default_folder(&scope, || Some(kind)).map_err(NotRun::Unable)?;
        sandbox::create_caches(&scope);
        if command.persist && !kind.reports_state() {
            return Err(NotRun::Invalid(format!("persist does not work with {kind}. Use set_current_directory.")));
        }
        let directory = match &command.working_dir {
            Some(given) => scope.resolve(Some(kind), given).map_err(NotRun::Invalid)?,
            None => paths::real(&scope.directory),
        };
        scope.variables.make_unattended(&command.text, command.interactive);
        let (mut path_source, first_path) =
            (login.map(|login| login.source), scope.variables.get("PATH").map(OsStr::to_owned));
        scope.variables.apply(&self.memory.lock().variables);
        if scope.variables.get("PATH") != first_path.as_deref() {
            path_source = Some("an earlier command with persist".to_owned());
        }
        if let Some(profile) = &command.profile {
            let kept_path = scope.variables.get("PATH").map(OsStr::to_owned);
            scope.apply_profile(profile, kind).map_err(NotRun::Invalid)?;
            if scope.variables.get("PATH") != kept_path.as_deref() {
                path_source = Some(format!("the profile {profile}"));
            }
        }
        scope.variables.set("PWD", &directory);
        if grant.is_restricted() {
            scope.variables.set(GRANT_VARIABLE, serde_json::to_string(&grant).unwrap_or_default());
        }

        let verdict = scope.judge(kind, &command.text, &directory, command.interactive);
        let text = if verdict.is_ok() { &command.text } else { clipped(&command.text) };
        let secrets = self.secrets(&scope, text);
        let header = Header {
            id: self.daemon.runs.next_id(),
            command: secrets.as_ref().map_or_else(|| text.to_owned(), |secrets| secrets.mask_command(text)),
            directory: directory.to_string_lossy().into_owned(),
            shell: kind.name().to_owned(),
            session: self.client.id.clone(),
            started_at: Utc::now(),
            interactive: command.interactive,
            keep: scope.settings.history.enabled,
            grant,
            keeper_pid: 0,
            leader_pid: None,
        };
        self.debug(|| {
            let source = path_source.as_deref().unwrap_or("the run that this client is in");
            let path = scope.variables.get("PATH").unwrap_or_default().display();
            format!("PATH (from {source}): {path}\ncwd: {}\ncommand: {}", header.directory, header.command)
        });
        if let Err(reason) = verdict {
            let reason = secrets.map_or(reason.clone(), |secrets| secrets.mask_command(&reason));
            return Err(NotRun::Blocked(Box::new(refused(header, reason))));
        }
        let way_out = if command.working_dir.is_none() { " Choose another with set_current_directory." } else { "" };
        check_exists(&directory).map_err(|problem| NotRun::Unable(problem + way_out))?;

        let settings = &scope.settings;
        let usual_timeout = settings.shells.get(&kind).filter(|_| !command.open_ended).map(|shell| shell.timeout.0);
        let spec = Spec {
            header,
            shell,
            command: command.text,
            directory: OsText(directory.into()),
            environment: scope
                .variables
                .iter()
                .map(|(name, value)| (OsText(name.into()), OsText(value.into())))
                .collect(),
            umask: self.client.umask,
            wiring: match (command.interactive, command.split_streams) {
                (true, _) => Wiring::Terminal,
                (_, true) => Wiring::Split,
                _ => Wiring::Merged,
            },
            stdin: command.stdin,
            timeout: command.timeout.or(usual_timeout),
            output_cap: settings.limits.output_bytes.0,
            secrets,
            wants_state: command.persist,
        };
        Ok((spec, scope, path_source))
    }

    /// `None` when masking is off.
    pub fn secrets(&self, scope: &Scope, command: &str) -> Option<Secrets> {
        let replaced = self
            .client
            .variables
            .iter()
            .filter(|(name, value)| name.to_str().is_none_or(|name| scope.variables.get(name) != Some(value)));
        scope.settings.history.mask_secrets.then(|| {
            let mut secrets = Secrets::of_environment(scope.variables.iter().chain(replaced));
            secrets.add_from_command(command);
            secrets
        })
    }
}

/// At a space, so that no secret is cut in half and then missed.
fn clipped(command: &str) -> &str {
    let start = &command[..command.floor_char_boundary(LONGEST_REFUSED)];
    if start.len() == command.len() { command } else { start.rsplit_once(char::is_whitespace).map_or(start, |it| it.0) }
}

pub fn check_exists(directory: &std::path::Path) -> Result<(), String> {
    match directory.metadata() {
        Ok(found) if found.is_dir() => Ok(()),
        Ok(_) => Err(format!("{} is not a folder.", directory.display())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            Err(format!("The folder {} does not exist.", directory.display()))
        }
        Err(error) => Err(format!("The folder {} cannot be used: {error}.", directory.display())),
    }
}

fn refused(header: Header, reason: String) -> Record {
    let Header { id, command, directory, shell, session, started_at, .. } = header;
    Record {
        id,
        command,
        directory: PathBuf::from(directory),
        shell,
        session,
        status: Status::Blocked,
        exit_code: None,
        started_at,
        ended_at: Some(started_at),
        extent: Default::default(),
        savings: Default::default(),
        reason: Some(reason),
        stages: Vec::new(),
        children_running: false,
    }
}
