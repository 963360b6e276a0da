//! Finds the runs that a session left running and that have ended since, and words each in one line.

use std::sync::Arc;

use super::news::{Ended, News};
use super::{Occasion, Report, SessionNote};
use crate::compress::telling_line;
use crate::config::Settings;
use crate::model::RunId;
use crate::runs::Entry;
use crate::session::{Left, Session};
use crate::{redact, text};

const COMMAND_CHARS: usize = 40;
const LINE_CHARS: usize = 160;
/// News takes no more than this share of a reply. What does not fit waits for the next.
const SHARE_OF_REPLY: usize = 4;

impl News {
    /// `None` if there is none. `except` is the run whose status the reply gives anyway. Blocks.
    pub fn of(session: &Arc<Session>, except: Option<RunId>, reply_bytes: usize) -> Option<Arc<Self>> {
        let mut news = Self { session: Arc::clone(session), ended: Vec::new(), is_told: false.into() };
        let mut room = reply_bytes / SHARE_OF_REPLY;
        for (id, was) in session.memory.left_runs().into_iter().filter(|(id, _)| Some(*id) != except) {
            let Some((ended, now)) = ending(session, session.last_settings()?, id, was) else { continue };
            if !news.ended.is_empty() && ended.words.len() > room {
                break;
            }
            // Another reply may have taken it meanwhile.
            if session.memory.change_left(id, |known| if known == Some(was) { now } else { known }) == Some(was) {
                room = room.saturating_sub(ended.words.len());
                news.ended.push(ended);
            }
        }
        (!news.ended.is_empty()).then(|| Arc::new(news))
    }
}

impl Report {
    /// Blocks, if the session has left anything running.
    pub fn add_news(&mut self, session: &Arc<Session>) {
        let except = (self.occasion != Occasion::Read).then_some(self.record.id);
        self.news = News::of(session, except, self.limit.safe_bytes());
    }
}

/// The run's end, with what is left of it now. `None` while what was left still runs.
fn ending(session: &Session, settings: Arc<Settings>, id: RunId, was: Left) -> Option<(Ended, Option<Left>)> {
    let entry = session.daemon.runs.find(id).ok();
    let live = entry.as_ref().and_then(Entry::live);
    if live.is_some_and(|run| was == Left::Children || run.phase().conclusion.is_none()) {
        return None;
    }
    let Some(report) = entry.and_then(|entry| Report::of(entry, Occasion::Update, settings).ok()) else {
        let words = format!("{id} has ended, and is not in the history");
        return Some((Ended { id, was, words, marks: 0, is_kept: false }, None));
    };
    let (record, command) = (&report.record, text::one_line(&report.record.command, COMMAND_CHARS));
    let mut words = match was {
        Left::Command => format!("{id} (`{command}`) has ended: {}", report.status()),
        Left::Children => format!("the processes that {id} (`{command}`) left running have ended"),
    };
    words.extend(record.loss.map(|loss| format!("; {}", loss.words())));
    if let Err(why) = session.persist(id) {
        words += &format!("; {}", SessionNote::NotPersisted(why).words());
    }
    // Nobody knows how children have ended, so an error among their last lines counts too.
    let may_have_failed = record.may_have_failed() || was == Left::Children;
    if let Some(line) = telling_line(report.last_words(), may_have_failed) {
        words += &format!("; it said: {}", text::one_line(line, LINE_CHARS));
    }
    if redact::shows_mark(&words, record.marks) {
        words += "; secrets are masked here";
    }
    Some((Ended { id, was, words, marks: record.marks, is_kept: report.entry.is_kept() }, Left::of(record)))
}
