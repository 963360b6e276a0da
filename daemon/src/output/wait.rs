//! Waits for a run to end, to print a line that matches or to fall quiet, but never past a deadline.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep_until};

use super::follow::news;
use super::{Cursor, Deadline, Item, Line, Lines, Pattern, Selection};
use crate::model::Position;
use crate::runs::Entry;
use crate::sys;

/// More than a prompt and the longest line that a terminal takes, so that an echo is seen whole.
const LONGEST_LINE: usize = 8 << 10;

/// What ends a wait, beside the end of the command.
pub struct Goal {
    pub until: Option<Pattern>,
    pub quiet: Option<Quiet>,
    /// Output before this does not count.
    pub from: Position,
    /// Lines that were typed, whose echo is no match.
    pub typed: VecDeque<String>,
    /// Wait for the processes that the command left behind too.
    pub for_children: bool,
}

impl Goal {
    /// Only the end of the command.
    pub const END: Self =
        Self { until: None, quiet: None, from: Position::Offset(0), typed: VecDeque::new(), for_children: false };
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

/// Returns the line that matched, if that is what ended the wait.
pub async fn wait(entry: &Entry, goal: Goal, deadline: &Deadline) -> Option<Line> {
    let Goal { until, quiet, from, typed, for_children } = goal;
    let (has_pattern, mut cursor) = (until.is_some(), Cursor::new(Selection::starting_at(from)));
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
    /// Reads what is new, and returns its first match. An unfinished line is looked at again each time, as it grows.
    fn look(&mut self) -> io::Result<Option<Line>> {
        self.lines.cursor.refresh(self.entry.output()?)?;
        self.lines.only_matches = self.typed.is_empty();
        while let Some(item) = self.lines.read()? {
            let Item::Text(line) = item else { continue };
            if self.typed.pop_front_if(|typed| is_echo(&line.text, typed)).is_none() && line.is_match {
                return Ok(Some(line));
            }
        }
        let may_be_echo = |text: &str| self.typed.front().is_some_and(|it| is_echo(text, it) || it.starts_with(text));
        Ok(self.lines.unfinished().filter(|line| line.is_match && !may_be_echo(&line.text)))
    }
}

/// Whether the line repeats what was typed. A line editor may draw its prompt again before it.
fn is_echo(line: &str, typed: &str) -> bool {
    line.trim_end().strip_suffix(typed.trim_end()).is_some_and(|prompt| !prompt.ends_with(char::is_alphanumeric))
}
