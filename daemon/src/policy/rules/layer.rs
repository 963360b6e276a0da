//! One set of rules, as a settings file or a connection's flags state it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::policy::{ArgumentPattern, Refusal, Rule, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    /// `None` allows every command; an empty list allows none.
    pub allow: Option<Vec<Rule>>,
    /// Commands to refuse. Their programs always ignore their folder, their case and `.exe`, `.cmd` or `.bat`.
    pub deny: Vec<Rule>,
    /// Shell operators to refuse. Each is a whole operator: `&` stops neither `&&` nor `2>&1`.
    pub blocked_operators: Vec<String>,
    pub blocked_arguments: Vec<ArgumentPattern>,
    /// In characters.
    pub max_command_length: Option<usize>,
    /// The folders that commands may run in, already resolved. `None` allows all.
    pub allowed_dirs: Option<Vec<PathBuf>>,
    /// Where these came from, for refusals: `--deny`, `config.toml`.
    pub origin: String,
}

impl Rules {
    pub fn has_lists(&self) -> bool {
        self.allow.is_some() || !self.deny.is_empty()
    }

    /// Whether a verdict needs the command parsed.
    pub(in crate::policy) fn reads_commands(&self) -> bool {
        self.has_lists()
            || self.allowed_dirs.is_some()
            || !self.blocked_operators.is_empty()
            || !self.blocked_arguments.is_empty()
    }

    pub(in crate::policy) fn allows_dir(&self, dir: &Path) -> bool {
        self.allowed_dirs.as_ref().is_none_or(|roots| roots.iter().any(|root| is_inside(dir, root)))
    }

    pub(in crate::policy) fn check_length(&self, command: &str) -> Verdict {
        let length = command.chars().count();
        let Some(most) = self.max_command_length.filter(|&most| length > most) else { return Ok(()) };
        let refusal = Refusal::new(&format!("the limit of {most} characters"), self, command);
        Err(refusal.advise(format!("The command has {length}.")))
    }

    /// Whether `layers` together refuse everything that these rules refuse.
    pub(in crate::policy) fn is_implied_by(&self, layers: &[Rules]) -> bool {
        let is_within = |own: &[Rule], wide: &[Rule]| own.iter().all(|rule| wide.iter().any(|it| it.covers(rule)));
        let mut allowed = layers.iter().filter_map(|layer| layer.allow.as_ref());
        let mut lengths = layers.iter().filter_map(|layer| layer.max_command_length);
        let mut dirs = layers.iter().filter_map(|layer| layer.allowed_dirs.as_ref());
        self.allow.as_ref().is_none_or(|wide| allowed.any(|own| is_within(own, wide)))
            && self.deny.iter().all(|rule| layers.iter().flat_map(|layer| &layer.deny).any(|own| own.covers(rule)))
            && self.blocked_operators.iter().all(|it| layers.iter().any(|layer| layer.blocked_operators.contains(it)))
            && self.blocked_arguments.iter().all(|it| layers.iter().any(|layer| layer.blocked_arguments.contains(it)))
            && self.max_command_length.is_none_or(|most| lengths.any(|own| own <= most))
            && (self.allowed_dirs.is_none() || dirs.any(|own| own.iter().all(|dir| self.allows_dir(dir))))
    }
}

fn is_inside(dir: &Path, root: &Path) -> bool {
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    dir.starts_with(root) || (std::path::MAIN_SEPARATOR == '\\' && lower(dir).starts_with(lower(root)))
}
