//! The file that this process's output goes to.

use std::io;
use std::path::PathBuf;

/// The file's name, as the system knows it. It may since have been given to another file.
pub fn stdout_path() -> io::Result<PathBuf> {
    #[cfg(target_os = "macos")]
    return Ok(super::os_text(rustix::fs::getpath(io::stdout())?.into_bytes()).into());
    #[cfg(not(target_os = "macos"))]
    std::fs::read_link("/proc/self/fd/1")
}
