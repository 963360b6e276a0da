//! One line of raw output as a terminal would have left it, and as the bytes really were.

use std::borrow::Cow;
use std::fmt::Write;

/// The text of one line that stayed on the screen: no escape sequences, overwrites resolved, and no control character
/// but tab. A move to another row becomes a line feed. NUL and the field separators become U+FFFD.
pub(super) fn draw(line: &str) -> Cow<'_, str> {
    if !has_controls(line) {
        return Cow::Borrowed(line);
    }
    let mut row = Row::default();
    row.write(line);
    Cow::Owned(row.text())
}

/// The text of a line after `new` has been written over it from `column`, and the cursor's column then.
pub fn redraw(old: &[u8], column: usize, new: &[u8]) -> (String, usize) {
    let mut row = Row::default();
    row.write(&String::from_utf8_lossy(old));
    row.cursor = column;
    row.write(&String::from_utf8_lossy(new));
    let column = row.cursor;
    (row.text(), column)
}

/// Every byte of `raw`, with control and invalid bytes as `\xNN` and a backslash doubled.
pub fn escaped(raw: &[u8]) -> String {
    fn push_hex(shown: &mut String, bytes: &[u8]) {
        for byte in bytes {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    }
    let mut shown = String::with_capacity(raw.len());
    for chunk in raw.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\\' => shown.push_str("\\\\"),
                _ if character.is_control() => push_hex(&mut shown, character.encode_utf8(&mut [0; 4]).as_bytes()),
                _ => shown.push(character),
            }
        }
        push_hex(&mut shown, chunk.invalid());
    }
    shown
}

/// How many bytes at the end are the start of a character whose rest has not come.
pub fn unfinished_length(bytes: &[u8]) -> usize {
    let is_cut_short = |end| str::from_utf8(end).is_err_and(|error| error.error_len().is_none());
    (1..=bytes.len().min(3)).find(|length| is_cut_short(&bytes[bytes.len() - length..])).unwrap_or(0)
}

pub(super) fn has_controls(text: &str) -> bool {
    // Every C1 control starts with 0xC2. The fold has no early exit, so that it compiles to vector instructions.
    let suspect = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t') | (byte == 0x7f) | (byte == 0xc2);
    text.bytes().fold(false, |found, byte| found | suspect(byte))
        && text.chars().any(|character| character.is_control() && !matches!(character, '\n' | '\t'))
}

/// One row of a terminal that is as wide as it needs to be.
#[derive(Default)]
struct Row {
    cells: Vec<char>,
    cursor: usize,
    /// The rows that the cursor has left, each with a line feed.
    left: String,
    /// Where the row is on the screen, if a move has said so.
    number: Option<usize>,
    /// The next character begins the row anew.
    starts_over: bool,
    /// The cells before this one are blank. Blanking them again and again would take quadratic time.
    blank_until: usize,
}

impl Row {
    fn write(&mut self, text: &str) {
        vte::Parser::new().advance(self, text.as_bytes());
    }

    fn text(mut self) -> String {
        if self.cells.is_empty() {
            self.left.pop();
        }
        self.left.extend(self.cells);
        self.left
    }

    /// Goes to a place on the screen. Within the row it never lands amid the text: pieces that were put together there
    /// could spell a secret that the stored bytes do not hold, and that so has no mask.
    fn go_to(&mut self, number: Option<usize>, column: usize) {
        if number.is_some() && number == self.number {
            (self.starts_over, self.cursor) = (column == 0, if column == 0 { 0 } else { self.cells.len() + 1 });
            return;
        }
        if !self.cells.is_empty() {
            self.left.extend(self.cells.drain(..).chain(['\n']));
        }
        (self.number, self.cursor) = (number, column);
    }

    fn put(&mut self, character: char) {
        if std::mem::take(&mut self.starts_over) {
            self.cells.clear();
        }
        // A jump past the end leaves one blank however far it goes, so that a few bytes cannot ask for a huge row.
        self.cursor = self.cursor.min(self.cells.len() + 1);
        if let Some(cell) = self.cells.get_mut(self.cursor) {
            *cell = character;
        } else {
            self.cells.resize(self.cursor, ' ');
            self.cells.push(character);
        }
        self.blank_until = self.blank_until.min(self.cursor);
        self.cursor += 1;
    }
}

