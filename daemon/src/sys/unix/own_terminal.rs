//! The terminal at which a person has started this process.

use std::io;

use rustix::stdio::{stdin, stdout};
use rustix::termios::{self, OptionalActions, Termios};

use crate::sys::TerminalSize;

/// The terminal's settings from before it was made raw.
pub struct OwnTerminal(Termios);

impl OwnTerminal {
    /// From now on every key arrives as it is pressed, and none is shown or turned into a signal.
    pub fn make_raw() -> io::Result<Self> {
        let before = termios::tcgetattr(stdin())?;
        let mut raw = before.clone();
        raw.make_raw();
        termios::tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        Ok(Self(before))
    }

    /// Also drops the keys that nobody has read, lest the rest of a password go to the shell.
    pub fn restore(&self) {
        let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &self.0);
        let _ = termios::tcflush(stdin(), termios::QueueSelector::IFlush);
    }

    pub fn size() -> Option<TerminalSize> {
        let size = termios::tcgetwinsize(stdout()).ok().filter(|size| size.ws_col > 0 && size.ws_row > 0)?;
        Some(TerminalSize { columns: size.ws_col, rows: size.ws_row })
    }
}
