//! The log of a CI job, from GitHub Actions or GitLab.

/// Whether the line is the runner's word that a step failed. What follows the last one is clean-up.
pub fn is_verdict(content: &str) -> bool {
    content.starts_with("##[error]") || content.starts_with("ERROR: Job failed")
}

pub fn is_step_title(content: &str) -> bool {
    content.starts_with("##[group]Run ")
}
