//! Writes to a command's input on a thread of its own, since the command may never read it.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};

use crate::sys::Writer;

/// With this many bytes unread, a program's queries get no more answers. It could ask for ever.
const MOST_UNREAD: usize = 64 << 10;

/// The input ends when the last clone is dropped.
#[derive(Clone)]
pub(super) struct Keyboard {
    texts: Sender<String>,
    unread: Arc<AtomicUsize>,
}

impl Keyboard {
    pub fn start(mut input: Writer) -> io::Result<Self> {
        let ((texts, queue), unread) = (mpsc::channel::<String>(), Arc::new(AtomicUsize::new(0)));
        let keyboard = Self { texts, unread: Arc::clone(&unread) };
        let write = move |text: String| {
            input.write_all(text.as_bytes()).map(|()| _ = unread.fetch_sub(text.len(), Ordering::Relaxed))
        };
        std::thread::Builder::new().spawn(move || queue.iter().try_for_each(write))?;
        Ok(keyboard)
    }

    pub fn type_in(&self, text: String) {
        self.unread.fetch_add(text.len(), Ordering::Relaxed);
        let _ = self.texts.send(text);
    }

    /// Whether some of what was typed has not reached the terminal yet.
    pub fn is_busy(&self) -> bool {
        self.unread.load(Ordering::Relaxed) > 0
    }

    /// Types the terminal's answers to the program's queries.
    pub fn answer(&self, text: String) {
        if !text.is_empty() && self.unread.load(Ordering::Relaxed) < MOST_UNREAD {
            self.type_in(text);
        }
    }
}
