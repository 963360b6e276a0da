//! Answers the Claude Code hook's requests: masks an output, shortens it and stores the original.

use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use tokio_util::sync::CancellationToken;

use crate::hook::{Finished, HookRequest};
use crate::model::{Record, Savings, Status};
use crate::session::Session;
use crate::shells::{Kind, paths};
use crate::store::Sent;
use crate::{report, text};

/// A replacement, and the original if the replacement counts on its being stored.
type Shortened = (String, Option<(Record, String)>);

/// The text that replaces the output, if any does.
pub(super) async fn answer(
    session: &Arc<Session>,
    request: HookRequest,
    gone: &CancellationToken,
) -> Result<Option<String>, String> {
    let runs = &session.daemon.runs;
    match request {
        HookRequest::Fetched { id, bytes } => {
            let entry = session.blocking(move |session| session.daemon.runs.find(id)).await;
            entry.iter().for_each(|entry| report::note_fetch(session, entry, bytes));
            Ok(None)
        }
        HookRequest::Shorten(finished) => {
            let Some((text, original)) = session.blocking(|session| shorten(session, finished)).await? else {
                return Ok(None);
            };
            // A hook that has given up showed the output whole.
            if let Some((record, output)) = original.filter(|_| !gone.is_cancelled()) {
                let (raw_bytes, shown_bytes) = (output.len() as u64, text.len() as u64);
                let savings = Savings { raw_bytes, shown_bytes, fetched_bytes: 0 };
                runs.archiver.note_delivery(record.id, savings, Some(Sent::now(text.clone(), true)));
                if !runs.archiver.add(record, output.into_bytes()).await {
                    return Err("the output could not be stored".to_owned());
                }
            }
            Ok(Some(text))
        }
    }
}

fn shorten(session: &Session, mut finished: Finished) -> Result<Option<Shortened>, String> {
    let scope = session.scope()?;
    let (settings, mut command) = (&scope.settings, finished.command.clone());
    // Before shortening, which could cut a secret in half and so hide it from the mask.
    if let Some(secrets) = session.secrets(&scope) {
        command = finished.mask(secrets);
    }
    // A run under rules must not be able to write history of its own making.
    let can_store = settings.history.enabled
        && finished.output.len() as u64 <= settings.limits.output_bytes.0
        && !session.is_inside_restricted_run();
    let id = can_store.then(|| session.daemon.runs.next_id());
    let Some(replacement) = finished.shorten(settings, id) else { return Ok(None) };
    let Some(id) = id.filter(|_| replacement.has_gaps) else { return Ok(Some((replacement.text, None))) };

    command.truncate(command.floor_char_boundary(settings.limits.command_bytes.count()));
    let (client, now) = (&session.client, Utc::now());
    let record = Record {
        id,
        command,
        marks: finished.marks,
        directory: paths::real(&client.directory.join(finished.directory.unwrap_or_default())),
        shell: Kind::Bash.name().to_owned(),
        session: finished.session.map_or_else(|| client.id.clone(), |name| text::one_line(&name, 64)),
        client: Some("claude-code hook".to_owned()),
        status: match finished.exit_code {
            _ if finished.is_interrupted => Status::Stopped,
            None | Some(0) => Status::Completed,
            Some(_) => Status::Failed,
        },
        exit_code: finished.exit_code,
        started_at: now - TimeDelta::milliseconds(finished.milliseconds.into()),
        ended_at: Some(now),
        ..Record::default()
    };
    Ok(Some((replacement.text, Some((record, finished.output)))))
}
