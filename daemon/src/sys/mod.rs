//! Calls to the operating system. Each platform's folder offers the same names.
#![allow(unsafe_code)]

mod launch;
mod pool;
pub use launch::*;
pub use pool::blocking;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;
