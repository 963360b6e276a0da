//! The daemon's and the keepers' sockets. Both serve only their own user.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net;
use std::path::{Path, PathBuf};

use shellkeep_link::sys::with_short_path;
use tokio::net::{UnixListener, UnixStream};

use super::{activation, file_identity};
use crate::sys::{AsyncReader, AsyncWriter, Connection, Reader, Writer};

pub struct Listener {
    socket: UnixListener,
    /// The socket file and its identity, unless the service manager owns it.
    own_file: Option<(PathBuf, (u64, u64))>,
}

impl Listener {
    /// Takes the service manager's socket, or else binds. The caller must hold the daemon's lock.
    pub fn open(path: &Path) -> io::Result<Self> {
        match activation::inherited_socket()? {
            Some(socket) => Self::new(socket, None),
            None => Self::bind(path),
        }
    }

    fn bind(path: &Path) -> io::Result<Self> {
        match fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let socket = with_short_path(path, |path| net::UnixListener::bind(path))?;
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        Self::new(socket, Some((path.to_owned(), file_identity(&fs::metadata(path)?))))
    }

    fn new(socket: net::UnixListener, own_file: Option<(PathBuf, (u64, u64))>) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { socket: UnixListener::from_std(socket)?, own_file })
    }

    /// Binds again if the socket file was deleted.
    pub fn mend(&mut self, path: &Path) -> io::Result<()> {
        if !path.exists() {
            *self = Self::bind(path)?;
        }
        Ok(())
    }

    pub async fn accept(&mut self) -> io::Result<Connection> {
        let (stream, _) = self.socket.accept().await?;
        let peer = stream.peer_cred()?;
        if peer.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, format!("refused user {}", peer.uid())));
        }
        let (reader, writer) = stream.into_split();
        let peer_pid = peer.pid().and_then(|pid| pid.try_into().ok());
        Ok(Connection { reader: Box::new(reader), writer: Box::new(writer), peer_pid })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some((path, identity)) = &self.own_file
            && fs::metadata(path).is_ok_and(|file| file_identity(&file) == *identity)
        {
            let _ = fs::remove_file(path);
        }
    }
}

/// Where a keeper waits for a later daemon. Its folder keeps other users out.
pub struct KeeperListener(net::UnixListener);

impl KeeperListener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        with_short_path(path, |path| net::UnixListener::bind(path)).map(Self)
    }

    pub fn accept(&self) -> io::Result<(Reader, Writer)> {
        let (stream, _) = self.0.accept()?;
        Ok((Box::new(stream.try_clone()?), Box::new(stream)))
    }
}

pub async fn connect_to_keeper(path: &Path) -> io::Result<(AsyncReader, AsyncWriter)> {
    let path = path.to_owned();
    let connecting = tokio::task::spawn_blocking(move || with_short_path(&path, |path| net::UnixStream::connect(path)));
    let stream = connecting.await??;
    stream.set_nonblocking(true)?;
    let (reader, writer) = UnixStream::from_std(stream)?.into_split();
    Ok((Box::new(reader), Box::new(writer)))
}
