//! Windows' conventions for text, failure and ownership, in Rust's terms.

use std::ffi::{OsStr, OsString, c_void};
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE, LocalFree, WIN32_ERROR};
use windows_sys::core::BOOL;

/// UTF-16 with a closing NUL. Text that holds a NUL is refused, because Windows would cut it short there.
pub fn wide(text: impl AsRef<OsStr>) -> io::Result<Vec<u16>> {
    let mut units: Vec<u16> = text.as_ref().encode_wide().collect();
    if units.contains(&0) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "text for Windows cannot hold a NUL character"));
    }
    units.push(0);
    Ok(units)
}

/// # Safety
/// `start` must point to UTF-16 that ends with a NUL.
pub unsafe fn from_wide(start: *const u16) -> OsString {
    // SAFETY: nothing past the NUL is read.
    let units = (0..).map(|index| unsafe { *start.add(index) }).take_while(|&unit| unit != 0);
    OsString::from_wide(&units.collect::<Vec<u16>>())
}

/// For calls that return zero on failure.
pub fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// For calls that return their error.
pub fn check_code(code: WIN32_ERROR) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code.cast_signed())) }
}

pub fn has_code(error: &io::Error, code: WIN32_ERROR) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}

/// # Safety
/// `handle` must be fresh from the call that opened it, or failed to.
pub unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and nothing else closes it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Memory that a call allocates and leaves to its caller to free.
#[derive(Default)]
pub struct Allocation(*mut c_void);

impl Allocation {
    /// Where the call puts the address.
    pub fn slot<T>(&mut self) -> *mut *mut T {
        (&raw mut self.0).cast()
    }

    pub fn address<T>(&self) -> *mut T {
        self.0.cast()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the address is null, or came from LocalAlloc inside the call that filled the slot.
        unsafe { LocalFree(self.0) };
    }
}
