//! Takes escape sequences out of a stream while it is masked, and puts them back afterwards.
//!
//! A highlighter may put a colour inside a secret. And a cursor move ends in a letter, which would hide the start of
//! the word that follows it.

use std::collections::VecDeque;

const ESCAPE: u8 = 0x1b;
const LONGEST_CODE: usize = 40;
/// The most bytes of codes that wait behind held-back text. More stay in the text, so that memory is bounded.
const MAX_WAITING: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Escapes {
    /// The start of what may be a code, from the end of the last read.
    partial: Vec<u8>,
    waiting: VecDeque<Waiting>,
    codes: VecDeque<u8>,
    /// How much of the text has left the masker's window.
    pub forgotten: u64,
}

/// A code that has been taken out.
struct Waiting {
    /// Where in the text it belongs.
    place: u64,
    length: usize,
    /// The byte at that place only stands for it.
    has_stand_in: bool,
}

enum Start {
    /// More bytes must tell.
    Unfinished,
    /// A code of this length, and the byte that does the same to a text, if it does anything.
    Code(usize, Option<u8>),
    Other,
}

impl Start {
    /// Reads bytes that start with an escape.
    fn of(bytes: &[u8]) -> Self {
        let is_parameter = |byte: &&u8| matches!(byte, b'0'..=b'?');
        let last = 2 + bytes.iter().skip(2).take(LONGEST_CODE).take_while(is_parameter).count();
        match (bytes.get(1), bytes.get(2), bytes.get(last)) {
            (None, ..) | (Some(b'('), None, _) | (Some(b'['), _, None) => Self::Unfinished,
            // grep follows each colour with an erase to the end of the line, and `tput sgr0` chooses a character set.
            (Some(b'['), _, Some(b'm' | b'K' | b'h' | b'l')) => Self::Code(last + 1, None),
            (Some(b'('), Some(b'B' | b'0'), _) => Self::Code(3, None),
            (Some(b'['), _, Some(b'C')) => Self::Code(last + 1, Some(b' ')),
            (Some(b'['), _, Some(b'@'..=b'~')) => Self::Code(last + 1, Some(b'\n')),
            (Some(b'7' | b'8' | b'M' | b'c'), ..) => Self::Code(2, Some(b'\n')),
            _ => Self::Other,
        }
    }
}

impl Escapes {
    /// Appends `bytes` to `window`, without their codes.
    pub fn take_out(&mut self, bytes: &[u8], window: &mut Vec<u8>) {
        let joined = (!self.partial.is_empty()).then(|| [&std::mem::take(&mut self.partial), bytes].concat());
        let mut rest = joined.as_deref().unwrap_or(bytes);
        while let Some(at) = memchr::memchr(ESCAPE, rest) {
            window.extend_from_slice(&rest[..at]);
            rest = &rest[at..];
            match Start::of(rest) {
                Start::Unfinished => return self.partial.extend_from_slice(rest),
                Start::Code(length, stand_in) if self.codes.len() < MAX_WAITING => {
                    self.set_aside(&rest[..length], stand_in, window);
                    rest = &rest[length..];
                }
                _ => {
                    window.push(ESCAPE);
                    rest = &rest[1..];
                }
            }
        }
        window.extend_from_slice(rest);
    }

    /// Takes bytes as one code that does nothing to the text.
    pub fn pass_over(&mut self, bytes: &[u8], window: &mut Vec<u8>) {
        if self.partial.is_empty() && self.codes.len() < MAX_WAITING {
            self.set_aside(bytes, None, window);
        } else {
            self.take_out(bytes, window);
        }
    }

    fn set_aside(&mut self, code: &[u8], stand_in: Option<u8>, window: &mut Vec<u8>) {
        let place = self.forgotten + window.len() as u64;
        self.waiting.push_back(Waiting { place, length: code.len(), has_stand_in: stand_in.is_some() });
        self.codes.extend(code);
        window.extend(stand_in);
    }

    /// Ends the stream: what looked like the start of a code is appended to `window` as text.
    pub fn finish(&mut self, window: &mut Vec<u8>) {
        window.append(&mut self.partial);
    }

    /// Writes `window[start..end]` with its codes. Codes from text that a mask has replaced come first.
    pub fn put_back(&mut self, window: &[u8], mut start: usize, end: usize, out: &mut Vec<u8>) {
        let is_due = |code: &mut Waiting| code.place + u64::from(code.has_stand_in) <= self.forgotten + end as u64;
        while let Some(Waiting { place, length, has_stand_in }) = self.waiting.pop_front_if(is_due) {
            let in_window = |place: u64| (place.saturating_sub(self.forgotten) as usize).max(start);
            out.extend_from_slice(&window[start..in_window(place)]);
            out.extend(self.codes.drain(..length));
            start = in_window(place + u64::from(has_stand_in));
        }
        out.extend_from_slice(&window[start..end]);
    }
}
