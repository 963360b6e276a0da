//! The keeper: a small process that owns one run, so that the run outlives the daemon and still times out.
//!
//! It is started ahead of need, makes its folder, and waits on stdin for a [`Spec`]. From then on it takes [`Order`]s
//! and sends [`Event`]s, over its stdio or, for a later daemon, over a socket in its folder.

mod exit;
mod folder;
mod inbox;
mod keyboard;
mod link;
mod protocol;
mod sink;
mod start;
mod supervise;
mod typing;

pub use exit::{Cause, Exit};
pub use folder::{Header, RunFolder};
pub use protocol::{Conclusion, Event, Order, Spec, Unsaved};
pub use start::main;
