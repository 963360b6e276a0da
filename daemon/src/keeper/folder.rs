//! A run's folder: its header, its exit record, its spool, its count of marks and its keeper's lock.
//!
//! Keepers of one version meet daemons of the next. A new field needs a default; any other change needs a new
//! [`LAYOUT`], with the old one still read.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::exit::Exit;
use crate::model::{Conditions, Record, RunId};
use crate::policy::Grant;
use crate::sys::{self, Moment};

const LAYOUT: &str = "v1";
const HEADER: &str = "run.json";
const EXIT: &str = "exit.json";
/// Its length is the highest mark in the output. A length changes in one step, and needs no room on the disk.
const MARKS: &str = "marks";
const LOCK: &str = "lock";
/// A draft starts as so many spaces, which hold its room on a disk that the command may fill.
const DRAFT_BYTES: usize = 4096;

/// What is known of a run from its start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub id: RunId,
    /// With secrets masked.
    pub command: String,
    /// The highest mark in `command`.
    #[serde(default)]
    pub marks: u32,
    pub directory: String,
    pub shell: String,
    pub session: String,
    #[serde(default)]
    pub client: Option<String>,
    #[serde(default)]
    pub stdin_bytes: Option<u64>,
    pub started_at: DateTime<Utc>,
    pub interactive: bool,
    /// Its keeper runs an emulator, and answers [`Order::Look`](super::Order::Look).
    #[serde(default)]
    pub has_screen: bool,
    /// Whether the run goes into history.
    pub keep: bool,
    pub grant: Grant,
    #[serde(default)]
    pub conditions: Conditions,
    pub keeper_pid: u32,
    pub leader_pid: Option<u32>,
    /// Just after the shell was started.
    #[serde(default)]
    pub launched: Option<Moment>,
}

impl Header {
    /// The run's record as it starts.
    pub fn record(&self) -> Record {
        Record {
            id: self.id,
            command: self.command.clone(),
            marks: self.marks,
            directory: self.directory.clone().into(),
            shell: self.shell.clone(),
            session: self.session.clone(),
            client: self.client.clone(),
            stdin_bytes: self.stdin_bytes,
            started_at: self.started_at,
            on_terminal: self.interactive,
            conditions: self.conditions.clone(),
            ..Record::default()
        }
    }
}

#[derive(Clone, Debug)]
pub struct RunFolder(pub PathBuf);

impl RunFolder {
    pub fn new_in(runs: &Path) -> Self {
        Self(runs.join(LAYOUT).join(uuid::Uuid::new_v4().simple().to_string()))
    }

    pub fn all_in(runs: &Path) -> Vec<Self> {
        runs.join(LAYOUT).read_dir().into_iter().flatten().flatten().map(|entry| Self(entry.path())).collect()
    }

    pub fn socket(&self) -> PathBuf {
        shellkeep_link::sys::endpoint(&self.0, "keeper")
    }

    pub fn header(&self) -> Option<Header> {
        self.read(HEADER)
    }

    pub fn exit(&self) -> Option<Exit> {
        self.read(EXIT)
    }

    /// The highest mark in the output that has been spooled so far.
    pub fn marks(&self) -> u32 {
        fs::metadata(self.0.join(MARKS)).map_or(0, |file| file.len().try_into().unwrap_or(u32::MAX))
    }

    /// The bytes of all its files.
    pub fn size(&self) -> u64 {
        let files = self.0.read_dir().into_iter().flatten().flatten();
        files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
    }

    /// Whether a command was started here, though its header may be damaged or missing.
    pub fn was_used(&self) -> bool {
        self.0.join(HEADER).exists() || crate::spool::Spool::open(&self.0).is_ok_and(|spool| spool.end() > 0)
    }

    /// Whether the keeper lives. Once it does not, nothing here changes any more.
    pub fn has_keeper(&self) -> bool {
        File::open(self.0.join(LOCK)).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn remove(&self) {
        if let Err(error) = fs::remove_dir_all(&self.0)
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::warn!("cannot remove {}: {error}", self.0.display());
        }
    }

    /// Returns the lock, which the keeper holds for life.
    pub(super) fn create(&self) -> io::Result<File> {
        // Never the state folder itself: a daemon that has lost that is about to end.
        for folder in self.0.ancestors().take(3).collect::<Vec<_>>().into_iter().rev() {
            if !folder.is_dir() && folder.parent().is_some_and(Path::is_dir) {
                sys::make_private_folder(folder)?;
            } else if !folder.is_dir() {
                return Err(io::ErrorKind::NotFound.into());
            }
        }
        let lock = sys::private_file().open(self.0.join(LOCK))?;
        lock.lock()?;
        Ok(lock)
    }

    /// The file for [`Self::marks`], which only a run with a secret needs.
    pub(super) fn create_marks(&self) -> io::Result<File> {
        sys::private_file().open(self.0.join(MARKS))
    }

    pub(super) fn draft_header(&self) -> Draft {
        Draft::new(self.0.join(HEADER))
    }

    pub(super) fn draft_exit(&self) -> Draft {
        Draft::new(self.0.join(EXIT))
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.0.join(name)).ok()?).ok()
    }
}

/// A record's file, made while the keeper is idle and renamed into place when written, so that nobody reads half.
pub(super) struct Draft {
    /// On a full disk there may be none.
    file: io::Result<File>,
    path: PathBuf,
}

impl Draft {
    fn new(path: PathBuf) -> Self {
        let mut file = sys::private_file().open(path.with_extension("draft"));
        if let Ok(file) = &mut file {
            let _ = file.write_all(&[b' '; DRAFT_BYTES]);
            let _ = file.rewind();
        }
        Self { file, path }
    }

    pub fn publish(self, record: &impl Serialize) -> io::Result<()> {
        self.file?.write_all(&serde_json::to_vec(record)?)?;
        fs::rename(self.path.with_extension("draft"), &self.path)
    }
}
