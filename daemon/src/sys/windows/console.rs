//! ConPTY: a console that is drawn as a terminal's byte stream.

use std::io::{self, PipeWriter, Write};
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::System::Console::{COORD, ClosePseudoConsole, CreatePseudoConsole, HPCON, ResizePseudoConsole};

use crate::sys::{Streams, TerminalSize};

/// Its output ends only when it is dropped.
pub(super) struct PseudoConsole(pub HPCON);

impl PseudoConsole {
    pub fn open() -> io::Result<(Self, Streams)> {
        let ((output, screen), (keys, input)) = (io::pipe()?, io::pipe()?);
        let (size, mut console) = (coordinates(TerminalSize::USUAL), 0);
        // SAFETY: the call copies both handles, and fills `console`.
        let result =
            unsafe { CreatePseudoConsole(size, keys.as_raw_handle(), screen.as_raw_handle(), 0, &mut console) };
        if result < 0 {
            return Err(io::Error::from_raw_os_error(result));
        }
        let keyboard = Keyboard { input, previous: 0 };
        Ok((Self(console), Streams { output: Box::new(output), errors: None, input: Some(Box::new(keyboard)) }))
    }

    pub fn resize(&self, size: TerminalSize) {
        // SAFETY: it is open.
        unsafe { ResizePseudoConsole(self.0, coordinates(size)) };
    }
}

fn coordinates(size: TerminalSize) -> COORD {
    COORD { X: size.columns.cast_signed(), Y: size.rows.cast_signed() }
}

impl Drop for PseudoConsole {
    fn drop(&mut self) {
        // SAFETY: it is open, and closed only here.
        unsafe { ClosePseudoConsole(self.0) };
    }
}

/// Types what was written for a Unix terminal. Here only a carriage return is Enter.
struct Keyboard {
    input: PipeWriter,
    previous: u8,
}

impl Write for Keyboard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut keys = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            match (std::mem::replace(&mut self.previous, byte), byte) {
                (b'\r', b'\n') => {}
                (_, b'\n') => keys.push(b'\r'),
                _ => keys.push(byte),
            }
        }
        self.input.write_all(&keys).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.input.flush()
    }
}