impl vte::Perform for Row {
    fn print(&mut self, character: char) {
        if !character.is_control() {
            self.put(character);
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => self.cursor = 0,
            0x08 => self.cursor = self.cursor.saturating_sub(1),
            b'\t' => self.put('\t'),
            // Dropping these would fuse the fields that they separate, as in `find -print0`.
            0 | 0x1c..=0x1f => self.put(char::REPLACEMENT_CHARACTER),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, _intermediates: &[u8], _ignore: bool, action: char) {
        let nth = |at| params.iter().nth(at).and_then(|values| values.first()).map_or(0, |&value| usize::from(value));
        let (argument, distance) = (nth(0), nth(0).max(1));
        match (action, argument) {
            ('K' | 'J', 0) => self.cells.truncate(self.cursor),
            ('K', 1) if self.cursor + 1 < self.cells.len() => {
                self.cells[self.blank_until.min(self.cursor)..=self.cursor].fill(' ');
                self.blank_until = self.blank_until.max(self.cursor + 1);
            }
            ('K', 1 | 2) => {
                self.cells.clear();
                self.cursor = 0;
            }
            ('G', _) => self.cursor = distance - 1,
            ('C', _) => self.cursor += distance,
            ('D', _) => self.cursor = self.cursor.saturating_sub(distance),
            ('H' | 'f', _) => self.go_to(Some(distance), nth(1).saturating_sub(1)),
            ('d', _) => self.go_to(Some(distance), self.cursor),
            ('A' | 'B' | 'e', _) => self.go_to(None, self.cursor),
            ('E' | 'F', _) => self.go_to(None, 0),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{Returns, plain};

    #[test]
    fn plain_keeps_what_stayed_on_the_screen() {
        let cases: &[(&[u8], &str)] = &[
            (b"\x1b[1;31merror\x1b[0m: x\n", "error: x\n"),
            (b"\x1b]8;;http://example.com\x1b\\link\x1b]8;;\x07", "link"),
            (b"\x1b(Ba\x1bP1$r\x1b\\b", "ab"),
            (b" 10%\r 55%\r100%\n", "100%\n"),
            (b"abcdef\rxy", "xycdef"),
            (b"abcdef\r\x1b[Kxy", "xy"),
            (b"abcdef\x1b[2K\x1b[1Gxy", "xy"),
            (b"abcdef\x1b[3D\x1b[1K", "    ef"),
            (b"abcdef\x1b[3D\x1b[1K\rx\x1b[1Ky", " y  ef"),
            (b"a\x1b[60000Cb", "a b"),
            (b"one\x1b[2;1Htwo\x1b[5;9Hthree\x1b[6;1H\x1b[K\n", "one\ntwo\n three\n"),
            (b"one\x1b[Etwo\r\x1b[2Bthree\r\x1b[9dfour", "one\ntwo\nthree\nfour"),
            (b"\x1b[3;1H10% of all\x1b[3;1H99%\x1b[3;20Hleft\x1b[3H", "99% left"),
            (b"\x1b[1;1Hcanary-xxxx\x1b[1;8H0000", "canary-xxxx 0000"),
            (b"N\x08NA\x08A_\x08x", "NAx"),
            (b"a\r\nb\r\r\n\tc", "a\nb\n\tc"),
            (b"a\0b\xffc\n", "a\u{fffd}b\u{fffd}c\n"),
            (b"a\x07\x7f\xc2\x9bb \xc2\xa3", "ab \u{a3}"),
            (b"a\x1b]0;never ended\nb\n", "a\nb\n"),
        ];
        for (raw, expected) in cases {
            assert_eq!(Returns::Overwrite.plain(raw), *expected, "{}", escaped(raw));
        }
    }

    #[test]
    fn clean_text_is_not_copied() {
        assert!(matches!(plain("a\t£ ✓\nb".as_bytes()), Cow::Borrowed(_)));
    }

    #[test]
    fn escaped_loses_nothing() {
        assert_eq!(escaped(b"a\0b\xffc\n"), r"a\x00b\xffc\x0a");
        assert_eq!(escaped("é\u{9b}\\x00".as_bytes()), r"é\xc2\x9b\\x00");
    }
}
