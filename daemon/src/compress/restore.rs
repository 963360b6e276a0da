//! Brings back dropped lines that turn out to be the only evidence of something.

use std::sync::LazyLock;

use regex::Regex;

use super::filter::Mark;
use super::layout;
use super::rows::Row;

/// pytest's progress: a test's name, or a letter for each outcome.
static PROGRESS: LazyLock<Regex> = LazyLock::new(|| {
    layout::pattern(r"^\S+\.py::|^(?:\S+\.(?:py|rst|txt) )?(?<outcomes>[.sxXFE]+) *(?:\[ *[0-9]+%\])?$")
});

fn is_restorable(row: &Row) -> bool {
    row.is_dropped() && !row.is_marked_by_user
}

/// With no tally after it, only the progress says where a run died or hangs, and what had failed by then.
pub fn where_tests_stopped(rows: &mut [Row]) {
    let unsummed = rows.iter_mut().rev().take_while(|row| !row.is_tally).filter(|row| is_restorable(row));
    let (mut is_last, mut file_is_named) = (true, false);
    for row in unsummed.filter(|row| row.content.starts_with(['.', 'F', 'E']) || row.content.contains(".py")) {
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

/// A stack with none of the project's frames keeps its first, if that is in a package: the fault may lie there.
pub fn where_errors_arose(rows: &mut [Row]) {
    let is_frame = |row: &Row| row.content.starts_with("at ");
    for stack in rows.chunk_by_mut(|above, below| is_frame(above) && is_frame(below)) {
        if is_frame(&stack[0]) && stack[0].content.contains("node_modules") && stack.iter().all(is_restorable) {
            stack[0].mark = None;
        }
    }
}
