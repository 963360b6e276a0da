//! Notices a failure that a pipeline's last stage has hidden, as in `cargo test | tail`.

use std::fmt;

use crate::model::{Record, Status};
use crate::{programs, syntax, text};

/// 128 plus SIGPIPE: a later stage had read enough.
const BROKEN_PIPE: i32 = 141;
pub(super) const XARGS_SAW_A_FAILURE: i32 = 123;
/// No more than this many are named.
const MOST_STAGES: usize = 3;

pub struct FailedStage {
    /// From 1.
    pub number: usize,
    /// `None` if it cannot be told.
    pub program: Option<String>,
    pub code: i32,
}

/// The stages that failed in a pipeline that exited 0, if any did.
pub fn hidden_failures(record: &Record) -> Option<Vec<FailedStage>> {
    (record.status == Status::Completed).then(|| failed_stages(record)).flatten()
}

/// The stages that failed before the last of the last pipeline, if any did.
pub fn failed_stages(record: &Record) -> Option<Vec<FailedStage>> {
    let (_, earlier) = record.stages.split_last()?;
    let outline =
        earlier.iter().any(|&code| code != 0).then(|| syntax::outline(&record.command).unwrap_or_default())?;
    // With two pipelines of this length there is no telling which ran last.
    let candidates: Vec<_> = outline.pipelines.iter().filter(|stages| stages.len() == record.stages.len()).collect();
    let failed = earlier.iter().enumerate().filter_map(|(index, &code)| {
        // Better a note too many than a hidden failure, so no candidate may have failed.
        let is_fine = |stages: &&Vec<syntax::Stage>| has_done_its_job(&stages[index].words, code);
        let is_fine = if candidates.is_empty() { has_done_its_job(&[], code) } else { candidates.iter().all(is_fine) };
        let program = if let [only] = candidates[..] { only[index].words.first() } else { None };
        let program = program.map(|path| programs::file_name(path).to_owned());
        let stage = FailedStage { number: index + 1, program, code };
        (!is_fine).then_some(stage)
    });
    Some(failed.take(MOST_STAGES).collect::<Vec<_>>()).filter(|failed| !failed.is_empty())
}

/// Whether a stage that is not the last of its pipeline has nothing to report, with this exit code.
pub(super) fn has_done_its_job(words: &[String], code: i32) -> bool {
    matches!(code, 0 | BROKEN_PIPE) || (matches!(code, 1 | XARGS_SAW_A_FAILURE) && programs::query(words).is_some())
}

impl fmt::Display for FailedStage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let named = self.program.as_ref().map(|program| format!(" ({})", text::one_line(program, 30)));
        write!(formatter, "stage {}{} exited {}", self.number, named.unwrap_or_default(), self.code)
    }
}

pub fn word_stages(stages: &[FailedStage]) -> String {
    Vec::from_iter(stages.iter().map(FailedStage::to_string)).join(" and ")
}
