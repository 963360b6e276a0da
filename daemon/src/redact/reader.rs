//! A cursor over a stream whose end may not have come. It reads forward only, and says when the bytes run out, so that
//! what is decided with it does not depend on how reads were split.

use std::ops::Range;

/// How far a cursor reads. A 16,384-bit RSA key fits.
pub(super) const LOOK_AHEAD: usize = 16 * 1024;

/// The result of reading. `Err` means that the bytes ran out, and holds the position of the first that may be secret.
pub(super) type Reading<T> = Result<T, usize>;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// Whether `text` holds all that this cursor will ever see.
    is_complete: bool,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a [u8], at: usize, is_complete: bool) -> Self {
        let end = text.len().min(at + LOOK_AHEAD);
        Reader { text: &text[..end], at, is_complete: is_complete || end == at + LOOK_AHEAD }
    }

    /// The next byte, or `None` at the end.
    pub fn peek(&self) -> Reading<Option<u8>> {
        match self.text.get(self.at) {
            None if !self.is_complete => Err(self.text.len()),
            byte => Ok(byte.copied()),
        }
    }

    pub fn sees(&self, expected: &[u8]) -> Reading<bool> {
        let rest = &self.text[self.at..];
        match rest.iter().zip(expected).all(|(ours, theirs)| ours == theirs) {
            true if rest.len() < expected.len() && !self.is_complete => Err(self.text.len()),
            agrees => Ok(agrees && rest.len() >= expected.len()),
        }
    }

    /// Steps over the first of these that comes next, and returns it.
    pub fn take(&mut self, choices: &[&'static str]) -> Reading<Option<&'static str>> {
        for choice in choices {
            if self.sees(choice.as_bytes())? {
                self.at += choice.len();
                return Ok(Some(choice));
            }
        }
        Ok(None)
    }

    /// Reads a run of bytes that must be held back until its end is known.
    pub fn secret(&mut self, belongs: impl Fn(u8) -> bool) -> Reading<Range<usize>> {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|byte| belongs(**byte)).count();
        if self.at == self.text.len() && !self.is_complete { Err(start) } else { Ok(start..self.at) }
    }

    /// Reads a run of bytes that may be shown at once.
    pub fn public(&mut self, belongs: impl Fn(u8) -> bool) -> Reading<Range<usize>> {
        self.secret(belongs).map_err(|_| self.text.len())
    }
}
