//! A report in wcli0's words, for its tools and its resources.

use crate::compat::execute::ONE_TOOL;
use crate::model::{Record, Status};
use crate::output::Gap;
use crate::report::{Directions, Failure, Report};
use crate::text;

/// Its banner says what is left out.
pub const DIRECTIONS: Directions = Directions {
    to_wait: "get_command_output waits for it",
    to_read_on: "get_command_output reads on",
    omitted: "",
    status_label: "",
    ..ONE_TOOL
};

/// `None` while the command runs.
pub fn exit_code(record: &Record) -> Option<i32> {
    (record.status != Status::Running).then_some(record.exit_code.unwrap_or(-1))
}

/// `None` unless the command has failed.
pub fn status_line(report: &Report) -> Option<String> {
    Some(match report.failure()? {
        Failure::TimedOut(limit) => {
            format!("Command execution timed out after {} seconds in {}", limit.as_secs_f64(), report.record.shell)
        }
        failure if failure.is_own_exit() => format!("Command failed with exit code {}", exit_code(&report.record)?),
        failure => failure.message(),
    })
}

pub fn no_matches(pattern: &str, unsearched: Option<Gap>) -> String {
    let gap = unsearched.map(|gap| format!("\n{gap}")).unwrap_or_default();
    format!("No matches found for pattern: {}{gap}", text::one_line(pattern, 200))
}
