//! What a reader should know beside the output. Each note is found as a value, and worded here alone.

use super::clues::{self, Diagnosis, LostState, hidden_failures};
use super::hint::for_diagnosis;
use super::status::Live;
use super::{Directions, Excerpt, Occasion, Omission, Report, SessionNote};
use crate::model::{Loss, Status};
use crate::redact;
use crate::session::RootNews;
use crate::text::{self, Endings, RETURN_MARK};

const LONGEST_FOLDER: usize = 300;

enum Note<'a> {
    /// The first reply leaves the run going.
    HandedOver(Live),
    /// How the run stands.
    Status,
    /// The command succeeded, but a question of its own got end of file.
    Unanswered,
    /// What would be a failure's hint, of a command that has succeeded or still runs.
    Amiss(Diagnosis),
    /// git wanted an editor for the steps of a rebase.
    RebaseNotEdited,
    /// git wanted an editor for some other text.
    TextNotEdited,
    /// What the text of a screen does not show. It has so many rows above the screen's.
    Screen(usize),
    /// A page has the lines of a program that draws, which its screen need not show.
    NotTheScreen,
    WaitsForPassword,
    Masked,
    ReturnsShown,
    /// Every line ends in CRLF, which does not show.
    CrLf,
    Lost(Loss),
    /// With the cause.
    Unwritable(String),
    Session(&'a SessionNote),
    Omitted(Omission),
}

impl Report {
    /// The notes that go with an excerpt, in order and in words.
    pub fn notes<D>(&self, excerpt: &Excerpt<D>, directions: &Directions) -> Vec<String> {
        let (omitted, mut notes) = (excerpt.omission.map(Note::Omitted), self.notes_on_text(excerpt));
        notes.splice(..0, excerpt.screen_top.map(Note::Screen));
        let last = if self.occasion == Occasion::Start {
            let says_more =
                self.until.is_some() || hidden_failures(&self.record).is_some() || self.certain_answer().is_some();
            notes.extend(self.live().map(Note::HandedOver).or(says_more.then_some(Note::Status)));
            omitted
        } else {
            notes.extend(omitted);
            let may_be_partial = self.record.is_live() || self.record.status == Status::Lost;
            notes.extend((self.occasion == Occasion::Update || may_be_partial).then_some(Note::Status));
            None
        };
        if self.occasion != Occasion::Read {
            notes.extend(self.notes_on_what_was_missing(excerpt));
        }
        notes.extend(self.record.loss.map(Note::Lost));
        notes.extend(self.store.as_ref().and_then(|store| store.troubles.unwritable()).map(Note::Unwritable));
        notes.extend(self.waits_for_password().then_some(Note::WaitsForPassword));
        notes.extend(self.session_notes.iter().map(Note::Session).chain(last));
        let words = notes.iter().map(|note| self.word(note, directions)).filter(|words| !words.is_empty());
        words.chain(self.news.iter().flat_map(|news| news.notes()).map(str::to_owned)).collect()
    }

    fn waits_for_password(&self) -> bool {
        self.record.is_live() && self.screen.as_ref().is_some_and(|screen| screen.asks_for_password)
    }

    /// How the text differs from what the command printed.
    fn notes_on_text<D>(&self, excerpt: &Excerpt<D>) -> Vec<Note<'_>> {
        let mut texts = [&excerpt.stdout, &excerpt.stderr].into_iter();
        let draws = self.screen.as_ref().is_some_and(|screen| screen.is_alternate || screen.redrawn_at > 0);
        let notes = [
            (draws && !excerpt.is_summary, Note::NotTheScreen),
            (texts.clone().any(|text| redact::shows_mark(text, self.record.marks)), Note::Masked),
            (texts.any(|text| text.contains(RETURN_MARK)), Note::ReturnsShown),
            (excerpt.endings == Endings::CrLf, Note::CrLf),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }

