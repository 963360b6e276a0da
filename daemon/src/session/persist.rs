//! Carries a command's final state into its session.

use std::sync::Arc;

use shellkeep_link::hello::OsText;

use super::scope::{GRANT_VARIABLE, Scope};
use super::state::Session;
use crate::environ::Variables;
use crate::model::RunId;
use crate::runs::Run;
use crate::shells::{FinalState, Kind, is_editor_stand_in, paths};

/// What a shell sets by itself, and what must not outlive a command.
const NOT_PERSISTED: [&str; 6] = ["_", "SHLVL", "PWD", "OLDPWD", "BASH_ENV", GRANT_VARIABLE];

/// The reason that stands until the run has ended, and so the one that a later daemon finds.
const INTERRUPTED: &str = "the daemon restarted while the command ran";

impl Session {
    /// Persists the run's state once it has ended, whether or not a call is waiting by then.
    pub(super) fn persist_when_ended(self: &Arc<Self>, run: Arc<Run>, scope: Scope, shell: Kind) {
        let (session, id) = (Arc::clone(self), run.header.id);
        self.memory.set_unpersisted(id, Some(INTERRUPTED.to_owned()));
        self.memory.persisting.lock().insert(id, (Arc::clone(&run), scope, shell));
        tokio::spawn(async move {
            run.ended().await;
            session.blocking(move |session| session.persist(id)).await
        });
    }

    /// Makes sure that the state of a run which has ended is in place, if it was to be persisted. Blocks.
    pub fn persist(&self, id: RunId) -> Result<(), String> {
        // The lock is held throughout, so that a second caller waits for the first to finish.
        let mut persisting = self.memory.persisting.lock();
        if let Some((run, scope, shell)) = persisting.remove(&id) {
            let conclusion = run.phase().conclusion;
            let state = conclusion.as_ref().and_then(|conclusion| conclusion.state.as_ref());
            self.memory.set_unpersisted(id, self.take_over(&scope, shell, state).err());
        }
        self.memory.unpersisted(id).map_or(Ok(()), Err)
    }

    /// Takes over the folder and variables that a command ended with. An error says what was not taken. Blocks.
    fn take_over(&self, scope: &Scope, shell: Kind, state: Option<&FinalState>) -> Result<(), String> {
        let state =
            state.ok_or("the shell did not report its state (after exec, a signal or an EXIT trap of its own)")?;
        let mut changes = scope.variables.changes_to(&state.variables.iter().cloned().collect::<Variables>());
        // An exported function would change what the rules had judged.
        changes.0.retain(|(OsText(name), value)| {
            !NOT_PERSISTED.iter().any(|kept_out| name == kept_out)
                && !name.as_encoded_bytes().starts_with(b"BASH_FUNC_")
                && !value.as_ref().is_some_and(|OsText(value)| is_editor_stand_in(value))
        });
        self.memory.add_variables(changes);
        let directory = match state.directory.0.to_str() {
            Some(text) => scope.resolve_from(Some(shell), &scope.directory, text).ok_or("no folder was reported")?,
            None => paths::real(state.directory.0.as_ref()),
        };
        // The session may have moved on while the command ran.
        if directory == scope.directory {
            return Ok(());
        }
        scope.check_folder(Some(shell), &directory)?;
        self.memory.set_directory(directory);
        Ok(())
    }
}
