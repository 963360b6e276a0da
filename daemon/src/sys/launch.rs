//! What a platform needs to start a command, and what it gives back.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shellkeep_link::hello::Resources;
use tokio::io::{AsyncRead, AsyncWrite};

pub type Reader = Box<dyn Read + Send>;
pub type Writer = Box<dyn Write + Send>;
pub type AsyncReader = Box<dyn AsyncRead + Send + Unpin>;
pub type AsyncWriter = Box<dyn AsyncWrite + Send + Unpin>;

/// A time on the clock by which the system dates its processes. It tells a process from a later one with the same id.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// Differs each time the clock starts again.
    pub boot: u64,
    pub ticks: u64,
}

pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// Follows the arguments unquoted: cmd.exe reads its command line by rules of its own.
    pub verbatim_argument: Option<String>,
    pub directory: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
    pub umask: u32,
    pub resources: Resources,
    pub wiring: Wiring,
    pub wants_input: bool,
    pub confinements: Vec<Confinement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wiring {
    /// One pipe for both streams, the only way to keep their exact order.
    Merged,
    Split,
    Terminal,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TerminalSize {
    pub columns: u16,
    pub rows: u16,
}

impl TerminalSize {
    /// Wide enough that few programs cut their lines, and small enough that a full screen is about 4 KB at most.
    pub const USUAL: Self = Self { columns: 120, rows: 30 };
    const LEAST: Self = Self { columns: 20, rows: 4 };

    /// The nearest size that a run's terminal may have.
    pub fn allowed(self) -> Self {
        let (Self { columns, rows }, least, most) = (self, Self::LEAST, Self::USUAL);
        Self { columns: columns.clamp(least.columns, most.columns), rows: rows.clamp(least.rows, most.rows) }
    }
}

/// How a terminal treats what is typed, and whether its program has read all of that.
#[derive(Clone, Copy, Default)]
pub struct InputModes {
    pub echoes: bool,
    /// It passes on only whole lines.
    pub takes_lines: bool,
    pub has_unread: bool,
}

pub struct Streams {
    pub output: Reader,
    pub errors: Option<Reader>,
    pub input: Option<Writer>,
}

/// One layer of the kernel's sandbox. A command must satisfy every layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confinement {
    /// `None` leaves writing unrestricted.
    pub writable: Option<Vec<PathBuf>>,
    pub network: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    /// As a shell reports it: 128 plus the signal, if one ended the process.
    pub code: i32,
    pub signal: Option<i32>,
}

pub enum TreeEvent {
    LeaderEnded(Ending),
    AllEnded,
}

/// One accepted connection.
pub struct Connection {
    pub reader: AsyncReader,
    pub writer: AsyncWriter,
    pub peer_pid: Option<u32>,
}
