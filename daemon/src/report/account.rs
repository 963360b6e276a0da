//! What is known of a run at one moment.

use std::cell::OnceCell;
use std::io;
use std::sync::Arc;

use super::clues::{self, Answer, Diagnosis, LostState};
use super::failure::Failure;
use super::limit::Limit;
use super::news::News;
use crate::config::Settings;
use crate::model::{Login, Record, Screen, Source};
use crate::output::{Room, Until, tails};
use crate::runs::Entry;
use crate::session::RootNews;
use crate::store::Store;
use crate::text::Returns;

/// How much of the end of an output is read for a complaint.
const LAST_WORDS: Room = Room { lines: 40, bytes: 64 << 10 };

/// Why a run is being reported, which decides how much is said of its status.
#[derive(Debug, PartialEq)]
pub enum Occasion {
    /// The reply to the call that started it.
    Start,
    /// A later reply that tells how it stands.
    Update,
    /// The caller wants only text. The status is told only if that text may not be all.
    Read,
}

/// Something that the reader should know, and that only its own session can tell.
#[derive(Debug)]
pub enum SessionNote {
    /// The command changed only its own shell, which does nothing for later calls.
    Forgotten(LostState),
    /// Why `persist` could not do all of its job.
    NotPersisted(String),
    /// The line that ended a wait was printed before the session's last command, so it cannot tell of what that did.
    MatchIsStale,
    /// The text that was typed got an Enter, which its program may have taken for a command.
    EnterAdded,
    /// So many of the keys were not pressed.
    KeysLeft(usize),
    Root(RootNews),
}

pub struct Report {
    pub entry: Entry,
    pub record: Record,
    /// As it stood when the record was taken.
    pub output: Arc<dyn Source>,
    /// What its terminal showed just before the record was taken.
    pub screen: Option<Arc<Screen>>,
    /// The start of the command with which a person can attach to it. `None` if nobody can reach this daemon.
    pub attach_command: Option<String>,
    /// Knows what is wrong with history.
    pub store: Option<Arc<Store>>,
    /// What the caller has asked to see before the output.
    pub heading: String,
    pub occasion: Occasion,
    /// What came of the pattern that the call waited for.
    pub until: Option<Until>,
    pub session_notes: Vec<SessionNote>,
    /// What the session is yet to be told of its other runs.
    pub news: Option<Arc<News>>,
    pub settings: Arc<Settings>,
    pub limit: Limit,
    /// What the reader's own shell has, which may explain a name that was not found.
    pub login: Option<Arc<Login>>,
    /// These are found when first asked for, since that reads the output.
    last_words: OnceCell<String>,
    answer: OnceCell<Option<Answer>>,
    failure: OnceCell<Option<Failure>>,
    diagnosis: OnceCell<Option<Diagnosis>>,
}

#[derive(Debug, thiserror::Error)]
#[error("{} cannot be read: {error}", if *is_first_reply { "The command ran, but its output" } else { "The output" })]
pub struct Unreadable {
    error: io::Error,
    is_first_reply: bool,
}

impl From<Unreadable> for String {
    fn from(error: Unreadable) -> Self {
        error.to_string()
    }
}

impl Occasion {
    pub fn unreadable(&self, error: io::Error) -> Unreadable {
        Unreadable { error, is_first_reply: *self == Self::Start }
    }
}

impl Report {
    /// Blocks, as does every method that reads the output.
    pub fn of(entry: Entry, occasion: Occasion, settings: Arc<Settings>) -> Result<Self, Unreadable> {
        let (record, output) = entry.snapshot().map_err(|error| occasion.unreadable(error))?;
        let limit = Limit::NONE.within(settings.limits.reply_bytes.count());
        Ok(Self {
            entry,
            record,
            output,
            screen: None,
            attach_command: None,
            store: None,
            heading: String::new(),
            occasion,
            until: None,
            session_notes: Vec::new(),
            news: None,
            settings,
            limit,
            login: None,
            last_words: OnceCell::new(),
            answer: OnceCell::new(),
            failure: OnceCell::new(),
            diagnosis: OnceCell::new(),
        })
    }

    /// `None` unless the run has failed, and the occasion calls for saying so.
    pub fn failure(&self) -> Option<&Failure> {
        let failure = Some(&self.failure).filter(|_| self.occasion != Occasion::Read)?;
        let find = || Failure::of(&self.record, &self.output, || self.last_words(), self.login.as_deref());
        failure.get_or_init(|| self.certain_answer().is_none().then(find).flatten()).as_ref()
    }

    /// The particular cause of a failure, if the command ran and one is known.
    pub(super) fn diagnosis(&self) -> Option<&Diagnosis> {
        self.failure().filter(|failure| failure.is_own_exit() || matches!(failure, Failure::TimedOut(_)))?;
        self.diagnosis.get_or_init(|| Diagnosis::of(&self.record, self.last_words())).as_ref()
    }

    /// What the exit code may mean, if that is no failure.
    pub(super) fn answer(&self) -> Option<&Answer> {
        let answer = Some(&self.answer).filter(|_| self.settings.conventions.knows_answers)?;
        answer.get_or_init(|| clues::answer(&self.record, || self.last_words())).as_ref()
    }

    pub(super) fn certain_answer(&self) -> Option<&Answer> {
        self.answer().filter(|answer| answer.is_certain)
    }

    /// The end of stderr if that was kept apart and has anything, and otherwise the end of the output.
    pub(super) fn last_words(&self) -> &str {
        self.last_words.get_or_init(|| {
            // stderr may have ended long before stdout did.
            let reach = if self.record.conditions.has_split_streams { u64::MAX } else { LAST_WORDS.bytes as u64 };
            let from = self.record.extent.bytes.saturating_sub(reach);
            let [stdout, stderr] = tails(&self.output, from, LAST_WORDS, Returns::Guess).unwrap_or_default();
            if stderr.text.is_empty() { stdout.text } else { stderr.text }
        })
    }

    pub fn is_on_terminal(&self) -> bool {
        self.record.on_terminal && (self.record.is_live() || self.occasion == Occasion::Start)
    }
}
