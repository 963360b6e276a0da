//! Unix sockets and the umask.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::Mode;

pub const CONFIG_FOLDER: &str = ".config/shellkeep";
pub const STATE_FOLDER: &str = ".local/state/shellkeep";

/// macOS holds 103 bytes in a socket address, Linux 107.
const MAX_SOCKET_PATH: usize = 103;

/// Where the listener called `name` that belongs to `folder` is.
pub fn endpoint(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.sock"))
}

pub struct Connection(UnixStream);

/// Reads on the connection give up after `patience`, until [`Connection::wait_without_limit`].
pub fn connect(socket: &Path, patience: Duration) -> io::Result<Connection> {
    let stream = with_short_path(socket, |path| UnixStream::connect(path))?;
    stream.set_read_timeout(Some(patience))?;
    Ok(Connection(stream))
}

impl Connection {
    pub fn reader(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(self.0.try_clone()?))
    }

    pub fn writer(&self) -> io::Result<Box<dyn Write + Send>> {
        Ok(Box::new(self.0.try_clone()?))
    }

    pub fn wait_without_limit(&self) -> io::Result<()> {
        self.0.set_read_timeout(None)
    }
}

/// Calls `action` with a name for `socket` that fits a socket address, however deep its folder is.
pub fn with_short_path<T>(socket: &Path, action: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match (socket.parent(), socket.file_name()) {
        (Some(folder), Some(name)) if socket.as_os_str().len() > MAX_SOCKET_PATH => {
            use std::os::fd::AsRawFd;
            let folder = File::open(folder)?;
            action(&Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name))
        }
        _ => action(socket),
    }
}

/// Linux resets a Unix socket exactly when its peer closed it with bytes unread.
pub fn proves_last_write_unread(error: &io::Error) -> bool {
    cfg!(target_os = "linux") && error.kind() == io::ErrorKind::ConnectionReset
}

pub fn umask() -> u32 {
    // The only way to read it is to set it.
    let mask = rustix::process::umask(Mode::RWXG | Mode::RWXO);
    rustix::process::umask(mask);
    #[allow(clippy::useless_conversion, reason = "16 bits on macOS")]
    mask.bits().into()
}
