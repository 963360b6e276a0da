//! The environment that a command gets: the client's own, with the login shell's PATH and without pagers.

mod login;
mod path;
mod probe;
mod startup;
mod variables;

pub use login::LoginPaths;
pub use path::{merged, programs_on};
pub use variables::{Changes, Variables};
