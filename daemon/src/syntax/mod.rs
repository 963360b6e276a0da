//! Shell text to commands: a parser for bash that runs nothing, never backtracks without bound and caps its depth.
//!
//! Rules rest on it, so it says where it is unsure (see [`Doubt`]) instead of picking a reading.
//!
//! `brush-parser` 0.4 cannot stand in for it: that rejects everyday text, such as a commit message with `1)` in a
//! substituted here document, and takes some substitutions that bash runs for plain text. Its time also grows
//! exponentially with nesting, so that 81 bytes of `${x[` stall it.

mod commands;
mod compound;
mod expansions;
mod outline;
mod reader;
mod redirects;
mod tree;
mod words;

#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use commands::DECLARATIONS;
pub use outline::{Outline, Stage, outline};
pub use tree::*;

/// How deep commands and expansions may nest unless the settings say otherwise.
pub const DEFAULT_MAX_NESTING: usize = 64;

/// The most nesting that any setting allows. A 2 MiB stack holds it, even in an unoptimised build.
pub const NESTING_CEILING: usize = 80;

/// The language in which a shell reads its command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grammar {
    #[default]
    Bash,
    Sh,
    Zsh,
    PowerShell,
    Cmd,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("nested more than {limit} deep")]
    TooDeep { limit: usize },
    #[error("expected {expected} on line {line}")]
    Expected { expected: &'static str, line: usize, offset: usize },
}

/// Parses `text` as bash would, substitutions and here documents included.
pub fn parse(text: &str, max_nesting: usize) -> Result<Script<'_>, SyntaxError> {
    reader::Reader::new(text, max_nesting.min(NESTING_CEILING)).script()
}

/// Whether `text` can name a shell variable.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(|c: char| c.is_ascii_digit()) && text.chars().all(is_name_char)
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn is_keyword(word: &str) -> bool {
    [compound::OPENING_KEYWORDS, commands::CLOSING_KEYWORDS, &["!", "time", "in", "]]"]]
        .iter()
        .any(|set| set.contains(&word))
}
