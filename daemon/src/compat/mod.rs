//! `--compat`: stand-ins for three other tools, with their names, units, defaults and layouts. See docs/migrating.md.
//!
//! Each is a [`Toolset`](crate::tools::Toolset) beside the native one, and no native call comes through here.

mod bun_terminal;
mod choice;
mod errors;
mod execute;
mod fetch_command;
mod mcp_run;
mod setup;
mod wcli0;

pub use choice::dialect;
pub use setup::{Channel, Setup};
