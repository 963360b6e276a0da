//! Named pipes and accounts. The daemon builds on the same calls.
#![allow(unsafe_code)]

pub mod account;
mod connection;
mod pipe;
pub mod raw;

use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetPriorityClass};

pub use connection::{Connection, connect, endpoint, open_pipe};
pub use pipe::Pipe;

use crate::hello::Resources;

pub const CONFIG_FOLDER: &str = r"AppData\Roaming\shellkeep";
pub const STATE_FOLDER: &str = r"AppData\Local\shellkeep";

/// A broken pipe looks the same whether or not its other end had read everything.
pub fn proves_last_write_unread(_: &std::io::Error) -> bool {
    false
}

/// Windows has none, and the daemon there ignores it.
pub fn umask() -> u32 {
    0
}

/// Windows has no limits that a process could pass on.
pub fn resources() -> Resources {
    // SAFETY: the handle stands for this process, and is always valid.
    let class = unsafe { GetPriorityClass(GetCurrentProcess()) };
    Resources { limits: Vec::new(), priority: i32::try_from(class).ok().filter(|class| *class != 0) }
}
