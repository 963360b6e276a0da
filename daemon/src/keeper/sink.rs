//! Carries a command's output through the maskers into the spool.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use parking_lot::Mutex;

use super::folder::RunFolder;
use super::inbox::Message;
use super::protocol::Unsaved;
use super::typing::Typing;
use crate::model::Stream;
use crate::redact::{Masker, Secrets};
use crate::spool::SpoolWriter;
use crate::sys::Reader;

/// What a pipe holds.
const READ_SIZE: usize = 64 << 10;

/// The most output that is sent along with the run's end. It is under the smallest size cap, so that the copy and the
/// spool agree.
const SHORT_OUTPUT: usize = 1000;

pub(super) struct Sink {
    folder: RunFolder,
    spool: SpoolWriter,
    /// `None` when masking is off.
    secrets: Option<Secrets>,
    /// One for each stream.
    maskers: [Masker; 2],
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
    pub fn new(folder: RunFolder, spool: SpoolWriter, secrets: Option<Secrets>) -> Self {
        let (maskers, typing, masked, unfinished, marks_file) = Default::default();
        let short = Some(Vec::new());
        Self { folder, spool, secrets, maskers, typing, masked, marks_file, unfinished, short, announced: false }
    }

    /// Adds the passwords among typed keys to what is masked. See [`Typing::see_keys`].
    pub fn see_keys(&mut self, keys: &str, is_hidden: bool) {
        if let Some(secrets) = &mut self.secrets {
            self.typing.see_keys(keys, is_hidden, secrets);
        }
    }

    pub fn highest_mark(&self) -> u32 {
        self.secrets.as_ref().map_or(0, Secrets::highest_mark)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        self.typing.see_output(bytes);
        let before = std::mem::take(&mut self.unfinished[stream as usize]);
        let bytes = if before.is_empty() { bytes } else { &[&before, bytes].concat() };
        let (whole, rest) = bytes.split_at(bytes.len() - unfinished_length(bytes));
        self.unfinished[stream as usize] = rest.to_vec();
        self.pass_on(stream, whole);
    }

    /// Passes on the bytes that looked like the start of a character. Once the shell has ended, no rest will come.
    pub fn release_unfinished(&mut self) {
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
        self.through_masker(Stream::Stdout, release) | self.through_masker(Stream::Stderr, release)
    }

    fn through_masker(&mut self, stream: Stream, step: impl FnOnce(&mut Masker, &mut Secrets, &mut Vec<u8>)) -> bool {
        let Some(secrets) = &mut self.secrets else { return false };
        let before = secrets.highest_mark();
        self.masked.clear();
        step(&mut self.maskers[stream as usize], secrets, &mut self.masked);
        if secrets.highest_mark() > before {
            // Before the output, so that no reader sees a mark that is not counted. If this fails, the conclusion still
            // has the count.
            let _ = self.save_highest_mark();
        }
        store(&mut self.spool, &mut self.short, stream, &self.masked);
        !self.masked.is_empty()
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

fn unfinished_length(bytes: &[u8]) -> usize {
    let is_cut_short = |end| str::from_utf8(end).is_err_and(|error| error.error_len().is_none());
    (1..=bytes.len().min(3)).find(|length| is_cut_short(&bytes[bytes.len() - length..])).unwrap_or(0)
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
            sink.write(stream, &buffer[..length]);
            if !std::mem::replace(&mut sink.announced, true) {
                let _ = inbox.send(Message::Wrote);
            }
        }
        let _ = inbox.send(Message::StreamEnded);
    };
    std::thread::Builder::new().spawn(work).map(drop)
}
