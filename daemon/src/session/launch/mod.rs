//! From a request to a running command, in three steps: `resolve`, `judge` and `spec`.

mod command;
mod judge;
mod profile;
mod resolve;
mod spec;
mod unstarted;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub use command::{Command, NotRun};

use super::state::Session;
use crate::config::Settings;
use crate::model::Record;
use crate::runs::Hold;

pub struct Started {
    pub run: Hold,
    pub settings: Arc<Settings>,
}

impl Session {
    /// Remembers how much the runs that were left going have printed, which cannot be about the next command. Blocks.
    fn note_what_precedes_command(&self) {
        let left = self.memory.left_runs().into_iter().filter_map(|(id, _)| self.daemon.runs.find(id).ok());
        self.memory.set_before_last_command(left.map(|entry| (entry.id(), entry.record().extent.bytes)).collect());
    }

    /// A command that does not run has a record all the same, unless its call was cancelled.
    pub async fn start(self: &Arc<Self>, command: Command, cancelled: &CancellationToken) -> Result<Started, NotRun> {
        let command = Arc::new(command);
        let started = self.try_to_start(Arc::clone(&command), cancelled).await;
        let record = match &started {
            Err(NotRun::Blocked(record, _)) => {
                self.last_settings().is_some_and(|settings| settings.history.enabled).then(|| Record::clone(record))
            }
            Err(NotRun::Invalid(problem) | NotRun::Unable(problem)) if !cancelled.is_cancelled() => {
                let problem = problem.clone();
                self.blocking(move |session| unstarted::record(session, &command, &problem)).await
            }
            _ => None,
        };
        if let Some(record) = record {
            self.daemon.runs.archiver.add(record, Vec::new()).await;
        }
        started
    }

    async fn try_to_start(
        self: &Arc<Self>,
        command: Arc<Command>,
        cancelled: &CancellationToken,
    ) -> Result<Started, NotRun> {
        self.daemon.runs.archiver.keep_pace().await;
        let prepare = move |session: &Arc<Self>| {
            let resolved = resolve::resolve(session, command)?;
            let allowed = judge::judge(session, &resolved)?;
            session.note_what_precedes_command();
            spec::spec(resolved, allowed, &session.client)
        };
        let (spec, scope) = self.blocking(prepare).await?;
        if cancelled.is_cancelled() {
            return Err(NotRun::Unable("The call was cancelled.".to_owned()));
        }
        let (settings, persisting) = (Arc::clone(&scope.settings), spec.wants_state.then_some(spec.shell.kind));
        let starting = self.daemon.runs.start(spec, settings.limits.concurrent_runs.into());
        let run = starting.await.map_err(|error| NotRun::Unable(format!("The command was not started: {error}.")))?;
        if let Some(shell) = persisting {
            self.persist_when_ended(Arc::clone(&run), scope, shell);
        }
        Ok(Started { run, settings })
    }
}
