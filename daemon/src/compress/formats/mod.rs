//! The code that knows one tool's output, where a filter's patterns are not enough. Each file recognises its format by
//! the lines themselves, so it also works behind `make` or in a CI job.
//!
//! `amend` lets them change the rows before those are scored.

mod amend;
pub mod ci_job;
mod go_test;
pub mod json;
mod node;
mod passes;
mod pytest;
mod shellcheck;

pub use amend::amend;
