//! Carries a command's final state into its session.

use std::sync::Arc;

use shellkeep_link::hello::OsText;
use tokio_util::sync::CancellationToken;

use super::scope::GRANT_VARIABLE;
use super::{Scope, Session, Started};
use crate::environ::Variables;
use crate::model::RunId;
use crate::shells::{FinalState, Kind, paths};

/// What a shell sets by itself, and what must not outlive a command.
const NOT_PERSISTED: [&str; 6] = ["_", "SHLVL", "PWD", "OLDPWD", "BASH_ENV", GRANT_VARIABLE];

const INTERRUPTED: &str = "the daemon restarted while the command ran";
const MAX_UNPERSISTED: usize = 32;

impl Session {
    /// Persists the run's state once it has ended, whether or not a call is waiting by then.
    pub fn persist_when_ended(self: &Arc<Self>, started: &Started) {
        let (session, done) = (Arc::clone(self), CancellationToken::new());
        let (run, scope, shell) = (Arc::clone(&started.run), started.scope.clone(), started.shell);
        let id = run.header.id;
        self.remember(|memory| {
            if memory.unpersisted.len() >= MAX_UNPERSISTED {
                memory.unpersisted.pop_first();
            }
            memory.unpersisted.insert(id, INTERRUPTED.to_owned());
            memory.persisting.insert(id, done.clone());
        });
        tokio::spawn(async move {
            let _done = done.drop_guard();
            run.ended().await;
            let persist = move |session: &Arc<Self>| {
                let conclusion = run.phase().conclusion;
                let outcome = session.persist(&scope, shell, conclusion.as_ref().and_then(|it| it.state.as_ref()));
                session.remember(|memory| {
                    memory.persisting.remove(&id);
                    memory.unpersisted.remove(&id);
                    memory.unpersisted.extend(outcome.err().map(|trouble| (id, trouble)));
                });
            };
            session.blocking(persist).await;
        });
    }

    /// For a run that has ended: waits until its state is in place, or gives a note of why it is not.
    pub async fn persist_trouble(&self, id: RunId) -> Option<String> {
        let done = self.memory.lock().persisting.get(&id).cloned();
        if let Some(done) = done {
            done.cancelled().await;
        }
        self.memory.lock().unpersisted.get(&id).map(|trouble| format!("not persisted: {trouble}"))
    }

    /// Takes over the folder and variables that a command ended with. An error says what was not taken. Blocks.
    fn persist(&self, scope: &Scope, shell: Kind, state: Option<&FinalState>) -> Result<(), String> {
        let state =
            state.ok_or("the shell did not report its state (after exec, a signal or an EXIT trap of its own)")?;
        let mut changes = scope.variables.changes_to(&state.variables.iter().cloned().collect::<Variables>());
        // An exported function would change what the rules had judged.
        changes.0.retain(|(OsText(name), _)| {
            !NOT_PERSISTED.iter().any(|kept_out| name == kept_out)
                && !name.as_encoded_bytes().starts_with(b"BASH_FUNC_")
        });
        self.remember(|memory| memory.variables.add(changes));
        let directory = match state.directory.0.to_str() {
            Some(text) => scope.resolve_from(Some(shell), &scope.directory, text).ok_or("no folder was reported")?,
            None => paths::real(state.directory.0.as_ref()),
        };
        // The session may have moved on while the command ran.
        if directory == scope.directory {
            return Ok(());
        }
        scope.check_folder(Some(shell), &directory)?;
        self.set_directory(directory);
        Ok(())
    }
}
