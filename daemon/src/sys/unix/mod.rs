//! Linux and macOS.

mod account;
pub mod activation;
mod files;
mod process;
mod report;
pub mod sandbox;
mod socket;
mod table;
mod tree;

pub use account::login_variables;
pub use files::*;
pub use process::*;
pub use report::ReportChannel;
pub use socket::*;
pub use table::{ancestors, is_running};
pub use tree::Tree;
