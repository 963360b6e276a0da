//! The owner's rules, and the verdict that they give on a command before any of it runs.
//!
//! Nothing here touches the system: what a verdict needs to know comes in through [`Context`].

mod argument;
mod arithmetic;
mod builtins;
mod declarations;
mod denial;
mod expand;
mod find;
mod folders;
mod git;
mod grant;
mod guards;
mod judge;
mod launchers;
mod matching;
mod options;
mod outputs;
mod places;
mod programs;
mod redirects;
mod references;
mod refusal;
mod rules;
mod scripts;
mod shells;
mod spellings;
mod state;
mod values;
mod variables;
mod walk;
mod windows;
mod wrappers;
mod zsh;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use crate::syntax::Grammar;
pub use grant::Grant;
pub use refusal::Refusal;
pub use rules::{ArgumentPattern, InvalidRule, Rule, Rules};

/// Sets of rules that must all pass, so that adding one can only tighten.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    pub layers: Vec<Rules>,
}

/// Where and how a command would run.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub grammar: Grammar,
    pub cwd: &'a Path,
    /// The owner's home folder, whatever HOME has been set to.
    pub home: Option<&'a Path>,
    /// A variable's value when the shell starts, state kept from earlier commands included.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Turns a base and a path as the shell spells it into a real path, with links and `..` resolved as far as it
    /// exists. `None` when the path has no meaning here.
    pub resolve: &'a dyn Fn(&Path, &str) -> Option<PathBuf>,
    /// Whether a resolved path is a folder: `cd a; cd ..` ends up elsewhere when `a` is not.
    pub is_dir: &'a dyn Fn(&Path) -> bool,
    /// Names ignore case, `.exe`, `.cmd` and `.bat`.
    pub windows: bool,
    /// stdin is a terminal that the agent types into.
    pub interactive: bool,
    pub max_nesting: usize,
}

impl Policy {
    pub fn is_restricted(&self) -> bool {
        self.layers.iter().any(|rules| rules.max_command_length.is_some() || rules.reads_commands())
    }

    pub fn has_lists(&self) -> bool {
        self.layers.iter().any(Rules::has_lists)
    }

    pub fn restricts_dirs(&self) -> bool {
        self.layers.iter().any(|rules| rules.allowed_dirs.is_some())
    }

    /// Whether commands may run in `dir`, which must be resolved.
    pub fn allows_dir(&self, dir: &Path) -> bool {
        self.layers.iter().all(|rules| rules.allows_dir(dir))
    }

    /// Whether this refuses everything that `other` refuses. It may say no when that is hard to prove.
    pub fn is_at_least_as_strict_as(&self, other: &Policy) -> bool {
        other.layers.iter().all(|theirs| theirs.is_implied_by(&self.layers))
    }

    pub fn judge(&self, command: &str, context: &Context) -> Result<(), Refusal> {
        guards::check_length(self, command)?;
        if self.layers.iter().any(Rules::reads_commands) { judge::judge(self, command, context) } else { Ok(()) }
    }
}
