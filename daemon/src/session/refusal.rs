//! Why a session may not run a command, or use a folder.

use std::path::PathBuf;

use crate::policy;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "The command has {bytes} bytes, and the limit is {limit} (limits.command_bytes).\nPass long text as stdin."
    )]
    TooLong { bytes: usize, limit: usize },
    #[error("{} is outside the allowed folders: {}.", directory.display(), list_folders(allowed))]
    OutsideFolders { directory: PathBuf, allowed: Vec<PathBuf> },
    #[error(transparent)]
    Rule(policy::Refusal),
}

impl From<Refusal> for String {
    fn from(refusal: Refusal) -> Self {
        refusal.to_string()
    }
}

pub fn list_folders(folders: &[PathBuf]) -> String {
    let names: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
