//! One page of an output. Pages that follow each other hold every byte.

use std::io;
use std::ops::Range;

use super::cursor::{Cursor, Item, between_characters};
use super::selection::{Resume, Room};
use crate::text::{self, Endings, RETURN_MARK};

#[derive(Debug, Default)]
pub struct Page {
    /// The lines, and one that stands for each gap.
    pub text: String,
    /// The bytes of the output that it holds.
    pub covers: Range<u64>,
    /// `None` if it holds all that was selected.
    pub next: Option<Resume>,
    /// Of this page alone.
    pub endings: Endings,
}

/// With `raw`, every byte is shown, escaped if need be; otherwise plain text.
pub fn page(mut cursor: Cursor, room: Room, raw: bool) -> io::Result<Page> {
    let returns = cursor.returns;
    let render = |bytes: &[u8]| match (raw, bytes.strip_suffix(b"\n")) {
        (true, Some(line)) => text::escaped(line) + "\n",
        (true, None) => text::escaped(bytes),
        (false, _) => returns.plain(bytes).into_owned(),
    };
    let (mut page, mut lines, mut is_inside_line) = (Page::default(), 0, false);
    // Where in the text each line ends, with its carriage returns. Room is kept for them, in case they must be shown.
    let (mut ends, mut mark_bytes) = (Vec::new(), 0);
    while page.next.is_none()
        && let Some(item) = cursor.read_line()?
    {
        let piece = match item {
            Item::Text(piece) => piece,
            Item::Gap(gap) => {
                page.text.push_str(&format!("{}{gap}\n", if is_inside_line { "\n" } else { "" }));
                continue;
            }
        };
        let ending = text::returns_at_end(piece.bytes).filter(|_| !raw && returns != text::Returns::Overwrite);
        mark_bytes += ending.unwrap_or(0) * RETURN_MARK.len();
        let (mut text, mut length, left) =
            (render(piece.bytes), piece.bytes.len(), room.bytes.saturating_sub(page.text.len() + mark_bytes));
        if lines >= room.lines || text.len() > left {
            // A line is only cut when it would not fit a page of its own.
            let is_cut = lines == 0 || is_inside_line;
            let lengths = std::iter::successors(is_cut.then_some(left.min(length)), |length| Some(length * 3 / 4));
            let mut starts =
                lengths.map(|it| between_characters(piece.bytes, it)).map(|it| (render(&piece.bytes[..it]), it));
            (text, length) = starts.find(|(text, _)| text.len() <= left).unwrap_or_default();
            page.next =
                Some(Resume { line: piece.start.line, offset: is_cut.then_some(piece.start.offset + length as u64) });
        }
        page.text.push_str(&text);
        ends.extend(ending.filter(|_| text.ends_with('\n')).map(|count| (page.text.len() - 1, count)));
        let start = if page.covers.is_empty() { piece.start.offset } else { page.covers.start };
        (page.covers, is_inside_line) = (start..piece.start.offset + length as u64, !piece.ends_line());
        lines += usize::from(piece.ends_line());
    }
    page.endings = returns.endings(ends.iter().map(|(_, count)| *count));
    for (at, count) in ends.into_iter().rev().filter(|_| page.endings == Endings::Mixed) {
        page.text.insert_str(at, &RETURN_MARK.repeat(count));
    }
    Ok(page)
}
