//! What a session was last told by each command that printed a log. It lives only as long as the connection: without
//! it, a rerun gets the full reply.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::compress::Digest;
use crate::model::{Record, RunId};

/// How many commands are remembered. A loop of edits and tests takes turns among a few.
const MAX_COMMANDS: usize = 16;

pub struct LastReply {
    run: RunId,
    command: String,
    directory: PathBuf,
    digest: Arc<Digest>,
}

impl LastReply {
    pub fn new(record: &Record, digest: Arc<Digest>) -> Self {
        Self { run: record.id, command: record.command.clone(), directory: record.directory.clone(), digest }
    }
}

#[derive(Default)]
pub struct Reruns(Mutex<VecDeque<LastReply>>);

impl Reruns {
    /// The digest of the reply to this command's last run. It is taken, so that a run whose own reply is never
    /// delivered leaves nothing for the next to be compared with.
    pub fn take(&self, record: &Record) -> Option<Arc<Digest>> {
        let mut replies = self.0.lock();
        let nth = replies.iter().position(|it| it.command == record.command && it.directory == record.directory)?;
        replies.remove(nth).map(|reply| reply.digest)
    }

    pub fn remember(&self, reply: LastReply) {
        let mut replies = self.0.lock();
        replies.retain(|it| it.command != reply.command || it.directory != reply.directory);
        replies.push_front(reply);
        replies.truncate(MAX_COMMANDS);
    }

    /// For a reply that the client threw away.
    pub fn forget(&self, run: RunId) {
        self.0.lock().retain(|reply| reply.run != run);
    }
}
