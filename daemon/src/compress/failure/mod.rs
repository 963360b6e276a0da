//! Knows the words that mean failure.

mod severity;

pub use severity::{Severity, is_pass, outweighs_progress, read};
