//! The first line that each side sends, and the notices that pass between MCP messages.
//!
//! Older shims meet newer daemons: a new field needs a default, and unknown fields and notices are ignored.

use std::ffi::OsString;
use std::io;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::sys;

pub const WIRE: u32 = 1;

/// Starts a line that is not MCP. No JSON text can start with it.
pub const NOTICE: u8 = 0x01;
/// From the daemon: text for the shim's stderr.
pub const DEBUG_NOTICE: &[u8] = b"\x01debug ";
/// From the daemon: the session's state, which only the shim keeps, since it holds environment variables.
pub const STATE_NOTICE: &[u8] = b"\x01state ";
/// From the shim: no more requests will come.
pub const END_NOTICE: &[u8] = b"\x01end";

#[derive(Clone, Serialize, Deserialize)]
pub struct Hello {
    pub wire: u32,
    pub version: String,
    pub session: String,
    pub purpose: Purpose,
    pub cwd: OsText,
    pub environment: Vec<(OsText, OsText)>,
    pub umask: u32,
    #[serde(default)]
    pub resources: Resources,
    pub flags: Vec<OsText>,
    /// The last state notice, when reconnecting.
    #[serde(default)]
    pub state: Option<String>,
    /// Whether an older daemon should make way.
    #[serde(default)]
    pub may_replace: bool,
}

/// The share of the machine that a process hands down to its children. What is not given stays as the daemon has it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Resources {
    /// The name, soft value and hard value of each limit. `None` is unlimited.
    pub limits: Vec<(String, Option<u64>, Option<u64>)>,
    /// The nice value or, on Windows, the priority class.
    pub priority: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Mcp,
    /// One request of the `shellkeep` command.
    Control,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Welcome {
    Accept {
        version: String,
        max_line: usize,
    },
    Refuse {
        reason: String,
    },
    /// The daemon is older than the caller and is shutting down.
    Retire {
        version: String,
    },
}

impl Hello {
    pub fn of_process(purpose: Purpose, flags: Vec<OsString>) -> io::Result<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        // The daemon names a folder that has gone when a command needs it; other requests still work.
        let cwd = std::env::current_dir().map(Into::into).or_else(|error| std::env::var_os("PWD").ok_or(error))?;
        Ok(Self {
            wire: WIRE,
            version: crate::version().to_owned(),
            session: format!("{:x}-{:x}", now.as_millis(), std::process::id()),
            purpose,
            cwd: OsText(cwd),
            environment: std::env::vars_os().map(|(name, value)| (OsText(name), OsText(value))).collect(),
            umask: sys::umask(),
            resources: sys::resources(),
            flags: flags.into_iter().map(OsText).collect(),
            state: None,
            may_replace: true,
        })
    }
}

/// A path, argument or variable, exactly: a JSON string where it is UTF-8, its code units otherwise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub struct OsText(pub OsString);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Units(OsString),
}

impl From<Spelling> for OsText {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Text(text) => Self(text.into()),
            Spelling::Units(units) => Self(units),
        }
    }
}

impl From<OsText> for Spelling {
    fn from(text: OsText) -> Self {
        text.0.into_string().map_or_else(Self::Units, Self::Text)
    }
}

/// One JSON value and a newline.
pub fn json_line(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}
