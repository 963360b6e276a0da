//! Calls to the operating system. Each platform's folder offers the same names.
#![allow(unsafe_code)]

mod launch;
pub use launch::*;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;
