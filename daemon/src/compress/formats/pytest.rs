//! pytest.

use std::sync::LazyLock;

use regex::Regex;

use crate::compress::annotate::Row;
use crate::compress::filters::Mark;
use crate::text::pattern;

/// pytest's progress: a test's name, or a letter for each outcome.
static PROGRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\S+\.py::|^(?:\S+\.(?:py|rst|txt) )?(?<outcomes>[.sxXFE]+) *(?:\[ *[0-9]+%\])?$"));

/// Joins the lines that start with `E`, in which pytest explains one failure.
pub fn join_explanations(rows: &mut [Row]) {
    let explains = |row: &Row| row.content == "E" || row.content.starts_with("E  ");
    for run in rows.chunk_by_mut(|above, below| explains(above) && explains(below)) {
        run[1..].iter_mut().for_each(|row| row.continues = true);
    }
}

/// Restores the progress lines that show where a run with no summary died or hangs, and what had failed by then.
pub fn restore_unfinished_progress(rows: &mut [Row]) {
    let after_summary = rows.iter_mut().rev().take_while(|row| !row.is_tally).filter(|row| row.is_restorable());
    let (mut is_last, mut file_is_named) = (true, false);
    for row in after_summary.filter(|row| row.content.starts_with(['.', 'F', 'E']) || row.content.contains(".py")) {
        let Some(progress) = PROGRESS.captures(row.content) else { continue };
        let has_failure = progress.name("outcomes").is_some_and(|outcomes| outcomes.as_str().contains(['F', 'E']));
        // A file's progress wraps onto lines that do not name it.
        let names_file = row.content.contains(".py");
        if is_last || has_failure || (names_file && !file_is_named) {
            row.mark = Some(Mark::Keep);
        }
        (is_last, file_is_named) = (false, file_is_named || names_file);
    }
}
