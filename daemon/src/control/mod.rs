//! The `shellkeep` command's requests to the daemon: one JSON line after the hello, answered by [`Response`] lines.
//!
//! The command may be older or newer than the daemon, so a new field needs a default.

mod answer;
mod attach;
mod hook;
mod stream;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use answer::answer;
pub use attach::{Input, Parting};

use crate::config::Flags;
use crate::hook::HookRequest;
use crate::model::RunId;
use crate::output::Part;
use crate::shells::Kind;
use crate::store::Query;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Status,
    /// The page's address, with a ticket.
    Page,
    /// The connection closes when the daemon has gone.
    Stop {
        all: bool,
    },
    /// Closing the connection stops the command.
    Run(Box<RunRequest>),
    History(Query),
    /// Deletes these finished runs, or with no ids those that the query finds.
    Delete {
        ids: Vec<RunId>,
        query: Query,
    },
    Output {
        id: RunId,
        raw: bool,
        follow: bool,
        #[serde(flatten)]
        part: Part,
    },
    Kill {
        id: RunId,
    },
    /// [`Input`] lines follow. Closing the connection detaches.
    Attach {
        id: RunId,
    },
    Hook(Box<HookRequest>),
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRequest {
    pub command: String,
    pub flags: Flags,
    pub shell: Option<Kind>,
    pub profile: Option<String>,
    pub stdin: Option<String>,
    pub background: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    /// This many bytes for stdout follow the line.
    Bytes(u64),
    /// For stderr.
    Note(String),
    Done(Value),
    Failed(String),
}
