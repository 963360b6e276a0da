//! The log of a CI job, from GitHub Actions or GitLab.

use std::ops::Range;

use crate::compress::annotate::Row;

/// Whether the line is the runner's word that a step failed. What follows the last one is clean-up.
pub fn is_verdict(content: &str) -> bool {
    content.starts_with("##[error]") || content.starts_with("ERROR: Job failed")
}

pub fn is_step_title(content: &str) -> bool {
    content.starts_with("##[group]Run ")
}

/// The rows in which records count: a job's failed steps, or all of any other log. What a step that passed reports is
/// no cause, and is left to the ranking of lines.
pub fn failed_steps(rows: &[Row]) -> Vec<Range<usize>> {
    let (mut steps, mut start) = (Vec::<Range<usize>>::new(), 0);
    for (at, row) in rows.iter().enumerate() {
        if is_step_title(row.content) {
            start = at;
        } else if is_verdict(row.content) {
            // A problem matcher marks each of a step's errors in the same way.
            steps.pop_if(|step| step.start == start);
            steps.push(start..at);
        }
    }
    if steps.is_empty() {
        steps.push(0..rows.len());
    }
    steps
}
