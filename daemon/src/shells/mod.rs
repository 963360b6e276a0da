//! The shells that commands run in: how each is found, started and asked how things ended, and how it spells paths.

mod editor;
mod invocation;
mod kind;
pub mod paths;
mod process_search;
mod report;
mod reporting;
mod windows;

pub use editor::is_editor_stand_in;
pub use invocation::Invocation;
pub use kind::{Kind, Shell};
pub use report::{FinalState, Report};
pub use reporting::Reporting;
pub use windows::{NO_PROGRAMS_FROM_FOLDER, join_plain_words};
