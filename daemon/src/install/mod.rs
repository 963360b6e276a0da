//! Puts shellkeep into other programs' settings and takes it out again: MCP clients, Claude Code's hooks and the
//! service manager. Everything about the machine comes in through [`Host`].

pub mod claude_hook;
pub mod client;
pub mod service;

mod dropped;
mod entry;
mod files;
mod host;
mod json;
mod json_entry;
mod settings_file;
mod toml_entry;

pub use host::{Host, Os};

/// Whether an installer found anything to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Changed,
    Unchanged,
}

impl Outcome {
    fn or(self, other: Outcome) -> Outcome {
        if self == Outcome::Changed { self } else { other }
    }
}
