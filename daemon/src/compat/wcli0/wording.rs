//! wcli0's words for a report, a result and a bad argument, which its tools and resources share.

use serde_json::Value;

use crate::compat::execute::ONE_TOOL;
use crate::model::{Record, Status};
use crate::output::Gap;
use crate::report::{Directions, Failure, Reply, Report};
use crate::text;
use crate::tools::METADATA;

/// There is no note on omitted lines, since the banner tells of them.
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

/// Adds the `metadata` of a result. Fields without a value are left out, as JavaScript leaves out `undefined`.
pub fn with_metadata(mut reply: Reply, metadata: Value) -> Reply {
    reply.meta.insert(METADATA.to_owned(), without_nulls(metadata));
    reply
}

pub fn without_nulls(mut value: Value) -> Value {
    value.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    value
}

/// Checks an argument that counts something, from 1.
pub fn count(name: &str, given: Option<f64>, most: u64) -> Result<Option<u64>, String> {
    match given {
        Some(number) if number.fract() != 0.0 || !(1.0..=most as f64).contains(&number) => {
            Err(format!("{name} must be a whole number from 1 to {most}, not {number}."))
        }
        given => Ok(given.map(|number| number as u64)),
    }
}
