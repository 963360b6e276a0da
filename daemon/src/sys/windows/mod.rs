//! Windows 10 (1809) and later.

mod console;
mod files;
mod job;
mod own_terminal;
mod pipes;
mod process;
mod registry;
mod report;
mod security;
mod spawn;
mod table;
#[cfg(test)]
mod tests;
mod tree;

pub use files::*;
pub use own_terminal::OwnTerminal;
pub use pipes::*;
pub use process::*;
pub use registry::system_variables;
pub use report::ReportChannel;
pub use table::{ancestors, is_running};
pub use tree::Tree;

pub mod activation {
    /// No service manager waits for the daemon here.
    pub fn notify_ready() {}
}

pub mod sandbox {
    /// Says why this machine cannot enforce the confinement.
    pub fn check(_: &crate::sys::Confinement) -> Result<(), String> {
        Err("--sandbox and --no-network need Linux's Landlock, which Windows does not have".to_owned())
    }
}

/// What logging in would set beyond the daemon's own variables, which on Windows are the user's.
pub fn login_variables() -> Vec<(std::ffi::OsString, std::ffi::OsString)> {
    Vec::new()
}

/// Loopback connections are not traced here.
pub fn may_connect_from_below(_keepers: &[u32], _client: std::net::SocketAddr, _server: std::net::SocketAddr) -> bool {
    false
}

/// A keeper's job ends with it, so there is never a stray to find, nor a need to date one.
pub struct Strays {
    pub keeper: u32,
    pub sessions: Vec<(u32, crate::sys::Moment)>,
}

impl Strays {
    pub fn find(&mut self) -> Vec<u32> {
        Vec::new()
    }

    pub fn kill(&mut self) {}
}

pub fn now() -> Option<crate::sys::Moment> {
    None
}
