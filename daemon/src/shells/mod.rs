//! The shells that commands run in: how each is found, started and asked how things ended, and how it spells paths.

mod invocation;
mod kind;
pub mod paths;
mod report;
mod windows;

pub use invocation::{Invocation, Reporting};
pub use kind::{Kind, Shell};
pub use report::{FinalState, Report};
pub use windows::{NO_PROGRAMS_FROM_FOLDER, join_plain_words};
