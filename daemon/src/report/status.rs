//! How a run stands, and what came of a wait on it, in a few words.

use super::clues::{Answer, hidden_failures, word_stages};
use super::{Occasion, Report};
use crate::model::Status;
use crate::output::Until;
use crate::session::Left;
use crate::text;

/// How much of a matching line is quoted.
const LONGEST_MATCH: usize = 200;

/// What still runs.
#[derive(Clone, Copy)]
pub(super) enum Live {
    Command,
    CommandOnTerminal,
    Child,
}

impl Report {
    /// Whether the run has ended with nothing amiss.
    pub fn is_clean_success(&self) -> bool {
        self.record.status == Status::Completed && hidden_failures(&self.record).is_none()
    }

    /// How the run stands, in a few words.
    pub fn status(&self) -> String {
        let ending = match (hidden_failures(&self.record), self.record.status, self.record.exit_code) {
            (Some(stages), ..) => format!("the pipeline exited 0, but {}", word_stages(&stages)),
            (_, Status::Lost, _) => "lost: the process that watched it died, so its result is unknown".to_owned(),
            (_, Status::Completed | Status::Failed, Some(code)) => {
                format!("exit {code}{}", self.certain_answer().map(word_answer).unwrap_or_default())
            }
            (_, status, Some(code)) => format!("{}, exit {code}", status.name().replace('_', " ")),
            (_, status, None) => status.to_string(),
        };
        match self.live() {
            Some(Live::Child) => format!("{ending}; {}", self.word_live(Live::Child)),
            Some(live) => self.word_live(live),
            None => ending,
        }
    }

    pub(super) fn live(&self) -> Option<Live> {
        Some(match Left::of(&self.record)? {
            Left::Command if self.is_on_terminal() => Live::CommandOnTerminal,
            Left::Command => Live::Command,
            Left::Children => Live::Child,
        })
    }

    pub(super) fn word_live(&self, live: Live) -> String {
        let (id, lines) = (self.record.id, self.record.extent.lines);
        match live {
            Live::Command if self.occasion == Occasion::Start => format!("still running, executionId {id}"),
            Live::Command => format!("still running at line {lines}, executionId {id}"),
            Live::CommandOnTerminal => format!("running on a terminal at line {lines}, executionId {id}"),
            Live::Child => format!("a child process is still running, executionId {id}"),
        }
    }

    /// What came of the call's pattern, as the start of a note.
    pub(super) fn word_until(&self) -> String {
        let quote = |line: &str| text::start(&text::one_line(line, LONGEST_MATCH), LONGEST_MATCH).to_owned();
        match &self.until {
            None => String::new(),
            Some(Until::Matched(line)) => format!("line {} matches: {}; ", line.number, quote(&line.text)),
            Some(Until::OnScreen(line)) => format!("the screen matches: {}; ", quote(line)),
            Some(Until::WasOnScreen) => {
                "no new match for until, only what the screen had before this wait; ".to_owned()
            }
            Some(Until::Missed(None)) => "no match for until; ".to_owned(),
            Some(Until::Missed(Some(old))) => {
                format!("no new match for until, only old line {}, from before this wait; ", old.number)
            }
        }
    }
}

fn word_answer(Answer { query, has_others, .. }: &Answer) -> String {
    format!(": {}{} {}", if *has_others { "the last " } else { "" }, query.name, query.answer)
}
