//! Carries out a request of the `shellkeep` command.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::Receiver;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::attach::{Input, attach};
use super::stream::{Responder, send_output};
use super::{Request, Response, RunRequest};
use crate::config::Options;
use crate::daemon::Daemon;
use crate::model::RunId;
use crate::output::{Follow, Form};
use crate::report::{Limit, Reply, Row, deliver};
use crate::runs::Entry;
use crate::session::{Client, Command, Notice, Session};
use crate::store::{Found, Query};
use crate::sys::AsyncWriter;
use crate::tools::{Call, ReplyWhen, execute};

/// `inputs` is what the caller sends after its request, and `gone` is cancelled when the caller closes its end.
pub async fn answer(
    daemon: Arc<Daemon>,
    client: Client,
    request: Request,
    inputs: Receiver<Input>,
    writer: &mut AsyncWriter,
    gone: CancellationToken,
) {
    let mut responder = Responder(writer);
    let response = carry_out(daemon, client, request, inputs, &mut responder, gone)
        .await
        .map_or_else(Response::Failed, Response::Done);
    let _ = responder.send(&response).await;
}

async fn carry_out(
    daemon: Arc<Daemon>,
    client: Client,
    request: Request,
    mut inputs: Receiver<Input>,
    responder: &mut Responder<'_>,
    gone: CancellationToken,
) -> Result<Value, String> {
    let (notices, mut said) = tokio::sync::mpsc::unbounded_channel();
    let flags = if let Request::Run(run) = &request { Some(run.flags.clone()) } else { None };
    let opening = tokio::task::spawn_blocking(move || {
        let options = flags.map(|flags| flags.options(None, &client.directory, client.variables.home().as_deref()));
        let options: Options = options.map(|it| it?.restricted_by(&client.variables)).transpose()?.unwrap_or_default();
        Session::unchecked(daemon, client, options, move |notice| drop(notices.send(notice))).map(Arc::new)
    });
    let session = opening.await.map_err(|error| error.to_string())??;
    let runs = &session.daemon.runs;
    match request {
        Request::Status => json(session.blocking(|session| session.daemon.health()).await),
        Request::Page => {
            check_is_owner(&session, "open the page")?;
            let off = "HTTP is off, so there is no page; `shellkeep status` names any problem. Otherwise see \
                SHELLKEEP_HTTP and `address` under [http] in the settings, then run `shellkeep stop`";
            json(format!("{}/#ticket={}", session.daemon.http.get().ok_or(off)?, session.daemon.tickets.issue()))
        }
        Request::Stop { all } => {
            check_is_owner(&session, "stop the daemon")?;
            if all {
                runs.stop_all().await;
            }
            session.daemon.closing.cancel();
            json(std::process::id())
        }
        Request::Run(request) => {
            let reply = run(&session, *request, gone).await;
            while let Ok(notice) = said.try_recv() {
                if let Notice::Debug(text) = notice {
                    let _ = responder.send(&Response::Note(text)).await;
                }
            }
            json(reply?)
        }
        Request::History(query) => {
            let found = history(&session, query, gone).await?;
            let rows =
                |session: &Arc<Session>| Vec::from_iter(found.into_iter().map(|it| Row::of(&session.daemon.runs, it)));
            let rows = session.blocking(rows).await;
            responder.tell(runs.store.troubles.unwritable()).await;
            json(rows)
        }
        Request::Delete { ids, query } => json(delete(&session, ids, query, gone).await?),
        Request::Output { id, raw, follow, part } => {
            let form = Form { raw, follows: follow, whole_lines: !raw };
            let entry = find(&session, id).await?;
            let follow = Follow::new(entry.clone(), part.selection(), form, None);
            let sending = gone.run_until_cancelled(send_output(follow, &session.daemon.closing, responder));
            let sent = sending.await.transpose().map_err(|error| format!("the output of {id} breaks off: {error}"))?;
            let loss = session.blocking(move |_| entry.record().loss).await;
            responder.tell(loss.map(|loss| loss.words().to_owned())).await;
            json(sent)
        }
        Request::Attach { id } => json(attach(&session, id, &mut inputs, responder).await?),
        Request::Hook(request) => json(super::hook::answer(&session, *request, &gone).await?),
        Request::Kill { id } => {
            let entry = find(&session, id).await?;
            let lost = "its keeper died, and no process of it was found to stop";
            responder.tell(entry.is_lost().then(|| lost.to_owned())).await;
            match entry.live() {
                Some(run) if !run.stop().await => {
                    Err(format!("some processes of {id} have not ended, even after KILL"))
                }
                was_live => json(was_live.is_some()),
            }
        }
    }
}

