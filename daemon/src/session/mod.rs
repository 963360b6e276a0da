//! One client's session: its folder, variables and rules, and starting commands under them.
//!
//! A [`Session`] lasts as long as its connection. A [`Scope`] is what it may do at one moment, under the settings as
//! they are then.

mod client;
mod folders;
mod launch;
mod marks;
mod memory;
mod persist;
mod refusal;
mod reruns;
mod roots;
mod scope;
mod state;

pub use client::{Client, Notice};
pub use folders::RootNews;
pub use launch::{Command, NotRun, Started};
pub use memory::Left;
pub use refusal::{Refusal, list_folders};
pub use reruns::LastReply;
pub use scope::{Scope, grant_in};
pub use state::Session;
