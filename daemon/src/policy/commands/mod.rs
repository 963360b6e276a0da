//! What programs do with their arguments: the commands that they run in turn, and the files that they write.
//!
//! `dispatch` takes one command, applies the lists and picks the file that knows its program.

mod dispatch;
mod find;
mod git;
mod launchers;
mod scripts;
mod shells;
mod wrappers;

pub use dispatch::Caller;
pub use scripts::Interpreter;
