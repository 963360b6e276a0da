//! The owner's rules, and the verdict that they give on a command before any of it runs.
//!
//! This is an abstract interpreter. It runs the command on what can be known of each value, takes every branch, and
//! applies the rules to each program that may start. Where it cannot tell what would run, it refuses. Nothing here
//! touches the system: what a verdict needs to know comes in through [`Context`].
//!
//! `values`, `rules`, `judge`, `shell` and `commands` each build on those before, once `judge` has handed the text to
//! `shell`. The last two call each other, since a shell starts programs and a program can start a shell.

mod commands;
mod judge;
mod rules;
mod shell;
mod values;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use crate::syntax::Grammar;
use judge::Judge;
pub use rules::{ArgumentPattern, Grant, InvalidRule, Refusal, Rule, Rules};

/// The decision on a command, or on a part of one: it may run, or it is refused for the reason given.
pub type Verdict = Result<(), Refusal>;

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
    /// The same folder as the shell spells it, which may be through a link.
    pub pwd: &'a Path,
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

    pub fn judge(&self, command: &str, context: &Context) -> Verdict {
        self.layers.iter().try_for_each(|rules| rules.check_length(command))?;
        if self.layers.iter().any(Rules::reads_commands) { judge::judge(self, command, context) } else { Ok(()) }
    }
}
