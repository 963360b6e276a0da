//! The record of a call that could not start for some other reason than the rules.

use chrono::Utc;

use super::command::Command;
use super::judge::{clipped, highest_mark, masked, secrets_of};
use crate::model::{Record, Status};
use crate::session::Session;
use crate::shells::paths;

/// `None` with history off, or if there was no command. Blocks.
pub(super) fn record(session: &Session, command: &Command, problem: &str) -> Option<Record> {
    let scope = session.last_good_scope().ok().filter(|scope| scope.settings.history.enabled)?;
    let text = Some(clipped(&command.text)).filter(|text| !text.trim().is_empty())?;
    let mut secrets = secrets_of(session, &scope, command, text);
    let (now, reason) = (Utc::now(), format!("cannot start the command: {}", clipped(problem).trim_end_matches('.')));
    let shell = command.shell.or_else(|| scope.shell(None).ok().map(|shell| shell.kind));
    Some(Record {
        id: session.daemon.runs.next_id(),
        command: masked(&mut secrets, text),
        reason: Some(masked(&mut secrets, &reason)),
        marks: highest_mark(&secrets),
        // The folder that it asked for may be what was wrong.
        directory: paths::real(&scope.directory),
        shell: shell.map(|kind| kind.name().to_owned()).unwrap_or_default(),
        session: session.client.id.clone(),
        client: command.client.clone(),
        stdin_bytes: command.stdin_bytes(),
        status: Status::Failed,
        started_at: now,
        ended_at: Some(now),
        ..Record::default()
    })
}
