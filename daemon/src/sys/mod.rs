//! Calls to the operating system. Each platform's folder offers the same names.
#![allow(unsafe_code)]

mod launch;
mod pool;
pub use launch::*;
pub use pool::{Searches, blocking};

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

/// Whether the disk, or the user's share of it, has no room.
pub fn is_disk_full(error: &std::io::Error) -> bool {
    matches!(error.kind(), std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded)
}
