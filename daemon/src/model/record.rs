//! What is known of a run.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Extent, RunId, Savings, Screen};

pub const TIMEOUT_EXIT_CODE: i32 = 124;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Running,
    Completed,
    Failed,
    TimedOut,
    Stopped,
    Blocked,
    /// Its keeper died without recording how it ended.
    Lost,
}

impl Status {
    pub const ALL: [Self; 7] =
        [Self::Running, Self::Completed, Self::Failed, Self::TimedOut, Self::Stopped, Self::Blocked, Self::Lost];

    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::TimedOut => "timed_out",
            Self::Stopped => "stopped",
            Self::Blocked => "blocked",
            Self::Lost => "lost",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Status {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_lowercase().replace([' ', '-'], "_");
        let found = Self::ALL.into_iter().find(|status| status.name() == name);
        found
            .ok_or_else(|| format!("Unknown status {text:.40?}. Use one of: {}.", Self::ALL.map(Self::name).join(", ")))
    }
}

/// What was seen of a command as it ran, that its output and its exit code do not show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// The last simple command that the shell ran is one whose exit 1 is an answer, such as `grep`. Only bash tells.
    pub ends_in_query: bool,
    /// git asked for an editor for the list of a rebase's steps, and got none.
    pub skipped_rebase_list: bool,
    /// The same for any other text, such as a commit's message.
    pub skipped_editor: bool,
    /// What its terminal showed at its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<Arc<Screen>>,
}

/// Why a run's output is not whole, or may not be, apart from the size cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    FullDisk,
    /// Its files hold less than the keeper wrote to them.
    Gone,
    Unreadable,
    /// The keeper died while the command ran.
    Unwatched,
}

impl Loss {
    pub fn words(self) -> &'static str {
        match self {
            Self::FullDisk => "the disk was full while it ran, so output may be missing",
            Self::Gone => "some of its output was deleted before it was stored",
            Self::Unreadable => "not all of its output could be read, so its folder was set aside in runs/unreadable",
            Self::Unwatched => "the process that watched it died, so whatever it printed after that is lost",
        }
    }
}

/// What a command was started under, as far as that can explain a failure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    pub timeout: Option<Duration>,
    pub is_sandboxed: bool,
    /// stdout and stderr had a pipe each.
    pub has_split_streams: bool,
    /// It had neither a terminal nor `stdin`, so any question got end of file.
    pub has_no_input: bool,
    /// With secrets masked.
    pub path: String,
    /// What last set that PATH, if it is known.
    pub path_source: Option<String>,
}

/// A run as history shows it. Its JSON form is public: `shellkeep history --json` and the HTTP API.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    #[serde(rename = "executionId")]
    pub id: RunId,
    /// With secrets masked.
    pub command: String,
    pub directory: PathBuf,
    pub shell: String,
    pub session: String,
    /// The name that the client gave.
    #[serde(default)]
    pub client: Option<String>,
    /// The size of the input that came with the command.
    #[serde(default)]
    pub stdin_bytes: Option<u64>,
    pub status: Status,
    pub exit_code: Option<i32>,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    #[serde(flatten)]
    pub extent: Extent,
    #[serde(flatten)]
    pub savings: Savings,
    /// Why it was refused or could not start.
    pub reason: Option<String>,
    /// The exit codes of its last pipeline, if that had several stages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<i32>,
    /// The command has ended, but processes that it started have not.
    pub children_running: bool,
    /// The signal that ended the shell.
    #[serde(skip)]
    pub signal: Option<i32>,
    #[serde(skip)]
    pub loss: Option<Loss>,
    /// The highest number that masking has put into the command or the output so far, or 0 if it has masked nothing.
    /// A mark with a higher number is text that the command really held or printed.
    #[serde(skip)]
    pub marks: u32,
    #[serde(skip)]
    pub on_terminal: bool,
    #[serde(skip)]
    pub trace: Trace,
    /// The store keeps these only for a run that did not succeed.
    #[serde(skip)]
    pub conditions: Conditions,
}

impl Record {
    pub fn is_live(&self) -> bool {
        self.status == Status::Running || self.children_running
    }

    /// So far, if it still runs.
    pub fn duration(&self) -> Duration {
        (self.ended_at.unwrap_or_else(Utc::now) - self.started_at).to_std().unwrap_or_default()
    }

    /// Whether an error among its last lines may be what tells how it went.
    pub fn may_have_failed(&self) -> bool {
        self.status == Status::Failed || self.stages.iter().any(|code| *code != 0)
    }
}
