//! Reads, replaces and removes whole files without disturbing their links or permissions.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Outcome;

/// As many links as Linux follows.
const LONGEST_CHAIN: usize = 40;

/// The file's text, or `None` if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Gives the file this text in one step, so that no reader sees half of it.
pub(super) fn write(path: &Path, text: &str) -> Result<Outcome> {
    if fs::read(path).is_ok_and(|present| present == text.as_bytes()) {
        return Ok(Outcome::Unchanged);
    }
    replace(&behind_links(path), text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Outcome::Changed)
}

pub(super) fn remove(path: &Path) -> Result<Outcome> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Outcome::Unchanged),
        removed => removed.map(|()| Outcome::Changed).with_context(|| format!("cannot remove {}", path.display())),
    }
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    let permissions = fs::metadata(path).ok().map(|metadata| metadata.permissions());
    // A rename would go through regardless.
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    fs::create_dir_all(folder)?;
    let mut draft = match permissions {
        Some(permissions) => {
            let draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.as_file().set_permissions(permissions)?;
            draft
        }
        // A new file gets the usual permissions, not a temporary file's private ones.
        None => tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?,
    };
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// The file that a path leads to. Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn behind_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..LONGEST_CHAIN {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    path
}
