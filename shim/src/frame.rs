//! Cuts a byte stream into lines of bounded length.

use crate::envelope::{self, Envelope, Scanner};

pub enum Frame {
    /// With its newline.
    Line(Vec<u8>),
    /// The line was too long; these are the error replies that it is owed.
    Refused(Vec<u8>),
}

pub struct Framer {
    limit: usize,
    line: Vec<u8>,
    oversized: Option<Scanner>,
}

impl Framer {
    pub fn new(limit: usize) -> Self {
        Self { limit, line: Vec::new(), oversized: None }
    }

    /// Takes bytes up to the first newline. Returns how many it took, and the frame that they completed.
    pub fn push(&mut self, bytes: &[u8]) -> (usize, Option<Frame>) {
        let newline = bytes.iter().position(|&byte| byte == b'\n');
        let piece = &bytes[..newline.unwrap_or(bytes.len())];
        if self.oversized.is_none() && self.line.len() + piece.len() > self.limit {
            self.oversized.insert(Scanner::default()).feed(&std::mem::take(&mut self.line));
        }
        match &mut self.oversized {
            Some(scanner) => scanner.feed(piece),
            None => self.line.extend_from_slice(piece),
        }
        match newline {
            Some(at) => (at + 1, self.finish()),
            None => (bytes.len(), None),
        }
    }

    /// Ends the current line. A blank one is no frame.
    pub fn finish(&mut self) -> Option<Frame> {
        if let Some(scanner) = self.oversized.take() {
            let message =
                format!("The request is longer than the limit of {} bytes (limits.request_bytes).", self.limit);
            return Some(Frame::Refused(refusals(&scanner.finish(), -32600, &message)));
        }
        let mut line = std::mem::take(&mut self.line);
        line.push(b'\n');
        (!line.trim_ascii().is_empty()).then_some(Frame::Line(line))
    }
}

/// An error for each id among the messages, or one without an id when there is none.
pub fn refusals(messages: &[Envelope], code: i32, message: &str) -> Vec<u8> {
    let mut ids: Vec<_> = messages.iter().map(|message| message.id.as_ref()).filter(Option::is_some).collect();
    if ids.is_empty() {
        ids.push(None);
    }
    ids.into_iter().flat_map(|id| envelope::error_line(id, code, message)).collect()
}
