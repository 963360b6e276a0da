//! A request to run a command, and the reasons for which it may not run.

use std::time::Duration;

use crate::model::Record;
use crate::session::refusal::Refusal;
use crate::shells::Kind;

#[derive(Clone, Debug, Default)]
pub struct Command {
    pub text: String,
    pub working_dir: Option<String>,
    pub shell: Option<Kind>,
    pub profile: Option<String>,
    pub timeout: Option<Duration>,
    /// Without a `timeout`, run for as long as it takes, and not for the default.
    pub open_ended: bool,
    pub stdin: Option<String>,
    pub interactive: bool,
    pub persist: bool,
    /// Tell stderr from stdout, at the price of their exact order.
    pub split_streams: bool,
    /// The name of the client that asks.
    pub client: Option<String>,
}

impl Command {
    pub fn stdin_bytes(&self) -> Option<u64> {
        self.stdin.as_ref().map(|text| text.len() as u64)
    }
}

#[derive(Debug)]
pub enum NotRun {
    /// The request makes no sense.
    Invalid(String),
    /// The rules forbid it. Show the record's `reason`, which is the refusal in words with its secrets masked.
    Blocked(Box<Record>, Box<Refusal>),
    /// The settings or the machine are in the way.
    Unable(String),
}
