//! Takes colour codes out of a stream while it is masked, since a highlighter may put them inside a secret.

use std::collections::VecDeque;

const ESCAPE: u8 = 0x1b;
const LONGEST_CODE: usize = 40;
/// The most bytes of codes that wait behind held-back text. More stay in the text, so that memory is bounded.
const MAX_WAITING: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Colours {
    /// The start of what may be a code, from the end of the last read.
    partial: Vec<u8>,
    /// Where in the text each waiting code belongs, and its length.
    places: VecDeque<(u64, usize)>,
    codes: VecDeque<u8>,
    /// How much of the text has left the masker's window.
    pub forgotten: u64,
}

impl Colours {
    /// Appends `bytes` to `window`, without their colour codes.
    pub fn take_out(&mut self, bytes: &[u8], window: &mut Vec<u8>) {
        let joined = (!self.partial.is_empty()).then(|| [&std::mem::take(&mut self.partial), bytes].concat());
        let mut rest = joined.as_deref().unwrap_or(bytes);
        while let Some(at) = memchr::memchr(ESCAPE, rest) {
            window.extend_from_slice(&rest[..at]);
            rest = &rest[at..];
            let is_parameter = |byte: &&u8| byte.is_ascii_digit() || matches!(byte, b';' | b':');
            let end = 2 + rest.iter().skip(2).take(LONGEST_CODE).take_while(is_parameter).count();
            match (rest.get(1), rest.get(end)) {
                (None, _) | (Some(b'['), None) => return self.partial.extend_from_slice(rest),
                // grep follows each colour with an erase to the end of the line.
                (Some(b'['), Some(b'm' | b'K')) if self.codes.len() < MAX_WAITING => {
                    self.places.push_back((self.forgotten + window.len() as u64, end + 1));
                    self.codes.extend(&rest[..=end]);
                    rest = &rest[end + 1..];
                }
                _ => {
                    window.push(ESCAPE);
                    rest = &rest[1..];
                }
            }
        }
        window.extend_from_slice(rest);
    }

    /// Ends the stream: what looked like the start of a code is appended to `window` as text.
    pub fn finish(&mut self, window: &mut Vec<u8>) {
        window.append(&mut self.partial);
    }

    /// Writes `window[start..end]` with its codes. Codes from text that a mask has replaced come first.
    pub fn put_back(&mut self, window: &[u8], mut start: usize, end: usize, out: &mut Vec<u8>) {
        while let Some((place, length)) = self.places.pop_front_if(|(place, _)| *place <= self.forgotten + end as u64) {
            let place = (place.saturating_sub(self.forgotten) as usize).max(start);
            out.extend_from_slice(&window[start..place]);
            out.extend(self.codes.drain(..length));
            start = place;
        }
        out.extend_from_slice(&window[start..end]);
    }
}
