//! The second step of a launch: asks the rules. Whatever they say, the command gets an id and is masked for history.

use std::fs;
use std::path::Path;

use chrono::Utc;

use super::command::{Command, NotRun};
use super::resolve::Resolved;
use crate::keeper::Header;
use crate::model::{Conditions, Record, Status};
use crate::redact::{self, Secrets};
use crate::session::{Refusal, Scope, Session};
use crate::text;

/// A refused command is recorded up to this length.
const LONGEST_REFUSED: usize = 8 << 10;
/// The largest env file whose secrets a run is told.
const LARGEST_ENV_FILE: u64 = 64 << 10;

/// A command that the rules let run.
pub(super) struct Allowed {
    pub header: Header,
    /// `None` when masking is off.
    pub secrets: Option<Secrets>,
}

/// Blocks.
pub(super) fn judge(session: &Session, resolved: &Resolved) -> Result<Allowed, NotRun> {
    let Resolved { command, scope, shell, grant, directory, path_source } = resolved;
    let verdict = scope.judge(shell.kind, &command.text, directory, command.interactive);
    let text = if verdict.is_ok() { &command.text } else { clipped(&command.text) };
    let mut secrets = secrets_of(session, scope, command, text);
    // A sandbox may hide a file from the command, and a mark would confirm a guess at what it holds.
    if let Some(secrets) = secrets.as_mut().filter(|_| verdict.is_ok() && grant.confinements.is_empty()) {
        add_from_env_files(secrets, text, directory);
    }
    let masked_command = masked(&mut secrets, text);
    // With a copy, since the run's marks count only what is in its command and its output.
    let path = masked(&mut secrets.clone(), &scope.variables.get("PATH").unwrap_or_default().to_string_lossy());
    let usual_timeout = scope.settings.shells.get(&shell.kind).filter(|_| !command.open_ended).map(|it| it.timeout.0);
    let header = Header {
        id: session.daemon.runs.next_id(),
        command: masked_command,
        marks: highest_mark(&secrets),
        directory: directory.to_string_lossy().into_owned(),
        shell: shell.kind.name().to_owned(),
        session: session.client.id.clone(),
        client: command.client.clone(),
        stdin_bytes: command.stdin_bytes(),
        started_at: Utc::now(),
        interactive: command.interactive,
        has_screen: command.interactive,
        keep: scope.settings.history.enabled,
        grant: grant.clone(),
        conditions: Conditions {
            timeout: command.timeout.or(usual_timeout),
            is_sandboxed: !grant.confinements.is_empty(),
            has_split_streams: command.split_streams,
            has_no_input: command.stdin.is_none() && !command.interactive,
            path: path.clone(),
            path_source: path_source.clone(),
        },
        keeper_pid: 0,
        leader_pid: None,
        launched: None,
    };
    session.debug(|| {
        let source = path_source.as_deref().unwrap_or("the run that this client is in");
        format!("PATH (from {source}): {path}\ncwd: {}\ncommand: {}", header.directory, header.command)
    });
    let Err(mut refusal) = verdict else { return Ok(Allowed { header, secrets }) };
    if let Refusal::Rule(rule) = &mut refusal {
        rule.part = masked(&mut secrets, &rule.part);
    }
    let (reason, ended_at) = (Some(masked(&mut secrets, &refusal.to_string())), Some(header.started_at));
    let record = Record { status: Status::Blocked, reason, ended_at, marks: highest_mark(&secrets), ..header.record() };
    Err(NotRun::Blocked(record.into(), refusal.into()))
}

/// The session's secrets, with any that the command is given as input. `text` is as much of it as is recorded.
pub(super) fn secrets_of(session: &Session, scope: &Scope, command: &Command, text: &str) -> Option<Secrets> {
    let mut secrets = session.secrets(scope)?;
    if let Some(input) = &command.stdin {
        secrets.add_from_input(text, input);
    }
    Some(secrets)
}

/// Adds the secrets of the env files that a command names, so that `source .env; echo $DB_PASSWORD` is masked.
fn add_from_env_files(secrets: &mut Secrets, command: &str, directory: &Path) {
    for path in redact::env_files(command).into_iter().map(|path| directory.join(path)) {
        // Some password managers make `.env` a named pipe, and reading that would wait, or use it up.
        let is_small_file = path.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_ENV_FILE);
        if is_small_file && let Ok(text) = fs::read(path) {
            secrets.add_from_settings(&text);
        }
    }
}

pub(super) fn masked(secrets: &mut Option<Secrets>, text: &str) -> String {
    secrets.as_mut().map_or_else(|| text.to_owned(), |secrets| secrets.mask_command(text))
}

pub(super) fn highest_mark(secrets: &Option<Secrets>) -> u32 {
    secrets.as_ref().map_or(0, Secrets::highest_mark)
}

/// The start of a long command. It ends at a space, so that no secret is cut in half and then missed by the mask.
pub(super) fn clipped(command: &str) -> &str {
    let start = text::start(command, LONGEST_REFUSED);
    if start.len() == command.len() { command } else { start.rsplit_once(char::is_whitespace).map_or(start, |it| it.0) }
}
