//! How the lines of an output end.

/// Stands for a carriage return that is shown.
pub const RETURN_MARK: &str = "\u{240d}";

/// More at the end of one line are not told apart, so that their marks take a bounded room.
const MOST_RETURNS: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Endings {
    /// There is nothing to tell.
    #[default]
    Plain,
    /// Every line ends in CRLF, which is said once.
    CrLf,
    /// They differ, so each carriage return is shown.
    Mixed,
}

impl Endings {
    /// Of lines that end in so many carriage returns each.
    pub(super) fn of(lines: impl IntoIterator<Item = usize>) -> Self {
        let mut lines = lines.into_iter();
        match lines.next() {
            Some(first) if lines.any(|other| other != first) => Self::Mixed,
            Some(1..) => Self::CrLf,
            _ => Self::Plain,
        }
    }
}

/// How many carriage returns stand before a line's line feed. `None` if it has no line feed, or has been redrawn: the
/// last frame of a progress display says nothing of how lines end.
pub fn returns_at_end(line: &[u8]) -> Option<usize> {
    let line = line.strip_suffix(b"\n")?;
    let Some(first) = memchr::memchr(b'\r', line) else { return Some(0) };
    let (mut rest, mut count) = (&line[first..], 0);
    loop {
        rest = match rest {
            [] => return Some(count.min(MOST_RETURNS)),
            [b'\r', rest @ ..] => {
                count += 1;
                rest
            }
            // git colours the carriage return itself.
            [0x1b, b'[', code @ ..] => {
                code[code.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count()..].strip_prefix(b"m")?
            }
            _ => return None,
        };
    }
}
