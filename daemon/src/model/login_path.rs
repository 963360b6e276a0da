//! The PATH that a user's own shell ends up with.

use chrono::{DateTime, Utc};

#[derive(Clone, Debug, PartialEq)]
pub struct LoginPath {
    /// Which shell and home it is for.
    pub key: String,
    /// Changes when a start-up file does.
    pub fingerprint: String,
    pub path: String,
    /// How it was found, in words.
    pub source: String,
    pub detected_at: DateTime<Utc>,
}
