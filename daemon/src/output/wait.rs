//! Waits for a run to end, to print or draw a line that matches or to fall quiet, but never past a deadline.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep_until};

use super::follow::news;
use super::past::{LONGEST_LINE, Past};
use super::{Cursor, Deadline, Item, Line, Lines, Pattern, Selection};
use crate::model::{Position, Row, Screen};
use crate::runs::Entry;
use crate::sys::{self, Searches};
use crate::text::Returns;

/// The latest match is looked for among this many.
const MOST_MATCHES: usize = 10_000;
/// How long the lines that were shown before are searched, after a wait that found no new match.
const OLD_SEARCH_TIME: Duration = Duration::from_secs(1);
/// After a match on a menu, the time for the rest of its frame to be drawn.
const REST_OF_FRAME: Duration = Duration::from_millis(50);
/// A menu or a full-screen program that keeps drawing, as a clock does, counts as quiet after this long.
const LONGEST_DRAWING: Duration = Duration::from_secs(2);

/// What ends a wait, beside the end of the command.
pub struct Goal {
    pub until: Option<Pattern>,
    pub quiet: Option<Quiet>,
    pub since: Since,
    /// Lines that were typed, whose echo is no match.
    pub typed: VecDeque<String>,
    /// Wait for the processes that the command left behind too.
    pub for_children: bool,
    /// The pattern is for the terminal's screen alone, and for all of it, new or not.
    pub on_screen: bool,
}

impl Goal {
    /// Only the end of the command.
    pub const END: Self = Self {
        until: None,
        quiet: None,
        since: Since::Position(Position::Offset(0)),
        typed: VecDeque::new(),
        for_children: false,
        on_screen: false,
    };

    /// How many bytes of the output are old, as far as that is known without reading them.
    fn seen(&self) -> u64 {
        match self.since {
            Since::Position(Position::Offset(seen)) | Since::Shown { seen, .. } => seen,
            Since::Position(Position::Line(_)) => 0,
        }
    }

    /// The last new line of the screen that matches. Where the screen only has what the lines have, those are to match,
    /// since they have numbers.
    fn match_on(&self, screen: &Screen) -> Option<String> {
        let (pattern, seen) = (self.until.as_ref()?, self.seen());
        let is_drawn = screen.is_menu(seen) || screen.redrawn_at > seen;
        let is_new = |line: &Row| {
            is_drawn && line.changed_at > seen && !self.typed.iter().any(|it| !it.is_empty() && is_echo(&line.text, it))
        };
        let lines = Row::lines(screen.rows.iter()).filter(|line| self.on_screen || is_new(line));
        lines.map(|line| line.text).filter(|text| pattern.regex.is_match(text)).last()
    }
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
    /// This line of the terminal's screen matches.
    OnScreen(String),
    /// Only a line of the screen matches that the reader had been shown.
    WasOnScreen,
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
pub async fn wait(entry: &Entry, goal: Goal, deadline: &Deadline, searches: &Searches) -> Option<Until> {
    let (pattern, entry_read) = (goal.until.clone(), entry.clone());
    let (from, seen, peeked) = match goal.since.clone() {
        Since::Position(position) => (position, 0, None),
        Since::Shown { seen, peeked } => (Position::Offset(seen), seen, peeked),
    };
    let Some(pattern) = pattern else {
        return watch(entry, goal, from, Returns::default(), deadline, searches).await;
    };
    let soon = || Deadline { at: Instant::now() + OLD_SEARCH_TIME, ..deadline.clone() };
    let search_time = soon();
    let (past, old, new_from) = searches
        .run(move || {
            let past = Past { returns: entry_read.returns(), entry: entry_read, pattern };
            let has_match =
                |peeked: &Range<u64>| past.latest_match(peeked.clone(), search_time).is_ok_and(|it| it.is_some());
            let old = peeked.filter(has_match).map_or(seen, |peeked| peeked.end);
            let new_from = (old > 0).then(|| Position::Offset(past.resume(old).unwrap_or(old)));
            (past, old, new_from)
        })
        .await;
    let on_screen = goal.on_screen;
    if let Some(matched) = watch(entry, goal, new_from.unwrap_or(from), past.returns, deadline, searches).await {
        return Some(matched);
    } else if on_screen {
        return Some(Until::Missed(None));
    }
    let has_match =
        |screen: &Screen| Row::lines(screen.rows.iter()).any(|line| past.pattern.regex.is_match(&line.text));
    if seen > 0 && entry.screen(None).await.is_some_and(|screen| screen.is_menu(0) && has_match(&screen)) {
        return Some(Until::WasOnScreen);
    }
    let search_time = soon();
    Some(Until::Missed(searches.run(move || past.latest_match(0..old, search_time)).await.ok().flatten()))
}

/// Returns the match, if that is what ended the wait.
async fn watch(
    entry: &Entry,
    goal: Goal,
    from: Position,
    returns: Returns,
    deadline: &Deadline,
    searches: &Searches,
) -> Option<Until> {
    let (has_pattern, mut cursor) = (goal.until.is_some(), Cursor::new(Selection::starting_at(from), returns));
    let (quiet, for_children, mut drawing_since) = (goal.quiet, goal.for_children, None);
    cursor.holds_unfinished_line = true;
    let lines = Lines::new(cursor, LONGEST_LINE, goal.until.clone(), deadline.clone());
    let mut watcher = Watcher { entry: entry.clone(), lines, typed: goal.typed.clone() };
    let mut quiet_at = quiet.map(|quiet| Instant::now() + quiet.at_first);
    let mut last_end = if let Position::Offset(offset) = from { offset } else { 0 };
    loop {
        let run = entry.live().filter(|run| for_children || run.phase().conclusion.is_none());
        let news = run.filter(|_| has_pattern || quiet.is_some()).map(news);
        if has_pattern || news.is_some() {
            let found;
            let look = move || (watcher.look(), watcher);
            (found, watcher) = if has_pattern { searches.run(look).await } else { sys::blocking(look).await };
            let screen = entry.screen(None).await;
            let menu = screen.as_deref().filter(|screen| run.is_some() && screen.is_menu(goal.seen()));
            // A full-screen program's lines are scraps of frames. Output that cannot be read is reported by the read
            // that follows the wait.
            let line = found.ok().flatten().filter(|_| !goal.on_screen && !menu.is_some_and(|it| it.is_alternate));
            let row = screen.as_deref().and_then(|screen| goal.match_on(screen));
            if let Some(matched) = row.map(Until::OnScreen).or(line.map(Until::Matched)) {
                OptionFuture::from(menu.map(|_| tokio::time::sleep(REST_OF_FRAME))).await;
                return Some(matched);
            }
            let unread = watcher.lines.cursor.unread();
            if let Some(quiet) = quiet.filter(|_| unread.end() > last_end) {
                let after_line = unread.bytes.is_empty() && menu.is_none();
                let at = Instant::now() + if after_line { quiet.after_line } else { quiet.after_prompt };
                (quiet_at, last_end) = (Some(at), unread.end());
                if menu.is_some_and(|it| it.takes_keys || it.is_alternate)
                    && drawing_since.get_or_insert_with(Instant::now).elapsed() > LONGEST_DRAWING
                {
                    return None;
                }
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
