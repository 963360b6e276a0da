//! Edits another program's settings file so that the edit can be undone byte for byte.
//!
//! Removing our entry usually restores the text. It cannot when, say, the file had an empty `"mcpServers": {}` that
//! looks like one we made. Only then is the original kept, privately, in the state folder. So is the fact that
//! there was no file, since only a file that we made may be removed.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Host, Outcome, files};

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// An edit and its inverse, on text without a byte order mark.
pub(super) trait Edit {
    /// Whether the text already has an entry that `add` would update.
    fn is_present(&self, text: &str) -> Result<bool> {
        Ok(self.remove(text)? != text)
    }

    fn add(&self, text: &str) -> Result<String>;

    /// Also removes the containers that this leaves empty.
    fn remove(&self, text: &str) -> Result<String>;
}

#[derive(Serialize, Deserialize)]
struct Original {
    text: String,
    /// What `remove` gives for as long as nothing else in the file has changed.
    after_removal: String,
    /// There was no file.
    #[serde(default)]
    was_missing: bool,
}

pub(super) fn install(host: &Host, path: &Path, edit: &dyn Edit) -> Result<Outcome> {
    let original = files::read(path)?;
    let text = original.as_deref().unwrap_or_default();
    let edited = apply(path, text, |text| edit.add(text))?;
    // This parses the result too, before anything is written.
    let after_removal = apply(path, &edited, |text| edit.remove(text))?;
    if !edit.is_present(without_mark(text))? {
        let is_lossy = after_removal != text || is_empty(text);
        let (text, was_missing) = (text.to_owned(), original.is_none());
        swap_original(host, path, is_lossy.then_some(Original { text, after_removal, was_missing }))?;
    }
    files::write(path, &edited)
}

pub(super) fn uninstall(host: &Host, path: &Path, edit: &dyn Edit) -> Result<Outcome> {
    let Some(text) = files::read(path)? else { return Ok(Outcome::Unchanged) };
    let edited = apply(path, &text, |text| edit.remove(text))?;
    if edited == text {
        return Ok(Outcome::Unchanged);
    }
    let outcome = match read_originals(host).remove(&key(path)) {
        Some(original) if original.was_missing && is_empty(&edited) && !path.is_symlink() => files::remove(path)?,
        Some(original) if !original.was_missing && original.after_removal == edited => {
            files::write(path, &original.text)?
        }
        _ => files::write(path, &edited)?,
    };
    swap_original(host, path, None)?;
    Ok(outcome)
}

/// Reads something out of a settings file, if there is one.
pub(super) fn inspect<T: Default>(path: &Path, read: impl Fn(&str) -> Result<T>) -> Result<T> {
    let Some(text) = files::read(path)? else { return Ok(T::default()) };
    read(without_mark(&text)).with_context(|| path.display().to_string())
}

fn apply(path: &Path, text: &str, change: impl Fn(&str) -> Result<String>) -> Result<String> {
    let body = without_mark(text);
    let changed = change(body).with_context(|| format!("{} was left as it is", path.display()))?;
    Ok([&text[..text.len() - body.len()], &changed].concat())
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

fn is_empty(text: &str) -> bool {
    matches!(without_mark(text).trim(), "" | "{}")
}

fn originals_path(host: &Host) -> PathBuf {
    host.state.join("install-originals.json")
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Loads the record of original texts. Without it only layout is lost, so a missing or damaged record stops nothing.
fn read_originals(host: &Host) -> BTreeMap<String, Original> {
    let record = std::fs::read(originals_path(host)).unwrap_or_default();
    serde_json::from_slice(&record).unwrap_or_default()
}

fn swap_original(host: &Host, path: &Path, original: Option<Original>) -> Result<()> {
    let mut originals = read_originals(host);
    if originals.remove(&key(path)).is_none() && original.is_none() {
        return Ok(());
    }
    originals.extend(original.map(|original| (key(path), original)));
    let record = originals_path(host);
    if originals.is_empty() {
        return files::remove(&record).map(drop);
    }
    // A temporary file is private, as a copy of someone's settings must be.
    let save = || -> Result<()> {
        crate::sys::make_private_folder(&host.state)?;
        let mut draft = tempfile::NamedTempFile::new_in(&host.state)?;
        draft.write_all(&serde_json::to_vec(&originals)?)?;
        draft.persist(&record)?;
        Ok(())
    };
    save().with_context(|| format!("cannot write {}", record.display()))
}
