//! The daemon's side of `shellkeep attach`: sends a run's screen as it changes, and passes on the person's keys.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::Receiver;

use super::stream::{DAEMON_STOPPED, Responder};
use crate::model::RunId;
use crate::report::{Occasion, Report};
use crate::runs::{Entry, Run};
use crate::session::Session;
use crate::sys::TerminalSize;
use crate::terminal::Wanted;
use crate::tools::open_keyboard;

/// The least time between two frames.
const FRAME: Duration = Duration::from_millis(15);

/// What the command sends after its request, a JSON line each.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Keys(String),
    /// The room that the person's terminal has for the screen.
    Size(TerminalSize),
}

/// What is left to tell once the run has finished.
#[derive(Serialize, Deserialize)]
pub struct Parting {
    pub screen: String,
    pub status: String,
}

/// Gives a run its usual size back, however the person leaves.
struct Attached(Arc<Run>);

impl Drop for Attached {
    fn drop(&mut self) {
        self.0.resize(TerminalSize::USUAL);
    }
}

/// Returns when the run has finished, or with `None` when the person has gone.
pub(super) async fn attach(
    session: &Arc<Session>,
    id: RunId,
    inputs: &mut Receiver<Input>,
    responder: &mut Responder<'_>,
) -> Result<Option<Parting>, String> {
    let attached = Attached(permit(session, id).await?);
    let run = &attached.0;
    if !run.header.has_screen {
        return Err("an earlier version of shellkeep started that run, and keeps no screen of it".to_owned());
    }
    let resized = tokio::sync::Notify::new();
    let typing = async {
        while let Some(input) = inputs.recv().await {
            match input {
                // Judged each time, as each `send_input` is, since the settings may have changed.
                Input::Keys(keys) => permit(session, id).await?.type_in(keys),
                Input::Size(size) => {
                    run.resize(size);
                    resized.notify_one();
                }
            }
        }
        Ok(None)
    };
    let painting = async {
        let mut last = String::new();
        while !run.phase().is_finished {
            let changed = run.changed();
            let screen = run.screen(Wanted { scrolled_since: None, painted: true }).await;
            if let Some(screen) = screen.filter(|it| !it.painted.is_empty() && it.painted != last) {
                // If the person has gone, their last keys are still to be passed on.
                let _ = responder.send_bytes(screen.painted.as_bytes()).await;
                last.clone_from(&screen.painted);
            }
            tokio::select! {
                () = changed => tokio::time::sleep(FRAME).await,
                () = resized.notified() => last.clear(),
                () = run.finished() => {}
            }
        }
    };
    tokio::select! {
        ended = typing => if !run.phase().is_finished { return ended },
        () = painting => {}
        () = session.daemon.closing.cancelled() => return Err(DAEMON_STOPPED.to_owned()),
    }
    let entry = Entry::InFolder(Arc::clone(run));
    session.blocking(move |session| parting(session, entry)).await.map(Some)
}

async fn permit(session: &Arc<Session>, id: RunId) -> Result<Arc<Run>, String> {
    let open = move |session: &Arc<Session>| {
        let scope = session.scope()?;
        open_keyboard(session, &scope, session.find(&scope, id)?).map(|(run, _)| run)
    };
    session.blocking(open).await
}

fn parting(session: &Session, entry: Entry) -> Result<Parting, String> {
    let report = Report::of(entry, Occasion::Update, session.settings()?)?;
    let screen = report.record.trace.screen.as_ref().map(|it| report.whole_screen(it, 0, None, usize::MAX).stdout);
    Ok(Parting { screen: screen.unwrap_or_default(), status: report.status() })
}
