//! Knows what programs write at the end of a full row to make the terminal wrap.
//!
//! Such bytes stand in the middle of a long word, so the masker must be told to look through them. Otherwise a secret
//! that runs over two rows in vim or less would be stored.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wrap {
    /// Of this many bytes.
    Whole(usize),
    /// More bytes must tell.
    Begun,
}

impl Wrap {
    /// Reads the bytes that follow a full row. `is_last` says whether a byte is that row's last character.
    pub fn at_start(bytes: &[u8], is_last: impl FnOnce(u8) -> bool) -> Option<Self> {
        match *bytes {
            // less and line editors write a blank into the next row, and go back.
            [b' ', 0x08 | b'\r', ..] => Some(Self::Whole(2)),
            // readline outside UTF-8 writes the next character, goes back, and writes it again.
            [next @ b'!'..=b'~', b'\r', again, ..] if next == again => Some(Self::Whole(2)),
            [b' '..=b'~'] | [b'!'..=b'~', b'\r'] => Some(Self::Begun),
            // vim repeats the last character, and moves to the row's start. curses only moves.
            [last @ b' '..=b'~', 0x1b, ..] if is_last(last) => Self::move_to_start(bytes, 2),
            [0x1b, ..] => Self::move_to_start(bytes, 1),
            _ => None,
        }
    }

    /// Reads on from `at`, which follows an escape.
    fn move_to_start(bytes: &[u8], at: usize) -> Option<Self> {
        let digits = bytes.iter().skip(at + 1).take(3).take_while(|byte| byte.is_ascii_digit()).count();
        let (opening, closing) = (bytes.get(at), bytes.get(at + 1 + digits..).unwrap_or_default());
        match opening {
            Some(b'[') if closing.starts_with(b";1H") => Some(Self::Whole(at + digits + 4)),
            Some(b'[') | None if b";1H".starts_with(closing) => Some(Self::Begun),
            _ => None,
        }
    }
}

/// The places where a wrap would start if the row were full there, in order.
pub(super) fn candidates(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let near_controls = memchr::memchr3_iter(0x08, b'\r', 0x1b, bytes).flat_map(|at| [at.saturating_sub(1), at]);
    near_controls.chain(bytes.len().checked_sub(1)).filter(|at| Wrap::at_start(&bytes[*at..], |_| true).is_some())
}
