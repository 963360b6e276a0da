//! Where the settings and the state live.

use std::io;
use std::path::{Path, PathBuf};

use crate::sys;

#[derive(Clone, Debug, PartialEq)]
pub struct Places {
    pub config: PathBuf,
    pub state: PathBuf,
}

impl Places {
    /// The places for this user. `XDG_*` and `TMPDIR` are ignored: MCP hosts strip them, and every client must find the
    /// same daemon.
    pub fn of_process() -> io::Result<Self> {
        if let Some(folder) = std::env::var_os("SHELLKEEP_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Self::all_in(&std::path::absolute(folder)?));
        }
        let home = std::env::home_dir().filter(|home| home.is_absolute());
        let home = home.ok_or_else(|| io::Error::other("no home folder is known: set HOME or SHELLKEEP_HOME"))?;
        Ok(Self { config: home.join(sys::CONFIG_FOLDER), state: home.join(sys::STATE_FOLDER) })
    }

    pub fn all_in(folder: &Path) -> Self {
        Self { config: folder.to_owned(), state: folder.to_owned() }
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn filters(&self) -> PathBuf {
        self.config.join("filters")
    }

    pub fn socket(&self) -> PathBuf {
        sys::endpoint(&self.state, "daemon")
    }

    pub fn lock(&self) -> PathBuf {
        self.state.join("daemon.lock")
    }

    pub fn database(&self) -> PathBuf {
        self.state.join("history.db")
    }

    pub fn log(&self) -> PathBuf {
        self.state.join("daemon.log")
    }

    pub fn token(&self) -> PathBuf {
        self.state.join("token")
    }

    pub fn runs(&self) -> PathBuf {
        self.state.join("runs")
    }
}
