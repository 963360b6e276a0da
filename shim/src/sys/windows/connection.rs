//! Names a folder's pipes, and connects to them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::OwnedHandle;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_PIPE_BUSY};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_OVERLAPPED, SECURITY_IDENTIFICATION};
use windows_sys::Win32::System::Pipes::WaitNamedPipeW;

use super::raw::{has_code, wide};
use super::{Pipe, account};

/// A listener has a free instance again at once. A name that stays busy is kept only by a dead listener's clients.
const BUSY_FOR: Duration = Duration::from_secs(2);
const BUSY_PAUSE_MS: u32 = 50;
const DENIED: &str = "access is denied: the daemon belongs to another account or was started as administrator; run \
    `shellkeep stop` there";

/// Where the listener called `name` that belongs to `folder` is.
pub fn endpoint(folder: &Path, name: &str) -> PathBuf {
    // Every spelling of a folder must give one name. Until the folder exists, nothing listens for it.
    let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    let digest = fnv1a(folder.to_string_lossy().to_lowercase().as_bytes());
    format!(r"\\.\pipe\shellkeep-{digest:016x}-{name}").into()
}

/// The standard hasher may change between releases, and every version must find the same pipe.
fn fnv1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Opens a pipe for overlapped use, if it belongs to this user. Its server cannot act in our name.
pub fn open_pipe(name: &Path) -> io::Result<OwnedHandle> {
    let mut options = File::options();
    options.read(true).write(true).custom_flags(FILE_FLAG_OVERLAPPED).security_qos_flags(SECURITY_IDENTIFICATION);
    let (wide_name, deadline) = (wide(name)?, Instant::now() + BUSY_FOR);
    loop {
        match options.open(name) {
            Ok(pipe) => return account::check_own_pipe(&pipe).map(|()| pipe.into()),
            Err(error) if has_code(&error, ERROR_ACCESS_DENIED) => return Err(io::Error::new(error.kind(), DENIED)),
            Err(error) if !has_code(&error, ERROR_PIPE_BUSY) => return Err(error),
            Err(_) if Instant::now() > deadline => return Err(io::ErrorKind::ConnectionRefused.into()),
            // SAFETY: the name is terminated.
            Err(_) => unsafe { WaitNamedPipeW(wide_name.as_ptr(), BUSY_PAUSE_MS) },
        };
    }
}

pub struct Connection(Pipe);

/// The connection gives up after `patience`, until [`Connection::wait_without_limit`].
pub fn connect(name: &Path, patience: Duration) -> io::Result<Connection> {
    let pipe = Pipe::new(open_pipe(name)?);
    pipe.set_time_limit(Some(patience));
    Ok(Connection(pipe))
}

impl Connection {
    pub fn reader(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(self.0.clone()))
    }

    pub fn writer(&self) -> io::Result<Box<dyn Write + Send>> {
        Ok(Box::new(self.0.clone()))
    }

    pub fn wait_without_limit(&self) -> io::Result<()> {
        self.0.set_time_limit(None);
        Ok(())
    }
}
