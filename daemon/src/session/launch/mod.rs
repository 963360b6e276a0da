//! From a request to a running command, in three steps: `resolve`, `judge` and `spec`.

mod command;
mod judge;
mod profile;
mod resolve;
mod spec;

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
    pub async fn start(self: &Arc<Self>, command: Command, cancelled: &CancellationToken) -> Result<Started, NotRun> {
        self.daemon.runs.archiver.keep_pace().await;
        let cancelled = cancelled.clone();
        let launch = move |session: &Arc<Self>| {
            let resolved = resolve::resolve(session, command)?;
            let allowed = judge::judge(session, &resolved)?;
            let (spec, scope) = spec::spec(resolved, allowed, session.client.umask)?;
            if cancelled.is_cancelled() {
                return Err(NotRun::Unable("The call was cancelled.".to_owned()));
            }
            let (persisting, limit) =
                (spec.wants_state.then_some(spec.shell.kind), scope.settings.limits.concurrent_runs);
            Ok((session.daemon.runs.start(spec, limit.into()), scope, persisting))
        };
        let launched = self.blocking(launch).await;
        if let Err(NotRun::Blocked(record, _)) = &launched
            && self.last_settings().is_some_and(|settings| settings.history.enabled)
        {
            self.daemon.runs.archiver.add(Record::clone(record), Vec::new(), None).await;
        }
        let (starting, scope, persisting) = launched?;
        let run = starting.await.map_err(|error| NotRun::Unable(format!("The command was not started: {error}.")))?;
        let settings = Arc::clone(&scope.settings);
        if let Some(shell) = persisting {
            self.persist_when_ended(Arc::clone(&run), scope, shell);
        }
        Ok(Started { run, settings })
    }
}
