//! What a daemon and a keeper say to each other, as JSON lines.
//!
//! A [`Spec`] only ever goes to a keeper of the daemon's own version. Orders and events also pass between versions,
//! so each side ignores what it does not know.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shellkeep_link::hello::{OsText, Resources};

use super::exit::Exit;
use super::folder::Header;
use crate::model::{Chunk, Loss, Place, Screen};
use crate::redact::Secrets;
use crate::shells::{FinalState, Shell};
use crate::sys::{TerminalSize, Wiring};
use crate::terminal::Wanted;

/// All that a keeper needs to run one command.
#[derive(Serialize, Deserialize)]
pub struct Spec {
    pub header: Header,
    pub shell: Shell,
    pub command: String,
    pub directory: OsText,
    pub environment: Vec<(OsText, OsText)>,
    pub umask: u32,
    pub resources: Resources,
    pub wiring: Wiring,
    pub stdin: Option<String>,
    pub output_cap: u64,
    /// `None` turns masking off.
    pub secrets: Option<Secrets>,
    pub wants_state: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Asks for one [`Event::Grew`], as soon as there is output that no such event has announced.
    Watch,
    Type(String),
    /// Asks for an [`Event::Screen`] with this number.
    Look(u64, Wanted),
    Resize(TerminalSize),
    Stop,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The folder is there, and the keeper waits for its spec.
    Ready,
    /// The keeper cannot make its folder.
    Unable(String),
    Grew,
    /// The disk has refused some of the output.
    DiskFull,
    Screen(u64, Arc<Screen>),
    /// The shell has ended. The keeper closes the link when the output is complete, which may be much later.
    Ended(Box<Conclusion>),
}

/// How a command ended, with what the keeper tells its daemon and does not write to the disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conclusion {
    pub exit: Exit,
    pub children_running: bool,
    #[serde(default)]
    pub state: Option<FinalState>,
    #[serde(default)]
    pub unsaved: Option<Unsaved>,
    /// The whole output, if it is complete, short and text, so that the reply need not wait for the disk.
    #[serde(default)]
    pub short_output: Option<String>,
    /// The highest mark in the output so far.
    #[serde(default)]
    pub marks: u32,
    /// The last screen, with the rows that had scrolled off it.
    #[serde(default)]
    pub screen: Option<Arc<Screen>>,
}

/// The end of an output that the disk would not take.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unsaved {
    pub offset: u64,
    pub first_line: u64,
    pub bytes: Vec<u8>,
}

impl Unsaved {
    pub fn chunk(&self) -> Chunk<'_> {
        Chunk { start: Place { offset: self.offset, line: self.first_line }, bytes: &self.bytes }
    }
}

impl Conclusion {
    /// Why output may be missing, given what was `known` while the command ran.
    pub fn loss(&self, known: Option<Loss>) -> Option<Loss> {
        let disk = self.exit.disk_was_full.then_some(Loss::FullDisk);
        known.or(disk).filter(|loss| self.short_output.is_none() || *loss == Loss::Unreadable)
    }

    pub fn of(exit: Exit) -> Self {
        Self { exit, children_running: false, state: None, unsaved: None, short_output: None, marks: 0, screen: None }
    }
}
