//! The one place that records what an agent was sent. Only the code that sends a reply calls it, so a reply that is
//! made and then dropped, as a cancelled call's is, has shown nothing.

use super::reply::{Receipt, Reply};
use crate::model::{RunId, Savings};
use crate::runs::Entry;
use crate::session::Session;

/// What a session had seen of a run before a reply.
pub struct Delivery {
    run: RunId,
    seen_before: u64,
    is_live: bool,
}

pub fn deliver(session: &Session, reply: &mut Reply) -> Option<Delivery> {
    let Receipt { entry, is_live, is_first, covers, is_summary, omits_nothing, root_news, hold: _hold } =
        reply.receipt.take()?;
    root_news.iter().for_each(|news| session.memory.mark_told(news));
    let (run, sent_bytes) = (entry.id(), reply.text.len() as u64);
    let seen_before = session.memory.seen(run);
    // A page from further on must not hide what lies before it from the next wait.
    if covers.contains(&seen_before) {
        session.memory.set_seen(run, covers.end, is_live);
    }
    match &entry {
        Entry::InFolder(run) if !run.header.keep && is_first && omits_nothing && !is_live => run.mark_shown_whole(),
        _ if is_summary && entry.is_kept() => {
            let savings = Savings {
                raw_bytes: covers.end.saturating_sub(covers.start),
                shown_bytes: sent_bytes,
                fetched_bytes: 0,
            };
            session.daemon.runs.archiver.note_delivery(run, savings, is_first.then(|| reply.text.clone()));
        }
        _ => note_fetch(session, &entry, sent_bytes),
    }
    Some(Delivery { run, seen_before, is_live })
}

/// Counts what an agent has read on top of a run's replies, which shortening them did not save after all.
pub fn note_fetch(session: &Session, entry: &Entry, fetched_bytes: u64) {
    if entry.is_kept() {
        session.daemon.runs.archiver.note_delivery(entry.id(), Savings { fetched_bytes, ..Savings::default() }, None);
    }
}

impl Delivery {
    /// For a reply that the client threw away, since its cancellation crossed it: the next wait shows that output again.
    pub fn take_back(&self, session: &Session) {
        session.memory.set_seen(self.run, self.seen_before.min(session.memory.seen(self.run)), self.is_live);
    }
}
