//! The Claude Code hook.

mod trailer;

pub use trailer::with_trailer;
