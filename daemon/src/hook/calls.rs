//! The Bash calls that Claude Code is waiting for, as an empty file each.
//!
//! To the shell prefix, such a call looks the same as a background command, a monitor or a person's own command, whose
//! output may be read while it runs. Only the hook's events tell them apart. The prefix can read files even inside
//! Claude Code's sandbox, where it cannot reach the daemon.

use std::fs::{self, DirEntry};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::environ::Variables;
use crate::sys;

/// When a file is taken for a leftover. No event follows a call that the person refused.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

pub struct Calls {
    folder: PathBuf,
    /// Keeps two Claude Code processes apart that run the same command.
    client: String,
}

impl Calls {
    pub fn new(state: &Path, variables: &Variables) -> Self {
        Self { folder: state.join("bash-calls"), client: variables.text("CLAUDE_PID").unwrap_or_default().to_owned() }
    }

    pub(super) fn begin(&self, id: &str, command: &str) -> io::Result<()> {
        sys::make_private_folder(&self.folder)?;
        self.remove(|file| begun(file).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > LONGEST_WAIT));
        sys::private_file().open(self.folder.join(format!("{}-{}", self.key(command), self.key(id)))).map(drop)
    }

    /// The call has ended, or has moved to the background.
    pub(super) fn end(&self, id: &str) {
        self.remove(|file| name(file).ends_with(&self.key(id)));
    }

    /// Ends every call of this command, so that none is mistaken for one that must be left alone.
    pub(super) fn forget(&self, command: &str) {
        self.remove(|file| name(file).starts_with(&self.key(command)));
    }

    /// Whether a command that started at this time is awaited. A later call of the same command does not count.
    pub fn is_awaited(&self, command: &str, started: SystemTime) -> bool {
        let is_earlier = |file: &DirEntry| begun(file).is_some_and(|time| time <= started);
        self.files().any(|file| name(&file).starts_with(&self.key(command)) && is_earlier(&file))
    }

    /// A hash, since a command may hold secrets.
    fn key(&self, text: &str) -> String {
        let mut hasher = DefaultHasher::new();
        (&self.client, text).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    fn files(&self) -> impl Iterator<Item = DirEntry> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten()
    }

    fn remove(&self, is_over: impl Fn(&DirEntry) -> bool) {
        self.files().filter(is_over).for_each(|file| drop(fs::remove_file(file.path())));
    }
}

fn name(file: &DirEntry) -> String {
    file.file_name().to_string_lossy().into_owned()
}

fn begun(file: &DirEntry) -> Option<SystemTime> {
    file.metadata().and_then(|found| found.modified()).ok()
}
