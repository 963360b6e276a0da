//! Waits for a run to end, print something or fall quiet, but never past the time to reply.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::time::Duration;

use regex::Regex;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::Call;
use super::scanning::{Allowance, scan};
use crate::model::Position;
use crate::runs::{Entry, Item};
use crate::text;

const PROGRESS_EVERY: Duration = Duration::from_secs(2);
/// Lets a flood of output gather between looks.
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

pub struct Goal {
    pub deadline: Instant,
    /// Output before this does not count.
    pub from: Position,
    pub until: Option<Regex>,
    /// Lines that were typed, whose echo is no match.
    pub typed: VecDeque<String>,
    pub quiet: Option<Quiet>,
    /// Wait for the processes that the command left behind too.
    pub for_children: bool,
}

/// How long a silence counts as the program having had its say.
#[derive(Clone, Copy)]
pub struct Quiet {
    pub at_first: Duration,
    pub after_line: Duration,
    /// An unfinished line is most likely a prompt.
    pub after_prompt: Duration,
}

impl Quiet {
    pub const INTERACTIVE: Self = Self {
        at_first: Duration::from_secs(3),
        after_line: Duration::from_secs(1),
        after_prompt: Duration::from_millis(300),
    };
}

#[derive(Clone, Debug, PartialEq)]
pub enum Waited {
    Ended,
    Matched { line: u64, text: String },
    Quiet,
    TimeUp,
    Cancelled,
}

impl Goal {
    pub fn end_by(deadline: Instant) -> Self {
        Self {
            deadline,
            from: Position::Offset(0),
            until: None,
            typed: VecDeque::new(),
            quiet: None,
            for_children: false,
        }
    }

    /// Reads what is new. Returns a match, and where the output ends and whether a line ends there. Blocks.
    fn look(&mut self, entry: &Entry, cancelled: CancellationToken) -> (Option<Waited>, Option<(u64, bool)>) {
        let (mut found, mut end) = (None, None);
        // Output that cannot be read is reported by the read that follows the wait.
        let (allowance, only_matches) = (Allowance { deadline: self.deadline, cancelled }, self.until.clone());
        let only_matches = only_matches.as_ref().filter(|_| self.typed.is_empty());
        let stopped = scan(entry, self.from, only_matches, Some(&allowance), &mut |item| {
            let Item::Piece(piece) = item else { return ControlFlow::Continue(()) };
            end = Some((piece.end(), piece.ends_line()));
            // An unfinished line is looked at again, with its rest.
            self.from = Position::Offset(if piece.ends_line() { piece.end() } else { piece.offset });
            let Some(until) = &self.until else { return ControlFlow::Continue(()) };
            let text = text::plain(piece.bytes);
            let text = text.trim_end_matches('\n');
            if let Some(typed) = self.typed.front()
                && (is_echo(text, typed) || (!piece.ends_line() && typed.starts_with(text)))
            {
                self.typed.drain(..usize::from(piece.ends_line()));
            } else if until.is_match(text) {
                found = Some(Waited::Matched { line: piece.line, text: text::one_line(text, 200) });
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        });
        (found.or(stopped.is_ok_and(|line| line.is_some()).then_some(Waited::TimeUp)), end)
    }
}

/// A line editor may draw its prompt again before the echo.
fn is_echo(line: &str, typed: &str) -> bool {
    line.trim_end().strip_suffix(typed.trim_end()).is_some_and(|prompt| !prompt.ends_with(char::is_alphanumeric))
}

pub async fn wait(call: &Call, entry: &Entry, mut goal: Goal) -> Waited {
    let reads_output = goal.until.is_some() || goal.quiet.is_some();
    let mut quiet_at = goal.quiet.map(|quiet| Instant::now() + quiet.at_first);
    let (mut last_end, mut progress_at) = (None, call.began + PROGRESS_EVERY);
    loop {
        let run = entry.live().filter(|run| goal.for_children || run.phase().conclusion.is_none());
        let news = run.filter(|_| reads_output).map(|run| run.changed());
        if goal.until.is_some() || news.is_some() {
            let (entry, cancelled) = (entry.clone(), call.cancelled.clone());
            let look = move |_: &_| (goal.look(&entry, cancelled), goal);
            let (found, end);
            ((found, end), goal) = call.session.blocking(look).await;
            if let Some(matched) = found {
                return if call.cancelled.is_cancelled() { Waited::Cancelled } else { matched };
            }
            if let Some((quiet, (_, ends_line))) = goal.quiet.zip(end).filter(|_| end != last_end) {
                quiet_at = Some(Instant::now() + if ends_line { quiet.after_line } else { quiet.after_prompt });
                last_end = end;
            }
        }
        let Some(run) = run else { return Waited::Ended };
        let ended = async { if goal.for_children { run.finished().await } else { run.ended().await } };
        let grew = async {
            let Some(news) = news else { return std::future::pending().await };
            news.await;
            sleep(BETWEEN_LOOKS).await;
        };
        tokio::select! {
            biased;
            () = call.cancelled.cancelled() => return Waited::Cancelled,
            () = ended => {}
            () = call.leaving.cancelled() => return Waited::TimeUp,
            () = sleep_until(goal.deadline) => return Waited::TimeUp,
            () = sleep_until(progress_at), if call.progress.is_some() => {
                progress_at = Instant::now() + PROGRESS_EVERY;
                call.progress.iter().for_each(|report| report(call.began.elapsed().as_secs()));
            }
            () = grew => {}
            () = sleep_until(quiet_at.unwrap_or(goal.deadline)) => return Waited::Quiet,
        }
    }
}
