//! A command that Claude Code has run, and the text that is shown in place of its output.

use serde::{Deserialize, Serialize};

use crate::compress::{Compressor, Request, Shown};
use crate::config::Settings;
use crate::model::{Chunk, Place, RunId, Source};
use crate::redact::{self, Secrets};
use crate::text::PushLines;

/// The least room, beside the note, in which anything useful can be shown.
const LEAST_ROOM: usize = 64;
/// Added to a text that holds marks, so that the agent does not take them for what a file says.
const MASK_NOTE: &str = "[secret values were masked; the files that they came from hold the real ones]";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Finished {
    pub command: String,
    pub directory: Option<String>,
    pub session: Option<String>,
    pub milliseconds: u32,
    pub is_interrupted: bool,
    pub exit_code: Option<i32>,
    pub output: String,
    /// The highest mark that [`Self::mask`] has given.
    #[serde(skip)]
    pub marks: u32,
    /// Where Claude Code has saved a large stdout.
    pub(super) file: Option<String>,
    pub(super) is_all_in_file: bool,
    /// Where the hook will write the output, if the replacement names that file.
    pub(super) copy: Option<String>,
    /// `output` is only the start of that file.
    pub(super) is_partial: bool,
    /// The owner has chosen a form of the hook that can keep nothing.
    pub(super) may_need_rerun: bool,
    pub(super) max_bytes: usize,
    pub(super) program: String,
}

pub struct Replacement {
    pub text: String,
    /// It leaves lines out, so it is good only once the output is stored under the id that it names.
    pub has_gaps: bool,
}

impl Finished {
    /// Masks the output, and returns the masked command, whose secrets are numbered first as in any run.
    pub fn mask(&mut self, mut secrets: Secrets) -> String {
        let command = secrets.mask_command(&self.command);
        self.output = String::from_utf8_lossy(&secrets.mask(self.output.as_bytes())).into_owned();
        self.marks = secrets.highest_mark();
        command
    }

    /// `None` if the output is best left alone. `id` is what it would be stored as, if it can be stored.
    pub fn shorten(&self, settings: &Settings, id: Option<RunId>) -> Option<Replacement> {
        let note = self.fetch_note(settings, id);
        let budget = self.max_bytes.checked_sub(if self.marks > 0 { MASK_NOTE.len() + 1 } else { 0 })?;
        let room = budget.checked_sub(note.as_ref().map_or(0, |note| note.len() + 1));
        let room = room.filter(|&room| room >= LEAST_ROOM && settings.compress)?;
        // Output that fits needs no note unless it shrinks.
        let fits = self.output.len() <= budget && !self.is_partial;
        let Shown { mut text, gaps, .. } = self.compress(settings, if fits { budget } else { room }, note.is_some());
        if redact::shows_mark(&text, self.marks) {
            text.push_line(MASK_NOTE);
        }
        if !gaps.is_empty() || self.is_partial {
            text.push_line(&note?);
        }
        // Without a replacement, a filed output is shown only as a short preview.
        let gains = text.len() < self.output.len() || self.file.is_some();
        (gains && text.len() <= self.max_bytes).then_some(Replacement { text, has_gaps: !gaps.is_empty() })
    }

    fn compress(&self, settings: &Settings, budget: usize, compress: bool) -> Shown {
        let request = Request { command: &self.command, budget, max_lines: None, compress, on_terminal: false };
        let mut compressor = Compressor::new(&settings.filters, request);
        let (mut place, mut buffer) = (Place::START, Vec::new());
        while let Ok(Some(chunk)) = self.whole().next_chunk(&mut place, &mut buffer) {
            compressor.feed(chunk.start.line, chunk.bytes);
        }
        compressor.finish(self.exit_code)
    }

    fn whole(&self) -> Chunk<'_> {
        Chunk::whole(self.output.as_bytes())
    }

    /// The note that says how to fetch omitted lines. `None` if they cannot be fetched, in which case no line may be
    /// omitted.
    fn fetch_note(&self, settings: &Settings, id: Option<RunId>) -> Option<String> {
        let (lines, program) = (self.whole().extent().lines, &self.program);
        // An owner who has turned history off wants no output kept.
        let copy = self.copy.as_ref().filter(|_| settings.history.enabled);
        let way = match (id, self.file.as_ref().filter(|_| self.is_all_in_file).or(copy)) {
            (Some(id), Some(file)) => {
                format!("shortened; all {lines} lines are in {file}; in history: {program} output {id}")
            }
            (Some(id), None) => format!("{program} output {id} prints all {lines} lines, or some with --lines A-B"),
            _ if self.is_partial => {
                format!("this is from the first {lines} lines only; all are in {}", self.file.as_ref()?)
            }
            (None, Some(file)) => format!("shortened; all {lines} lines are in {file}"),
            (None, None) if self.may_need_rerun => format!("for all {lines} lines, run it again after `no-compress `"),
            (None, None) => return None,
        };
        Some(format!("[{way}]"))
    }
}
