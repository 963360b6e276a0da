//! A token in a private file. The file is read at each use, so that deleting it shuts its holders out at once.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use subtle::ConstantTimeEq;

use crate::daemon::random_secret;
use crate::sys;

pub(super) struct Secret(Mutex<PathBuf>);

impl Secret {
    pub fn at(path: PathBuf) -> Self {
        Self(Mutex::new(path))
    }

    /// The token. One is made if the file is missing or blank. Blocks.
    pub fn get(&self) -> io::Result<String> {
        let path = self.0.lock();
        read_or_make(&path)
            .map_err(|error| io::Error::other(format!("the token file {} cannot be used: {error}", path.display())))
    }

    /// Blocks.
    pub fn is(&self, given: &str) -> io::Result<bool> {
        Ok(self.get()?.as_bytes().ct_eq(given.as_bytes()).into())
    }
}

fn read_or_make(path: &Path) -> io::Result<String> {
    let saved = match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read?,
    };
    let saved = saved.trim_start_matches('\u{feff}').trim();
    if !saved.is_empty() {
        return Ok(saved.to_owned());
    }
    // A blank file that someone else made may be open to others.
    let _ = std::fs::remove_file(path);
    let fresh = random_secret();
    sys::private_file().open(path)?.write_all(fresh.as_bytes())?;
    Ok(fresh)
}
