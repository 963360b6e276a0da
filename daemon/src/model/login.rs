//! What a user's own shell ends up with, once it has read its start-up files.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Login {
    /// Which shell and home it is for.
    pub key: String,
    /// Changes when a start-up file does.
    pub fingerprint: String,
    pub path: String,
    /// The other exported variables that a command may get. None is secret-looking.
    pub variables: BTreeMap<String, String>,
    /// The names of those that were left out for looking secret. They are not stored.
    pub withheld: Vec<String>,
    /// The names that work in the user's terminal, and that no command has.
    pub definitions: BTreeMap<String, Definition>,
    /// How it was found, in words.
    pub source: String,
    pub detected_at: DateTime<Utc>,
}

/// What a shell runs under a name. Its text is not kept, since that may hold a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// `bash`, `zsh` or `fish`.
    pub shell: String,
    /// Otherwise it is a function.
    pub is_alias: bool,
    /// The file that a command can source to get it, if one is known.
    pub file: Option<String>,
}
