//! Knows the words that mean failure.
//!
//! The `vocabulary` is the one table of them, and the `finder` the one search for them. It passes over those that their
//! `context` makes harmless. `severity` judges a line only by what the finder finds in it. So a scan of a flood that
//! runs the finder over whole blocks misses no line that `severity` would call alarming. `telling` picks the
//! one line that says most of how a run ended.

mod context;
mod finder;
mod severity;
mod telling;
mod vocabulary;

pub use finder::find;
pub use severity::{is_pass, is_tally, outweighs_progress, severity};
pub use telling::{is_error, telling_line};
pub use vocabulary::{Severity, TERMS};
