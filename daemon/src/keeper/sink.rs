//! Carries a command's output through the maskers into the spool, and onto its screen if it has one.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use parking_lot::Mutex;

use super::folder::RunFolder;
use super::inbox::Message;
use super::keyboard::Keyboard;
use super::protocol::Unsaved;
use super::typing::Typing;
use crate::model::{Screen, Stream};
use crate::redact::{Masker, Secrets};
use crate::spool::SpoolWriter;
use crate::sys::{InputModes, Reader, TerminalSize};
use crate::terminal::{Fed, Mask, Terminal, Wanted};
use crate::text::unfinished_length;

/// What a pipe holds.
const READ_SIZE: usize = 64 << 10;

/// The most output that is sent along with the run's end. It is under the smallest size cap, so that the copy and the
/// spool agree.
const SHORT_OUTPUT: usize = 1000;

pub(super) struct Sink {
    folder: RunFolder,
    pub spool: SpoolWriter,
    /// `None` when masking is off.
    secrets: Option<Secrets>,
    /// One for each stream.
    maskers: [Masker; 2],
    terminal: Option<Box<Terminal>>,
    /// What the terminal has not taken yet, since it may be the start of a wrap.
    untaken: Vec<u8>,
    typing: Typing,
    masked: Vec<u8>,
    marks_file: Option<File>,
    /// For each stream, the start of a character whose other bytes have not come. A reader would see half of it.
    unfinished: [Vec<u8>; 2],
    /// A copy of the output, until it is no longer short.
    short: Option<Vec<u8>>,
    /// A [`Message::Wrote`] is on its way, so another would say nothing new.
    pub announced: bool,
}

impl Sink {
    pub fn new(folder: RunFolder, spool: SpoolWriter, secrets: Option<Secrets>, on_terminal: bool) -> Self {
        let (untaken, typing, masked, unfinished, marks_file, announced) = Default::default();
        let maskers = [if on_terminal { Masker::for_terminal() } else { Masker::default() }, Masker::default()];
        let (terminal, short) = (on_terminal.then(Box::default), Some(Vec::new()));
        Self {
            folder,
            spool,
            secrets,
            maskers,
            terminal,
            untaken,
            typing,
            masked,
            marks_file,
            unfinished,
            short,
            announced,
        }
    }

    /// Adds the passwords among typed keys to what is masked. See [`Typing::see_keys`].
    pub fn see_keys(&mut self, keys: &str, modes: InputModes) {
        if let (Some(secrets), Some(terminal)) = (&mut self.secrets, &self.terminal) {
            self.typing.see_keys(keys, &terminal.prompt(), modes, secrets);
        }
    }

    /// `None` without a terminal.
    pub fn screen(&mut self, wanted: Wanted, modes: InputModes) -> Option<Screen> {
        let (before, masker) = (self.highest_mark(), &self.maskers[Stream::Stdout as usize]);
        let apply = &mut |text: &[u8]| match &mut self.secrets {
            Some(secrets) => masker.mask_screen(secrets, text),
            None => text.to_vec(),
        };
        let mask = Mask { apply, held_back: masker.held_back() };
        let screen = self.terminal.as_mut()?.snapshot(wanted, modes, mask, self.spool.length());
        self.count_marks_above(before);
        Some(screen)
    }

    pub fn resize(&mut self, size: TerminalSize) {
        self.terminal.iter_mut().for_each(|terminal| terminal.resize(size));
    }

    pub fn highest_mark(&self) -> u32 {
        self.secrets.as_ref().map_or(0, Secrets::highest_mark)
    }

    /// Returns the terminal's answers to any queries among the bytes.
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Option<String> {
        let before = std::mem::take(&mut self.unfinished[stream as usize]);
        let bytes = if before.is_empty() { bytes } else { &[&before, bytes].concat() };
        let (whole, rest) = bytes.split_at(bytes.len() - unfinished_length(bytes));
        self.unfinished[stream as usize] = rest.to_vec();
        if self.terminal.is_none() {
            self.pass_on(stream, whole);
            return None;
        }
        self.draw(whole, self.secrets.is_some())
    }

