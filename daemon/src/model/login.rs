//! What a user's own shell ends up with, once it has read its start-up files.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default)]
pub struct Login {
    /// Which shell and home it is for.
    pub key: String,
    /// Changes when a start-up file does.
    pub fingerprint: String,
    pub path: String,
    /// The other exported variables that a command may get. None is secret-looking.
    pub variables: BTreeMap<String, String>,
    /// Those that look secret. They are never stored, and serve only to mask what a command prints after it has read
    /// the start-up files itself.
    pub withheld: BTreeMap<String, String>,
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
    /// An interactive shell has it only if that is a login shell too.
    pub needs_login: bool,
    /// The file that a command can source to get it, if one is known.
    pub file: Option<String>,
}
