//! What a reader should know beside the output. Each note is found as a value, and worded here alone.

use super::stages::{FailedStage, hidden_failures};
use super::{Directions, Occasion, Omission, Report, SessionNote};
use crate::model::Status;
use crate::output::Line;
use crate::session::RootNews;
use crate::text;

/// How much of a matching line is quoted.
const LONGEST_MATCH: usize = 200;
const LONGEST_FOLDER: usize = 300;

enum Note<'a> {
    /// The first reply leaves the run going.
    HandedOver(Live),
    /// How the run stands, and the line that ended a wait.
    Status(Option<&'a Line>),
    HiddenFailure(Vec<FailedStage>),
    DiskWasFull,
    Session(&'a SessionNote),
    Omitted(Omission),
}

/// What still runs.
#[derive(Clone, Copy)]
enum Live {
    Command,
    CommandOnTerminal,
    Child,
}

impl Report {
    /// The notes that go with an excerpt which has this omission, in order and in words.
    pub fn notes(&self, omission: Option<Omission>, directions: &Directions) -> Vec<String> {
        let (omitted, mut notes) = (omission.map(Note::Omitted), Vec::new());
        let last = if self.occasion == Occasion::Start {
            notes.extend(self.live().map(Note::HandedOver));
            notes.extend(hidden_failures(&self.record).map(Note::HiddenFailure));
            omitted
        } else {
            notes.extend(omitted);
            notes.extend(match &self.occasion {
                Occasion::Update(matched) => Some(Note::Status(matched.as_ref())),
                _ => (self.record.is_live() || self.record.status == Status::Lost).then_some(Note::Status(None)),
            });
            None
        };
        // A page names its own gaps.
        notes.extend((self.record.disk_was_full && self.occasion != Occasion::Read).then_some(Note::DiskWasFull));
        notes.extend(self.session_notes.iter().map(Note::Session).chain(last));
        notes.iter().map(|note| self.word(note, directions)).filter(|words| !words.is_empty()).collect()
    }

    /// Whether the run has ended with nothing amiss.
    pub fn is_clean_success(&self) -> bool {
        self.record.status == Status::Completed && hidden_failures(&self.record).is_none()
    }

    /// How the run stands, in a few words.
    pub fn status(&self) -> String {
        let ending = match (hidden_failures(&self.record), self.record.status, self.record.exit_code) {
            (Some(stages), ..) => word_hidden_failure(&stages),
            (_, Status::Lost, _) => "lost: the process that watched it died, so its result is unknown".to_owned(),
            (_, Status::Completed | Status::Failed, Some(code)) => format!("exit {code}"),
            (_, status, Some(code)) => format!("{}, exit {code}", status.name().replace('_', " ")),
            (_, status, None) => status.to_string(),
        };
        match self.live() {
            Some(Live::Child) => format!("{ending}; {}", self.word_live(Live::Child)),
            Some(live) => self.word_live(live),
            None => ending,
        }
    }

    fn live(&self) -> Option<Live> {
        match self.record.status {
            Status::Running if self.is_on_terminal() => Some(Live::CommandOnTerminal),
            Status::Running => Some(Live::Command),
            _ => self.record.children_running.then_some(Live::Child),
        }
    }

    fn word_live(&self, live: Live) -> String {
        let (id, lines) = (self.record.id, self.record.extent.lines);
        match live {
            Live::Command if self.occasion == Occasion::Start => format!("still running, executionId {id}"),
            Live::Command => format!("still running at line {lines}, executionId {id}"),
            Live::CommandOnTerminal => format!("running on a terminal, executionId {id}"),
            Live::Child => format!("a child process is still running, executionId {id}"),
        }
    }

    fn word(&self, note: &Note, directions: &Directions) -> String {
        let fill = |text: &str| {
            text.replace("{id}", &self.record.id.to_string()).replace("{lines}", &self.record.extent.lines.to_string())
        };
        match note {
            Note::HandedOver(live) => {
                let next_step = match live {
                    Live::Command => directions.to_wait,
                    Live::CommandOnTerminal => directions.to_type,
                    Live::Child => directions.to_read_on,
                };
                format!("{}: {}", self.word_live(*live), fill(next_step))
            }
            Note::Status(None) => format!("{}{}", directions.status_label, self.status()),
            Note::Status(Some(line)) => {
                let text = text::one_line(&line.text, LONGEST_MATCH);
                format!("line {} matches: {}; {}", line.number, text::start(&text, LONGEST_MATCH), self.status())
            }
            Note::HiddenFailure(stages) => word_hidden_failure(stages),
            Note::DiskWasFull => {
                let is = if self.occasion == Occasion::Start { "is" } else { "was" };
                format!("the disk {is} full, so not all output was stored")
            }
            Note::Session(note) => note.words(),
            Note::Omitted(Omission::Lines) => fill(directions.omitted),
            Note::Omitted(Omission::Binary) => fill(directions.binary),
        }
    }
}

impl SessionNote {
    pub fn words(&self) -> String {
        let shown = |folder: &str| text::one_line(folder, LONGEST_FOLDER);
        match self {
            Self::FolderForgotten => {
                "cd does not outlast its call: use persist, workingDir or set_current_directory".to_owned()
            }
            Self::NotPersisted(why) => format!("not persisted: {why}"),
            Self::Root(RootNews::Followed { directory }) => {
                format!("the session's folder moved to {}, following the client", shown(directory))
            }
            Self::Root(RootNews::Stayed { root, directory }) => format!(
                "the client is now in {}, but the session stays in {} until set_current_directory moves it",
                shown(root),
                shown(directory)
            ),
            Self::Root(RootNews::Forbidden { root, directory }) => format!(
                "the client is in {}, outside the allowed folders, so the session stays in {}",
                shown(root),
                shown(directory)
            ),
        }
    }
}

fn word_hidden_failure(stages: &[FailedStage]) -> String {
    let word = |FailedStage { number, program, code }: &FailedStage| {
        let named = program.as_ref().map(|program| format!(" ({})", text::one_line(program, 30)));
        format!("stage {number}{} exited {code}", named.unwrap_or_default())
    };
    format!("the pipeline exited 0, but {}", stages.iter().map(word).collect::<Vec<_>>().join(" and "))
}
