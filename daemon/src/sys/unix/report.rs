//! The channel on which a shell reports its pipeline's statuses and final state: a pipe, so that no
//! environment reaches the disk.

use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_dupfd_cloexec, fcntl_setfd};

/// The pipe's descriptor in the shell: clear of the small and the round numbers that scripts name, and under macOS's
/// limit of 256.
const LOWEST_DESCRIPTOR: i32 = 173;
const MAX_REPORT: u64 = 4 << 20;

pub struct ReportChannel {
    shell_end: OwnedFd,
    pieces: mpsc::Receiver<Vec<u8>>,
}

impl ReportChannel {
    pub fn open(_folder: &Path) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let shell_end = fcntl_dupfd_cloexec(writer, LOWEST_DESCRIPTOR)?;
        fcntl_setfd(&shell_end, FdFlags::empty())?;
        let (sender, pieces) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let (mut reader, mut buffer) = (reader.take(MAX_REPORT), [0; 16 << 10]);
            while let Ok(length @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        })?;
        Ok(Self { shell_end, pieces })
    }

    /// The file that the shell writes to.
    pub fn path(&self) -> String {
        format!("/dev/fd/{}", self.shell_end.as_raw_fd())
    }

    /// Call once the shell has ended. Its children may hold the pipe open, so `is_whole` decides when to stop.
    pub fn finish(self, is_whole: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        drop(self.shell_end);
        let mut report = Vec::new();
        while !is_whole(&report)
            && let Ok(piece) = self.pieces.recv_timeout(Duration::from_millis(200))
        {
            report.extend(piece);
        }
        report
    }
}
