//! The shim, which bridges one MCP client's stdio to the daemon, and what both sides must agree on:
//! where things live, the hello, and how a stream is cut into messages.

pub mod sys;

pub mod envelope;
pub mod frame;
pub mod hello;
mod places;

pub mod dial;

mod relay;
mod start;
mod subscriptions;
pub mod wcli0;

pub use places::Places;
pub use start::{HELP, main};

/// Tagged so that `strings` finds the version in a binary.
const TAGGED_VERSION: &str = concat!("shellkeep-version=", env!("CARGO_PKG_VERSION"));

pub fn version() -> &'static str {
    &std::hint::black_box(TAGGED_VERSION)["shellkeep-version=".len()..]
}