    /// What the run needed and did not get.
    fn notes_on_what_was_missing<D>(&self, excerpt: &Excerpt<D>) -> impl Iterator<Item = Note<'_>> {
        let (record, trace) = (&self.record, &self.record.trace);
        let has_asked = |text: &String| clues::went_unanswered(record, text);
        // With these options, git is meant to go on with what it has prepared.
        let has_option = |name| record.command.contains(name);
        let notes = [
            (
                record.status == Status::Completed && [&excerpt.stdout, &excerpt.stderr].into_iter().any(has_asked),
                Note::Unanswered,
            ),
            (trace.skipped_rebase_list && !has_option("--autosquash"), Note::RebaseNotEdited),
            (trace.skipped_editor && !has_option("--continue") && !has_option("--autosquash"), Note::TextNotEdited),
        ];
        let amiss = [&excerpt.stdout, &excerpt.stderr].into_iter().find_map(|text| match record.status {
            Status::Running => clues::waits_for_keys(record, text).then_some(Diagnosis::WantedTerminal),
            Status::Completed => clues::script_behind_success(record, text).map(|name| Diagnosis::CrLf(Some(name))),
            _ => None,
        });
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).chain(amiss.map(Note::Amiss))
    }

    fn word(&self, note: &Note, directions: &Directions) -> String {
        let fill = |text: &str| {
            text.replace("{id}", &self.record.id.to_string()).replace("{lines}", &self.record.extent.lines.to_string())
        };
        match note {
            // The note on the password says what to do.
            Note::HandedOver(_) if self.waits_for_password() => self.word(&Note::Status, directions),
            Note::HandedOver(live) => {
                let next_step = match live {
                    Live::Command => directions.to_wait,
                    Live::CommandOnTerminal => directions.to_type,
                    Live::Child => directions.to_read_on,
                };
                // An exit code is left out where it is 0, or stands in a failure's first line.
                let is_plain = hidden_failures(&self.record).is_none() && self.certain_answer().is_none();
                let status = if is_plain { self.word_live(*live) } else { self.status() };
                format!("{}{status}: {}", self.word_until(), fill(next_step))
            }
            Note::Status if self.occasion == Occasion::Start => format!("{}{}", self.word_until(), self.status()),
            Note::Status => format!("{}{}{}", self.word_until(), directions.status_label, self.status()),
            Note::Unanswered => format!("its question got no answer: {}", directions.to_answer),
            Note::Amiss(diagnosis) => for_diagnosis(diagnosis, directions),
            Note::RebaseNotEdited => "no editor opened, so the rebase's list was taken as it stood; to change it, \
                script it: GIT_SEQUENCE_EDITOR=\"sed -i '2s/^pick/fixup/'\" git rebase -i …"
                .to_owned(),
            Note::TextNotEdited => "no editor opened, so git took its prepared text as it stood; give a message with \
                -m, or set GIT_EDITOR to a command that edits the file"
                .to_owned(),
            Note::Screen(top) => self.word_screen(*top),
            Note::NotTheScreen => "this is what it wrote, frame after frame; screen gives what it shows".to_owned(),
            Note::WaitsForPassword => match &self.attach_command {
                Some(attach) => fill(&format!(
                    "it waits for a password: ask the person to run `{attach} {{id}}` in their own terminal and type \
                     it there, not to tell it to you"
                )),
                None => "it waits for a password, and nobody can attach under --private: ask the person to run the \
                    command themselves"
                    .to_owned(),
            },
            Note::Masked => {
                "secrets are masked here, numbered within this run; the file or variable holds the real values"
                    .to_owned()
            }
            Note::ReturnsShown => format!("{RETURN_MARK} is a carriage return, \\r"),
            Note::CrLf => "these lines end in CRLF".to_owned(),
            Note::Lost(loss) => match (loss, &self.store) {
                (Loss::FullDisk, Some(store)) if self.occasion == Occasion::Start => {
                    format!("{}, so output may be missing", store.full_disk())
                }
                _ => loss.words().to_owned(),
            },
            Note::Unwritable(words) => words.clone(),
            Note::Session(note) => note.words(),
            Note::Omitted(Omission::Lines) => fill(directions.omitted),
            Note::Omitted(Omission::Binary) => fill(directions.binary),
            Note::Omitted(Omission::Cleared) => {
                fill("it cleared text off its screen; get_command_output has all that it wrote, executionId {id}")
            }
        }
    }
}

impl SessionNote {
    pub fn words(&self) -> String {
        let shown = |folder: &str| text::one_line(folder, LONGEST_FOLDER);
        match self {
            Self::Forgotten(LostState::Variables) => {
                "the folder and variables do not outlast their call: use persist to keep them".to_owned()
            }
            Self::Forgotten(LostState::Folder) => {
                "cd does not outlast its call: use persist, workingDir or set_current_directory".to_owned()
            }
            Self::MatchIsStale => {
                "that line was printed before your last command; wait again for a later one".to_owned()
            }
            Self::EnterAdded => "Enter was pressed after that input; keys adds nothing".to_owned(),
            Self::KeysLeft(1) => "the last key was not pressed".to_owned(),
            Self::KeysLeft(count) => format!("the last {count} keys were not pressed"),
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
