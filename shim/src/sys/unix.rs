//! Unix sockets, the umask and resource limits.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::Mode;
use rustix::process::{Resource, Rlimit};

use crate::hello::Resources;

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
    let connection = Connection(stream);
    connection.limit_reads(Some(patience))?;
    Ok(connection)
}

impl Connection {
    pub fn reader(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(self.0.try_clone()?))
    }

    pub fn writer(&self) -> io::Result<Box<dyn Write + Send>> {
        Ok(Box::new(self.0.try_clone()?))
    }

    pub fn wait_without_limit(&self) -> io::Result<()> {
        self.limit_reads(None)
    }

    fn limit_reads(&self, limit: Option<Duration>) -> io::Result<()> {
        match self.0.set_read_timeout(limit) {
            // macOS refuses options once the peer has hung up, when no read can wait anyway.
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
            result => result,
        }
    }
}

/// Calls `action` with a name for `socket` that fits a socket address, however deep its folder is.
pub fn with_short_path<T>(socket: &Path, action: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match (socket.parent(), socket.file_name()) {
        (Some(folder), Some(name)) if socket.as_os_str().len() > MAX_SOCKET_PATH => {
            let shortened = if cfg!(target_os = "linux") { through_descriptor } else { through_link };
            shortened(folder, |folder: &Path| action(&folder.join(name)))
        }
        _ => action(socket),
    }
}

fn through_descriptor<T>(folder: &Path, action: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let folder = File::open(folder)?;
    action(&Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()))
}

/// Without /proc. Nobody else can replace the link, because /tmp is sticky, or guess its name beforehand.
fn through_link<T>(folder: &Path, action: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let link = PathBuf::from(format!("/tmp/shellkeep-{:016x}", RandomState::new().hash_one(folder)));
    std::os::unix::fs::symlink(std::path::absolute(folder)?, &link)?;
    let result = action(&link);
    let _ = std::fs::remove_file(link);
    result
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

/// Every resource that has a limit here, under its name in the hello.
pub const LIMITED: &[(&str, Resource)] = &[
    ("as", Resource::As),
    ("core", Resource::Core),
    ("cpu", Resource::Cpu),
    ("data", Resource::Data),
    ("fsize", Resource::Fsize),
    ("memlock", Resource::Memlock),
    ("nofile", Resource::Nofile),
    ("nproc", Resource::Nproc),
    ("stack", Resource::Stack),
    #[cfg(target_os = "linux")]
    ("locks", Resource::Locks),
    #[cfg(target_os = "linux")]
    ("msgqueue", Resource::Msgqueue),
    #[cfg(target_os = "linux")]
    ("nice", Resource::Nice),
    #[cfg(target_os = "linux")]
    ("rss", Resource::Rss),
    #[cfg(target_os = "linux")]
    ("rtprio", Resource::Rtprio),
    #[cfg(target_os = "linux")]
    ("rttime", Resource::Rttime),
    #[cfg(target_os = "linux")]
    ("sigpending", Resource::Sigpending),
];

pub fn resources() -> Resources {
    let limit = |&(name, resource): &(&str, Resource)| {
        let Rlimit { current, maximum } = rustix::process::getrlimit(resource);
        (name.to_owned(), current, maximum)
    };
    Resources { limits: LIMITED.iter().map(limit).collect(), priority: rustix::process::getpriority_process(None).ok() }
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    #[test]
    fn a_passing_link_reaches_a_socket_in_a_deep_folder() {
        let folder = std::env::temp_dir().join(format!("{}-{}", "deep".repeat(40), std::process::id()));
        std::fs::create_dir(&folder).unwrap();
        let bind = |short: &Path| Ok((UnixListener::bind(short.join("test.sock"))?, short.to_owned()));
        let (_listener, link) = through_link(&folder, bind).unwrap();
        assert!(!link.is_symlink() && folder.join("test.sock").exists());
        through_link(&folder, |short| UnixStream::connect(short.join("test.sock"))).unwrap();
        std::fs::remove_dir_all(folder).unwrap();
    }
}
