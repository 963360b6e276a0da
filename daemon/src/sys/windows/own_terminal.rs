//! The console at which a person has started this process.

use std::io;
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Console::{
    CONSOLE_SCREEN_BUFFER_INFO, ENABLE_PROCESSED_OUTPUT, ENABLE_VIRTUAL_TERMINAL_INPUT,
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, FlushConsoleInputBuffer, GetConsoleMode, GetConsoleScreenBufferInfo,
    SetConsoleMode,
};

use crate::sys::TerminalSize;

/// The modes of the console's input and output from before it was made raw.
pub struct OwnTerminal([u32; 2]);

impl OwnTerminal {
    /// From now on every key arrives as a Unix terminal would send it, and escape sequences are carried out.
    pub fn make_raw() -> io::Result<Self> {
        let mut before = Self([0; 2]);
        for (handle, mode) in handles().into_iter().zip(&mut before.0) {
            // SAFETY: the call fills `mode`.
            if unsafe { GetConsoleMode(handle, mode) } == 0 {
                return Err(io::Error::last_os_error());
            }
        }
        let output = before.0[1] | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
        set_modes([ENABLE_VIRTUAL_TERMINAL_INPUT, output]).inspect_err(|_| before.restore())?;
        Ok(before)
    }

    /// Also drops the keys that nobody has read, lest the rest of a password go to the shell.
    pub fn restore(&self) {
        let _ = set_modes(self.0);
        // SAFETY: it takes only a handle.
        unsafe { FlushConsoleInputBuffer(handles()[0]) };
    }

    pub fn size() -> Option<TerminalSize> {
        let mut info = CONSOLE_SCREEN_BUFFER_INFO::default();
        // SAFETY: the call fills `info`.
        let is_known = unsafe { GetConsoleScreenBufferInfo(handles()[1], &mut info) } != 0;
        let (window, count) = (info.srWindow, |first: i16, last: i16| last.abs_diff(first) + 1);
        is_known
            .then(|| TerminalSize { columns: count(window.Left, window.Right), rows: count(window.Top, window.Bottom) })
    }
}

fn handles() -> [HANDLE; 2] {
    [io::stdin().as_raw_handle(), io::stdout().as_raw_handle()]
}

fn set_modes(modes: [u32; 2]) -> io::Result<()> {
    // SAFETY: it takes only a handle and a number.
    let is_set = handles().into_iter().zip(modes).all(|(handle, mode)| unsafe { SetConsoleMode(handle, mode) } != 0);
    if is_set { Ok(()) } else { Err(io::Error::last_os_error()) }
}
