//! Blocking reads and writes on a named pipe. They are overlapped underneath: on a synchronous handle a waiting read
//! would hold up every write.

use std::io::{self, Read, Write};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    ERROR_BROKEN_PIPE, ERROR_IO_PENDING, ERROR_NO_DATA, ERROR_OPERATION_ABORTED, ERROR_PIPE_CONNECTED,
    ERROR_PIPE_NOT_CONNECTED, HANDLE, TRUE, WAIT_TIMEOUT,
};
use windows_sys::Win32::Storage::FileSystem::{ReadFile, WriteFile};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::ConnectNamedPipe;
use windows_sys::Win32::System::Threading::{CreateEventW, INFINITE, WaitForSingleObject};
use windows_sys::core::BOOL;

use super::raw::{check, has_code, own};

/// Clones share the handle and its time limit.
#[derive(Clone)]
pub struct Pipe {
    handle: Arc<OwnedHandle>,
    limit_ms: Arc<AtomicU32>,
}

impl Pipe {
    /// The handle must have been opened with `FILE_FLAG_OVERLAPPED`.
    pub fn new(handle: OwnedHandle) -> Self {
        Self { handle: Arc::new(handle), limit_ms: Arc::new(AtomicU32::new(INFINITE)) }
    }

    pub fn set_time_limit(&self, limit: Option<Duration>) {
        let milliseconds = limit.and_then(|limit| limit.as_millis().try_into().ok());
        self.limit_ms.store(milliseconds.unwrap_or(INFINITE), Ordering::Relaxed);
    }

    /// For the serving end.
    pub fn wait_for_client(&self) -> io::Result<()> {
        // SAFETY: `complete` keeps `overlapped` alive until the operation has ended.
        match self.complete(|pipe, overlapped| unsafe { ConnectNamedPipe(pipe, overlapped) }) {
            // The client came first, and may have left already.
            Err(error) if has_code(&error, ERROR_PIPE_CONNECTED) || has_code(&error, ERROR_NO_DATA) => Ok(()),
            result => result.map(drop),
        }
    }

    /// Starts an operation and returns only once it has ended, so the buffers lent to it are free again.
    fn complete(&self, start: impl FnOnce(HANDLE, *mut OVERLAPPED) -> BOOL) -> io::Result<usize> {
        let pipe = self.handle.as_raw_handle();
        // SAFETY: the new event is ours.
        let event = unsafe { own(CreateEventW(null(), TRUE, 0, null()))? };
        let mut overlapped = OVERLAPPED { hEvent: event.as_raw_handle(), ..Default::default() };
        let overlapped = &raw mut overlapped;
        let limit = self.limit_ms.load(Ordering::Relaxed);
        match check(start(pipe, overlapped)) {
            Ok(()) => {}
            // SAFETY: the handles are open, and `overlapped` is the pending operation's.
            Err(error) if has_code(&error, ERROR_IO_PENDING) => unsafe {
                if limit != INFINITE && WaitForSingleObject(event.as_raw_handle(), limit) == WAIT_TIMEOUT {
                    CancelIoEx(pipe, overlapped);
                }
            },
            Err(error) => return Err(error),
        }
        let mut transferred = 0;
        // SAFETY: as above. This waits even for a cancelled operation.
        match check(unsafe { GetOverlappedResult(pipe, overlapped, &mut transferred, TRUE) }) {
            Err(error) if has_code(&error, ERROR_OPERATION_ABORTED) => Err(io::ErrorKind::TimedOut.into()),
            result => result.map(|()| transferred as usize),
        }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (start, length) = (buffer.as_mut_ptr(), buffer.len().try_into().unwrap_or(u32::MAX));
        // SAFETY: `complete` returns only once the system has finished with the buffer.
        match self.complete(|pipe, overlapped| unsafe { ReadFile(pipe, start, length, null_mut(), overlapped) }) {
            Err(error) if has_code(&error, ERROR_BROKEN_PIPE) || has_code(&error, ERROR_PIPE_NOT_CONNECTED) => Ok(0),
            result => result,
        }
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (start, length) = (bytes.as_ptr(), bytes.len().try_into().unwrap_or(u32::MAX));
        // SAFETY: `complete` returns only once the system has finished with the bytes.
        self.complete(|pipe, overlapped| unsafe { WriteFile(pipe, start, length, null_mut(), overlapped) })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
