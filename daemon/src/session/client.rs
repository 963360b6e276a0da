//! The client at the other end of a session.

use std::path::PathBuf;
use std::sync::Arc;

use shellkeep_link::hello::Resources;

use crate::environ::Variables;

/// Who has connected.
#[derive(Clone)]
pub struct Client {
    pub id: String,
    pub directory: PathBuf,
    pub variables: Variables,
    pub umask: u32,
    pub resources: Resources,
    pub pid: Option<u32>,
    /// The last [`Notice::State`] that an earlier daemon sent it.
    pub state: Option<String>,
}

/// A message for the client's shim, outside MCP.
pub enum Notice {
    /// A line for its stderr.
    Debug(String),
    /// What the session remembers, which the shim hands to the next daemon.
    State(String),
}

pub(super) type Notify = Arc<dyn Fn(Notice) + Send + Sync>;
