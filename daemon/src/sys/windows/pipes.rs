//! The daemon's and the keepers' named pipes. Both serve only their own user, and only on this machine.

use std::io;
use std::os::windows::io::{AsRawHandle, IntoRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use shellkeep_link::sys::raw::{check, own, wide};
use shellkeep_link::sys::{Pipe, account, open_pipe};
use tokio::net::windows::named_pipe::{NamedPipeClient, NamedPipeServer};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::Pipes::{
    CreateNamedPipeW, GetNamedPipeClientProcessId, PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
};

use super::security::Descriptor;
use crate::sys::{AsyncReader, AsyncWriter, Connection, Reader, Writer};

const BUFFER: u32 = 64 << 10;

/// An instance serves one client. Whoever makes a name's first instance sets its owner and access list, so the owner
/// is checked. Insisting on being first would fail for as long as a client of an earlier daemon kept its handle.
fn instance(name: &Path) -> io::Result<OwnedHandle> {
    let pipe = instance_with(name, &Descriptor::for_pipe()?)?;
    account::check_own_pipe(&pipe)?;
    Ok(pipe)
}

pub(super) fn instance_with(name: &Path, descriptor: &Descriptor) -> io::Result<OwnedHandle> {
    let name = wide(name)?;
    // SAFETY: the name and the descriptor outlive the call, and the new handle is ours.
    unsafe {
        own(CreateNamedPipeW(
            name.as_ptr(),
            PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED,
            PIPE_REJECT_REMOTE_CLIENTS,
            PIPE_UNLIMITED_INSTANCES,
            BUFFER,
            BUFFER,
            0,
            &descriptor.attributes(),
        ))
    }
}

fn async_instance(name: &Path) -> io::Result<NamedPipeServer> {
    // SAFETY: the handle is an overlapped pipe, and is given away.
    unsafe { NamedPipeServer::from_raw_handle(instance(name)?.into_raw_handle()) }
}

pub struct Listener {
    name: PathBuf,
    waiting: NamedPipeServer,
}

impl Listener {
    /// The caller must hold the daemon's lock.
    pub fn open(name: &Path) -> io::Result<Self> {
        Ok(Self { name: name.to_owned(), waiting: async_instance(name)? })
    }

    /// Nobody can delete a pipe, so there is never anything to mend.
    pub fn mend(&mut self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    pub async fn accept(&mut self) -> io::Result<Connection> {
        let connected = self.waiting.connect().await;
        let pipe = std::mem::replace(&mut self.waiting, async_instance(&self.name)?);
        connected?;
        let mut peer = 0;
        // SAFETY: the handle is open, and the call fills `peer`.
        let known = check(unsafe { GetNamedPipeClientProcessId(pipe.as_raw_handle(), &mut peer) }).is_ok();
        let (reader, writer) = tokio::io::split(pipe);
        Ok(Connection { reader: Box::new(reader), writer: Box::new(writer), peer_pid: known.then_some(peer) })
    }
}

/// Where a keeper waits for a later daemon.
pub struct KeeperListener {
    name: PathBuf,
    waiting: Mutex<Pipe>,
}

impl KeeperListener {
    pub fn bind(name: &Path) -> io::Result<Self> {
        Ok(Self { name: name.to_owned(), waiting: Mutex::new(Pipe::new(instance(name)?)) })
    }

    pub fn accept(&self) -> io::Result<(Reader, Writer)> {
        let mut waiting = self.waiting.lock();
        let connected = waiting.wait_for_client();
        let pipe = std::mem::replace(&mut *waiting, Pipe::new(instance(&self.name)?));
        connected?;
        Ok((Box::new(pipe.clone()), Box::new(pipe)))
    }
}

pub async fn connect_to_keeper(name: &Path) -> io::Result<(AsyncReader, AsyncWriter)> {
    let name = name.to_owned();
    let pipe = tokio::task::spawn_blocking(move || open_pipe(&name)).await??;
    // SAFETY: the handle is an overlapped pipe, and is given away.
    let (reader, writer) = tokio::io::split(unsafe { NamedPipeClient::from_raw_handle(pipe.into_raw_handle()) }?);
    Ok((Box::new(reader), Box::new(writer)))
}
