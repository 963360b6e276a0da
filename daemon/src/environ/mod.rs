//! The environment that a command gets: the client's own, filled in from the user's shell, and without pagers.

mod inherit;
mod logins;
mod path;
mod probe;
mod startup;
mod variables;

pub use logins::Logins;
pub use path::programs_on;
pub use variables::{Changes, Variables};
