//! Waits for a run to end, to print a line that matches or to fall quiet, but never past a deadline.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep_until};

use super::follow::news;
use super::past::{LONGEST_LINE, Past};
use super::{Cursor, Deadline, Item, Line, Lines, Pattern, Selection};
use crate::model::Position;
use crate::runs::Entry;
use crate::sys;
use crate::text::Returns;

/// The latest match is looked for among this many.
const MOST_MATCHES: usize = 10_000;
/// How long the lines that were shown before are searched, after a wait that found no new match.
const OLD_SEARCH_TIME: Duration = Duration::from_secs(1);

/// What ends a wait, beside the end of the command.
pub struct Goal {
    pub until: Option<Pattern>,
    pub quiet: Option<Quiet>,
    pub since: Since,
    /// Lines that were typed, whose echo is no match.
    pub typed: VecDeque<String>,
    /// Wait for the processes that the command left behind too.
    pub for_children: bool,
}

impl Goal {
    /// Only the end of the command.
    pub const END: Self = Self {
        until: None,
        quiet: None,
        since: Since::Position(Position::Offset(0)),
        typed: VecDeque::new(),
        for_children: false,
    };
}

/// Which output is new to a wait.
#[derive(Clone)]
pub enum Since {
    Position(Position),
    /// What follows the bytes that the reader has `seen`. If it has `peeked` further on and met a match there, all up
    /// to that is old too.
    Shown {
        seen: u64,
        peeked: Option<Range<u64>>,
    },
}

/// What came of a wait's pattern.
#[derive(Debug)]
pub enum Until {
    /// The latest line that matches, since an earlier one may tell of a state that has passed.
    Matched(Line),
    /// With the latest line that would have matched, had the reader not been shown it before.
    Missed(Option<Line>),
}

/// How long a silence must last to count as the program waiting.
#[derive(Clone, Copy)]
pub struct Quiet {
    pub at_first: Duration,
    pub after_line: Duration,
    /// After an unfinished line, which is most likely a prompt.
    pub after_prompt: Duration,
}

impl Quiet {
    pub const INTERACTIVE: Self = Self {
        at_first: Duration::from_secs(3),
        after_line: Duration::from_secs(1),
        after_prompt: Duration::from_millis(300),
    };
}

/// `None` if the goal has no pattern.
pub async fn wait(entry: &Entry, goal: Goal, deadline: &Deadline) -> Option<Until> {
    let (pattern, entry_read) = (goal.until.clone(), entry.clone());
    let (from, seen, peeked) = match goal.since.clone() {
        Since::Position(position) => (position, 0, None),
        Since::Shown { seen, peeked } => (Position::Offset(seen), seen, peeked),
    };
    let Some(pattern) = pattern else {
        return watch(entry, goal, from, Returns::default(), deadline).await.map(Until::Matched);
    };
    let soon = || Deadline { at: Instant::now() + OLD_SEARCH_TIME, ..deadline.clone() };
    let search_time = soon();
    let (past, old, new_from) = sys::blocking(move || {
        let past = Past { returns: entry_read.returns(), entry: entry_read, pattern };
        let has_match =
            |peeked: &Range<u64>| past.latest_match(peeked.clone(), search_time).is_ok_and(|it| it.is_some());
        let old = peeked.filter(has_match).map_or(seen, |peeked| peeked.end);
        let new_from = (old > 0).then(|| Position::Offset(past.resume(old).unwrap_or(old)));
        (past, old, new_from)
    })
    .await;
    if let Some(line) = watch(entry, goal, new_from.unwrap_or(from), past.returns, deadline).await {
        return Some(Until::Matched(line));
    }
    let search_time = soon();
    Some(Until::Missed(sys::blocking(move || past.latest_match(0..old, search_time)).await.ok().flatten()))
}

/// Returns the line that matched, if that is what ended the wait.
async fn watch(entry: &Entry, goal: Goal, from: Position, returns: Returns, deadline: &Deadline) -> Option<Line> {
    let Goal { until, quiet, typed, for_children, .. } = goal;
    let (has_pattern, mut cursor) = (until.is_some(), Cursor::new(Selection::starting_at(from), returns));
    cursor.holds_unfinished_line = true;
    let lines = Lines::new(cursor, LONGEST_LINE, until, deadline.clone());
    let mut watcher = Watcher { entry: entry.clone(), lines, typed };
    let mut quiet_at = quiet.map(|quiet| Instant::now() + quiet.at_first);
    let mut last_end = if let Position::Offset(offset) = from { offset } else { 0 };
    loop {
        let run = entry.live().filter(|run| for_children || run.phase().conclusion.is_none());
        let news = run.filter(|_| has_pattern || quiet.is_some()).map(news);
        if has_pattern || news.is_some() {
            let found;
            (found, watcher) = sys::blocking(move || (watcher.look(), watcher)).await;
            // Output that cannot be read is reported by the read that follows the wait.
            if let Ok(Some(line)) = found {
                return Some(line);
            }
            let unread = watcher.lines.cursor.unread();
            if let Some(quiet) = quiet.filter(|_| unread.end() > last_end) {
                let silence = if unread.bytes.is_empty() { quiet.after_line } else { quiet.after_prompt };
                (quiet_at, last_end) = (Some(Instant::now() + silence), unread.end());
            }
        }
        let run = run?;
        tokio::select! {
            biased;
            () = async { if for_children { run.finished().await } else { run.ended().await } } => {}
            () = deadline.passed() => return None,
            Some(()) = OptionFuture::from(news) => {}
            Some(()) = OptionFuture::from(quiet_at.map(sleep_until)) => return None,
        }
    }
}

struct Watcher {
    entry: Entry,
    lines: Lines,
    typed: VecDeque<String>,
}

impl Watcher {
    /// Reads what is new, and returns its last match. An unfinished line is looked at again each time, as it grows.
    fn look(&mut self) -> io::Result<Option<Line>> {
        self.lines.cursor.refresh(self.entry.output()?)?;
        self.lines.only_matches = self.typed.is_empty();
        let (mut latest, mut matches) = (None, 0);
        while matches < MOST_MATCHES
            && let Some(item) = self.lines.read()?
        {
            let Item::Text(line) = item else { continue };
            if self.typed.pop_front_if(|typed| is_echo(&line.text, typed)).is_none() && line.is_match {
                (latest, matches) = (Some(line), matches + 1);
            }
        }
        let may_be_echo = |text: &str| self.typed.front().is_some_and(|it| is_echo(text, it) || it.starts_with(text));
        let unfinished = (matches < MOST_MATCHES).then(|| self.lines.unfinished()).flatten();
        Ok(unfinished.filter(|line| line.is_match && !may_be_echo(&line.text)).or(latest))
    }
}

/// Whether the line repeats what was typed. A line editor may draw its prompt again before it.
fn is_echo(line: &str, typed: &str) -> bool {
    line.trim_end().strip_suffix(typed.trim_end()).is_some_and(|prompt| !prompt.ends_with(char::is_alphanumeric))
}
