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

/// A terminal's width. It is large, so that programs do not wrap or cut their lines.
pub const TERMINAL_COLUMNS: u16 = 200;
pub const TERMINAL_ROWS: u16 = 50;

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