fn json(value: impl Serialize) -> Result<Value, String> {
    serde_json::to_value(value).map_err(|error| error.to_string())
}

fn check_is_owner(session: &Session, wish: &str) -> Result<(), String> {
    if session.is_inside_restricted_run() {
        Err(format!("a command that runs under rules cannot {wish}"))
    } else {
        Ok(())
    }
}

async fn run(session: &Arc<Session>, request: RunRequest, gone: CancellationToken) -> Result<Reply, String> {
    let RunRequest { command, flags, shell, profile, stdin, background } = request;
    let timeout = flags.timeout.map(|seconds| seconds.0);
    let command = Command { text: command, shell, profile, stdin, timeout, open_ended: true, ..Command::default() };
    let (session, leaving) = (Arc::clone(session), session.daemon.closing.clone());
    let client = Some("shellkeep run".to_owned());
    let call = Call { session, cancelled: gone, leaving, began: Instant::now(), limit: Limit::NONE, client };
    let when = if background { ReplyWhen::Started } else { ReplyWhen::Ended };
    let mut reply = execute::answer(&call, command, when, None, None).await?;
    if !call.cancelled.is_cancelled() {
        deliver(&call.session, &mut reply);
    }
    Ok(reply)
}

/// The owner sees every run, whatever the settings allow agents; a command under rules sees what its session could.
async fn find(session: &Arc<Session>, id: RunId) -> Result<Entry, String> {
    let find = move |session: &Arc<Session>| match session.is_inside_restricted_run() {
        true => session.find(&session.scope()?, id),
        false => session.daemon.runs.find(id).map_err(|missing| missing.to_string()),
    };
    session.blocking(find).await
}

/// A search takes as long as it needs, unless the caller or the daemon goes away.
async fn history(session: &Arc<Session>, mut query: Query, gone: CancellationToken) -> Result<Vec<Found>, String> {
    query.check()?;
    session.daemon.runs.archiver.flush().await;
    let owned = Arc::clone(session);
    let list = move || {
        if owned.is_inside_restricted_run() {
            query.within.extend(owned.scope()?.visible_folders());
        }
        let is_late = || gone.is_cancelled() || owned.daemon.closing.is_cancelled();
        let listing = owned.daemon.runs.list(&query, &is_late).map_err(|error| error.to_string())?;
        listing.unsearched_before.map_or(Ok(listing.found), |_| Err("the daemon was stopped during the search".into()))
    };
    session.searches.run(list).await
}

async fn delete(
    session: &Arc<Session>,
    mut ids: Vec<RunId>,
    query: Query,
    gone: CancellationToken,
) -> Result<usize, String> {
    check_is_owner(session, "delete history")?;
    for &id in &ids {
        if find(session, id).await?.live().is_some() {
            return Err(format!("{id} is still running; end it first with `shellkeep kill {id}`"));
        }
    }
    if ids.is_empty() {
        let found = history(session, query, gone).await?;
        ids.extend(found.iter().filter(|found| !found.record.is_live()).map(|found| found.record.id));
    }
    ids.sort_unstable();
    ids.dedup();
    let count = ids.len();
    session.daemon.runs.archiver.erase(ids).await.map(|()| count).map_err(|error| error.to_string())
}
