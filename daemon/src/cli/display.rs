//! The person's own terminal, while `shellkeep attach` shows a run on it.

use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::model::RunId;
use crate::sys::{OwnTerminal, TerminalSize};

/// The alternate screen, and no wrapping, since a mask can make a row too long.
const ENTER: &str = "\x1b[?1049h\x1b[?7l";
/// Undoes that, and every mode that a frame may set.
const LEAVE: &str = "\x1b[m\x1b[?1l\x1b[?2004l\x1b[?25h\x1b[?7h\x1b[?1049l";

/// Dropping it gives the terminal back as it was, also on an error or a panic.
pub(super) struct Display {
    terminal: OwnTerminal,
    status: Status,
}

/// What draws the last row. It is `None` once the terminal has been given back, and then nothing more is shown.
type Status = Arc<Mutex<Option<String>>>;

/// Shows what is written to it when it is flushed, so that nothing comes into the middle of a frame.
pub(super) struct Frames {
    status: Status,
    frame: Vec<u8>,
}

impl Display {
    pub fn take(id: RunId) -> io::Result<Self> {
        let status = format!("\x1b7\x1b[999H\x1b[7m Ctrl-] detaches from {id} \x1b[m\x1b[K\x1b8");
        let display = Self { terminal: OwnTerminal::make_raw()?, status: Arc::new(Mutex::new(Some(status))) };
        show(ENTER.as_bytes()).map(|()| display)
    }

    pub fn frames(&self) -> Frames {
        Frames { status: Arc::clone(&self.status), frame: Vec::new() }
    }

    pub fn clear(&self) -> io::Result<()> {
        Frames { frame: b"\x1b[2J".to_vec(), ..self.frames() }.flush()
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.status.lock().take();
        let _ = show(LEAVE.as_bytes());
        // Last, since a console carries out escape sequences only while it is raw.
        self.terminal.restore();
    }
}

impl Write for Frames {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.frame.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let frame = std::mem::take(&mut self.frame);
        self.status.lock().as_ref().map_or(Ok(()), |status| show(&[&frame, status.as_bytes()].concat()))
    }
}

/// What the terminal has above its last row. If it does not say, the run's screen is taken to fit.
pub(super) fn room() -> TerminalSize {
    OwnTerminal::size().map_or(TerminalSize::USUAL, |size| TerminalSize { rows: size.rows - 1, ..size })
}

fn show(bytes: &[u8]) -> io::Result<()> {
    io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
}
