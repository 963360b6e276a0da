//! Linux and macOS.

mod account;
pub mod activation;
mod files;
mod own_terminal;
mod process;
mod report;
mod resources;
pub mod sandbox;
mod socket;
mod stdout;
mod strays;
mod table;
mod tcp;
mod tree;

pub use account::login_variables;
pub use files::*;
pub use own_terminal::OwnTerminal;
pub use process::*;
pub use report::ReportChannel;
pub use socket::*;
pub use stdout::stdout_path;
pub use strays::Strays;
pub use table::{ancestors, is_running, now};
pub use tcp::may_connect_from_below;
pub use tree::Tree;
