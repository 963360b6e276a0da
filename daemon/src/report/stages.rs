//! Notices a failure that a pipeline's last stage has hidden, as in `cargo test | tail`.

use std::path::Path;

use crate::model::{Record, Status};
use crate::syntax;

/// 128 plus SIGPIPE: a later stage had read enough.
const BROKEN_PIPE: i32 = 141;
const XARGS_SAW_A_FAILURE: i32 = 123;
/// For these, also behind `git` or `xargs`, exit 1 is an answer: no match, or a difference.
const ANSWER_WITH_ONE: &[&str] = &["grep", "egrep", "fgrep", "zgrep", "rg", "ag", "diff", "cmp", "pgrep"];
/// No more than this many are named.
const MOST_STAGES: usize = 3;

pub(super) struct FailedStage {
    /// From 1.
    pub number: usize,
    /// `None` if it cannot be told.
    pub program: Option<String>,
    pub code: i32,
}

/// The stages that failed in a pipeline that exited 0, if any did.
pub(super) fn hidden_failures(record: &Record) -> Option<Vec<FailedStage>> {
    let (_, earlier) = record.stages.split_last().filter(|_| record.status == Status::Completed)?;
    let outline =
        earlier.iter().any(|&code| code != 0).then(|| syntax::outline(&record.command).unwrap_or_default())?;
    // With two pipelines of this length there is no telling which ran last.
    let candidates: Vec<_> = outline.pipelines.iter().filter(|stages| stages.len() == record.stages.len()).collect();
    let failed = earlier.iter().enumerate().filter_map(|(index, &code)| {
        let names = |stages: &&'_ Vec<syntax::Stage>| -> Vec<String> {
            let words = stages[index].words.iter().filter(|word| !word.starts_with('-')).take(2);
            words.filter_map(|word| Some(Path::new(word).file_name()?.to_str()?.to_owned())).collect()
        };
        let names: Vec<_> = candidates.iter().map(names).collect();
        // Better a note too many than a hidden failure, so every candidate must be such a program.
        let answers = |names: &Vec<String>| names.iter().any(|name| ANSWER_WITH_ONE.contains(&name.as_str()));
        let is_answer = matches!(code, 1 | XARGS_SAW_A_FAILURE) && !names.is_empty() && names.iter().all(answers);
        let program = names.first().and_then(|names| names.first()).filter(|_| names.len() == 1);
        let stage = FailedStage { number: index + 1, program: program.cloned(), code };
        (code != 0 && code != BROKEN_PIPE && !is_answer).then_some(stage)
    });
    Some(failed.take(MOST_STAGES).collect::<Vec<_>>()).filter(|failed| !failed.is_empty())
}
