//! The lock that makes a daemon the only one for its state folder. Its file is never deleted.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

use crate::sys;

const TRIES_WHEN_PATIENT: u32 = 40;
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

pub(super) struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// `None` if another daemon holds it. With `patient`, one that is shutting down gets a moment to finish.
    pub fn take(path: &Path, patient: bool) -> anyhow::Result<Option<Self>> {
        let cannot = || format!("cannot lock {}", path.display());
        let file = sys::private_file().open(path).with_context(cannot)?;
        for tries_left in (0..if patient { TRIES_WHEN_PATIENT } else { 1 }).rev() {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { file, path: path.to_owned() })),
                Err(TryLockError::WouldBlock) if tries_left > 0 => std::thread::sleep(BETWEEN_TRIES),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(error).with_context(cannot),
            }
        }
        Ok(None)
    }

    /// False once someone has deleted or replaced the file, as by deleting the state folder.
    pub fn is_in_place(&self) -> bool {
        match (self.path.metadata(), self.file.metadata()) {
            (Ok(named), Ok(held)) => sys::file_identity(&named) == sys::file_identity(&held),
            (Err(error), _) => error.kind() != std::io::ErrorKind::NotFound,
            _ => true,
        }
    }
}
