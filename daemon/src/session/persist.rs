//! Carries a command's final state into its session.

use shellkeep_link::hello::OsText;

use super::standing::GRANT_VARIABLE;
use super::{Session, Standing};
use crate::environ::Variables;
use crate::shells::{FinalState, Kind, paths};

/// What a shell sets by itself, and what must not outlive a command.
const NOT_PERSISTED: [&str; 6] = ["_", "SHLVL", "PWD", "OLDPWD", "BASH_ENV", GRANT_VARIABLE];

impl Session {
    /// Takes over the folder and variables that a command ended with. An error says what was not taken. Blocks.
    pub fn persist(&self, standing: &Standing, shell: Kind, state: Option<&FinalState>) -> Result<(), String> {
        let state =
            state.ok_or("the shell did not report its state (after exec, a signal or an EXIT trap of its own)")?;
        let mut changes = standing.variables.changes_to(&state.variables.iter().cloned().collect::<Variables>());
        // An exported function would change what the rules had judged.
        changes.0.retain(|(OsText(name), _)| {
            !NOT_PERSISTED.iter().any(|kept_out| name == kept_out)
                && !name.as_encoded_bytes().starts_with(b"BASH_FUNC_")
        });
        self.remember(|memory| memory.variables.add(changes));
        let directory = match state.directory.0.to_str() {
            Some(text) => {
                standing.resolve_from(Some(shell), &standing.directory, text).ok_or("no folder was reported")?
            }
            None => paths::real(state.directory.0.as_ref()),
        };
        // The session may have moved on while the command ran.
        if directory == standing.directory {
            return Ok(());
        }
        standing.check_folder(Some(shell), &directory)?;
        self.set_directory(directory);
        Ok(())
    }
}
