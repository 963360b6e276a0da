//! The code that knows one tool's output, where a filter's patterns are not enough. Each file recognises its format by
//! the lines themselves, so it also works behind `make` or in a CI job.

pub mod ci_job;
mod go_test;
pub mod json;
mod node;
mod passes;
mod pytest;
mod shellcheck;

use crate::compress::annotate::Row;
use crate::compress::filters::Role;

/// Joins the rows that belong together and, in a log, drops and restores rows. An answer loses nothing here.
pub fn amend(rows: &mut [Row], role: Role) {
    pytest::join_explanations(rows);
    shellcheck::join_suggestions(rows);
    if role == Role::Log {
        passes::drop_tests(rows);
        go_test::drop_passing_output(rows);
        passes::drop_headings(rows);
        pytest::restore_unfinished_progress(rows);
        node::restore_first_frames(rows);
    }
}
