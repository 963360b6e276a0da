//! The interpreter's core: its state, its limits, its control flow, and the checks at which the rules apply.

mod flow;
mod guards;
mod interpreter;
mod lists;

pub use guards::check_length;
pub use interpreter::{Certainty, Judge, judge};
