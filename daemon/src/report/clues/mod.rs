//! Reads from a run's command and the end of its output what its exit code does not say. Each file knows one kind of
//! clue, and returns it as a value.

mod answer;
mod crlf;
mod diagnosis;
mod question;
mod scripts;
mod stages;
mod state;

pub(super) use answer::{Answer, answer};
pub(super) use crlf::script_behind_success;
pub(super) use diagnosis::Diagnosis;
pub(super) use question::{waits_for_keys, went_unanswered};
pub(super) use stages::{failed_stages, hidden_failures, word_stages};
pub use state::{LostState, lost_state};
