//! Notices a failure that a pipeline's last stage has hidden, as in `cargo test | tail`.

use std::path::Path;

use crate::{syntax, text};

/// 128 plus SIGPIPE: a later stage had read enough.
const BROKEN_PIPE: i32 = 141;
/// For these, exit 1 is an answer: no match, or a difference.
const ANSWER_WITH_ONE: &[&str] = &["grep", "egrep", "fgrep", "zgrep", "rg", "ag", "diff", "cmp", "pgrep"];

/// `codes` are those of the last pipeline that ran.
pub(super) fn hidden_failure(command: &str, codes: &[i32]) -> Option<String> {
    let (_, earlier) = codes.split_last().filter(|(_, earlier)| earlier.iter().any(|&code| code != 0))?;
    let outline = syntax::outline(command).unwrap_or_default();
    let mut candidates = outline.pipelines.iter().filter(|stages| stages.len() == codes.len());
    // With two pipelines of this length there is no telling which ran last.
    let stages = candidates.next().filter(|_| candidates.next().is_none());
    let failed = earlier.iter().enumerate().filter_map(|(index, &code)| {
        let program = stages.and_then(|stages| Path::new(stages[index].words.first()?).file_name()?.to_str());
        let is_answer = code == 1 && program.is_some_and(|program| ANSWER_WITH_ONE.contains(&program));
        let named = program.map(|program| format!(" ({})", text::one_line(program, 30))).unwrap_or_default();
        (code != 0 && code != BROKEN_PIPE && !is_answer).then(|| format!("stage {}{named} exited {code}", index + 1))
    });
    let failed: Vec<_> = failed.take(4).collect();
    (!failed.is_empty()).then(|| format!("the pipeline exited 0, but {}", failed.join(" and ")))
}