    /// Passes bytes to the terminal, if there is one, and then on. Returns its answers.
    fn draw(&mut self, bytes: &[u8], may_wait: bool) -> Option<String> {
        let terminal = self.terminal.as_mut()?;
        let mut bytes = [&std::mem::take(&mut self.untaken), bytes].concat();
        let (Fed { answers, wraps, taken }, mut done) = (terminal.feed(&bytes, self.spool.length(), may_wait), 0);
        self.untaken = bytes.split_off(taken);
        self.typing.see_output();
        for wrap in if self.secrets.is_some() { wraps } else { Vec::new() } {
            self.pass_on(Stream::Stdout, &bytes[done..wrap.start]);
            done = wrap.end;
            self.maskers[Stream::Stdout as usize].pass_over(&bytes[wrap]);
        }
        self.pass_on(Stream::Stdout, &bytes[done..]);
        Some(answers)
    }

    /// Returns whether the terminal had been waiting for the rest of a wrap.
    fn release_untaken(&mut self) -> bool {
        !self.untaken.is_empty() && self.draw(b"", false).is_some()
    }

    /// Passes on the bytes that looked like the start of a character. Once the shell has ended, no rest will come.
    pub fn release_unfinished(&mut self) {
        self.release_untaken();
        for stream in [Stream::Stdout, Stream::Stderr] {
            let bytes = std::mem::take(&mut self.unfinished[stream as usize]);
            self.pass_on(stream, &bytes);
        }
    }

    fn pass_on(&mut self, stream: Stream, bytes: &[u8]) {
        if self.secrets.is_none() {
            return store(&mut self.spool, &mut self.short, stream, bytes);
        }
        self.through_masker(stream, |masker, secrets, out| masker.push(secrets, bytes, out));
    }

    /// Lets go of what the maskers hold back, as far as `release` does. Returns whether that was anything.
    pub fn release(&mut self, release: fn(&mut Masker, &mut Secrets, &mut Vec<u8>)) -> bool {
        self.release_untaken()
            | self.through_masker(Stream::Stdout, release)
            | self.through_masker(Stream::Stderr, release)
    }

    fn through_masker(&mut self, stream: Stream, step: impl FnOnce(&mut Masker, &mut Secrets, &mut Vec<u8>)) -> bool {
        let Some(secrets) = &mut self.secrets else { return false };
        let before = secrets.highest_mark();
        self.masked.clear();
        step(&mut self.maskers[stream as usize], secrets, &mut self.masked);
        self.count_marks_above(before);
        store(&mut self.spool, &mut self.short, stream, &self.masked);
        !self.masked.is_empty()
    }

    /// Call before new marks can be read, so that no reader sees one that is not counted. If this fails, the conclusion
    /// still has the count.
    fn count_marks_above(&mut self, before: u32) {
        if self.highest_mark() > before {
            let _ = self.save_highest_mark();
        }
    }

    fn save_highest_mark(&mut self) -> io::Result<()> {
        let highest = self.highest_mark();
        let file = match &mut self.marks_file {
            Some(file) => file,
            None => self.marks_file.insert(self.folder.create_marks()?),
        };
        file.set_len(highest.into())
    }

    pub fn short_output(&mut self) -> Option<String> {
        String::from_utf8(self.short.take()?).ok()
    }

    pub fn unsaved(&self) -> Option<Unsaved> {
        let chunk = Some(self.spool.unsaved()).filter(|chunk| !chunk.bytes.is_empty())?;
        Some(Unsaved { offset: chunk.start.offset, first_line: chunk.start.line, bytes: chunk.bytes.to_vec() })
    }
}

fn store(spool: &mut SpoolWriter, short: &mut Option<Vec<u8>>, stream: Stream, bytes: &[u8]) {
    short.take_if(|short| short.len() + bytes.len() > SHORT_OUTPUT);
    short.iter_mut().for_each(|short| short.extend_from_slice(bytes));
    spool.write(stream, bytes);
}

/// Reads a stream to its end, on a thread of its own.
pub(super) fn pump(
    mut reader: Reader,
    stream: Stream,
    sink: Arc<Mutex<Sink>>,
    keyboard: Option<Keyboard>,
    inbox: Sender<Message>,
) -> io::Result<()> {
    let work = move || {
        let mut buffer = vec![0; READ_SIZE];
        loop {
            let length = match reader.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                // A terminal whose last user has gone gives an error instead of end of file.
                Ok(0) | Err(_) => break,
                Ok(length) => length,
            };
            let mut sink = sink.lock();
            let answers = sink.write(stream, &buffer[..length]);
            if let (Some(keyboard), Some(answers)) = (&keyboard, answers) {
                keyboard.answer(answers);
            }
            if !std::mem::replace(&mut sink.announced, true) {
                let _ = inbox.send(Message::Wrote);
            }
        }
        let _ = inbox.send(Message::StreamEnded);
    };
    std::thread::Builder::new().spawn(work).map(drop)
}
