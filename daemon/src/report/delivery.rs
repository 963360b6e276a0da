//! The one place that records what an agent was sent. Only the code that sends a reply calls it, so a reply that is
//! made and then dropped, as a cancelled call's is, has shown nothing.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::news::News;
use super::reply::{Receipt, Reply};
use crate::model::{RunId, Savings};
use crate::redact;
use crate::runs::Entry;
use crate::session::{Left, Session};
use crate::store::Sent;

/// What a reply has changed in its session's memory.
pub struct Delivery {
    before: Option<Known>,
    news: Option<Arc<News>>,
}

/// What a session knew of a run.
struct Known {
    run: RunId,
    seen: u64,
    peeked: Option<Range<u64>>,
    left: Option<Left>,
    is_live: bool,
}

/// `None` if there is nothing to take back.
pub fn deliver(session: &Session, reply: &mut Reply) -> Option<Delivery> {
    let news = reply.news.take().inspect(|news| news.is_told.store(true, Ordering::Relaxed));
    let marks = news.iter().flat_map(|news| &news.ended).map(|ended| ended.marks).fold(reply.marks, u32::max);
    if marks > 0 {
        session.memory.add_shown_marks(redact::marks_in(&reply.text).filter(|number| *number <= marks));
    }
    for ended in news.iter().flat_map(|news| &news.ended).filter(|ended| ended.is_kept) {
        let notice = Sent::now(format!("[{}]", ended.words), false);
        session.daemon.runs.archiver.note_delivery(ended.id, Savings::default(), Some(notice));
    }
    let before = reply.receipt.take().map(|receipt| record(session, receipt, &reply.text));
    (before.is_some() || news.is_some()).then_some(Delivery { before, news })
}

/// Returns what the session knew before.
fn record(session: &Session, receipt: Receipt, text: &str) -> Known {
    let Receipt {
        entry,
        left,
        tells_status,
        is_first,
        covers,
        spans,
        is_summary,
        omits_nothing,
        root_news,
        for_rerun,
        is_storable,
        hold: _hold,
    } = receipt;
    let (memory, run, sent_bytes, is_live) = (&session.memory, entry.id(), text.len() as u64, left.is_some());
    root_news.iter().for_each(|news| memory.mark_told(news));
    for_rerun.into_iter().for_each(|reply| session.reruns.remember(reply));
    let (seen, peeked) = (memory.seen(run), memory.peeked(run));
    // A page from further on must not hide what lies before it from the next wait.
    if covers.contains(&seen) {
        memory.set_seen(run, covers.end, is_live);
    }
    let seen_now = memory.seen(run);
    let beyond = peeked.iter().cloned().chain([spans]).filter(|it| is_live && it.end > seen_now);
    memory.set_peeked(run, beyond.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)));
    let left_before =
        memory.change_left(run, |known| if is_first || (tells_status && known.is_some()) { left } else { known });
    let savings = match is_summary {
        true => {
            Savings { raw_bytes: covers.end.saturating_sub(covers.start), shown_bytes: sent_bytes, fetched_bytes: 0 }
        }
        false => Savings { fetched_bytes: sent_bytes, ..Savings::default() },
    };
    if entry.is_kept() {
        session.daemon.runs.archiver.note_delivery(run, savings, is_storable.then(|| Sent::now(text.into(), is_first)));
    } else if let Entry::InFolder(run) = &entry
        && is_first
        && omits_nothing
        && !is_live
    {
        run.mark_shown_whole();
    }
    Known { run, seen, peeked, left: left_before, is_live }
}

/// Counts what an agent has read on top of a run's replies, which shortening them did not save after all.
pub fn note_fetch(session: &Session, entry: &Entry, fetched_bytes: u64) {
    if entry.is_kept() {
        session.daemon.runs.archiver.note_delivery(entry.id(), Savings { fetched_bytes, ..Savings::default() }, None);
    }
}

impl Delivery {
    /// For a reply that the client threw away, since its cancellation crossed it: later replies tell it all again.
    pub fn take_back(&self, session: &Session) {
        self.news.iter().for_each(|news| news.put_back());
        let Some(Known { run, seen, ref peeked, left, is_live }) = self.before else { return };
        session.reruns.forget(run);
        session.memory.set_seen(run, seen.min(session.memory.seen(run)), is_live);
        session.memory.set_peeked(run, peeked.clone());
        session.memory.change_left(run, |known| left.or(known));
    }
}
