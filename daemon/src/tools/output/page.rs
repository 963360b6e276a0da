//! One page of a run's output.

use std::borrow::Cow;
use std::io;
use std::ops::ControlFlow;

use crate::model::Position;
use crate::runs::{Entry, Item};
use crate::text;

#[derive(Clone, Copy)]
pub struct Window {
    pub from: Position,
    pub last_line: u64,
    pub max_lines: usize,
    /// In bytes of text.
    pub budget: usize,
}

#[derive(Debug, Default)]
pub struct Page {
    pub text: String,
    /// The offset of the first byte read.
    pub start: Option<u64>,
    /// The offset after the last byte read.
    pub end: u64,
    /// The line to go on from, with an offset if it is cut, unless the page holds the whole window.
    pub next: Option<(u64, Option<u64>)>,
}

/// With `raw`, every byte is shown, escaped if need be; otherwise what a terminal would have shown. Blocks.
pub fn read(entry: &Entry, window: Window, raw: bool) -> io::Result<Page> {
    let render = |bytes: &[u8]| match (raw, bytes.strip_suffix(b"\n")) {
        (true, Some(line)) => text::escaped(line) + "\n",
        (true, None) => text::escaped(bytes),
        (false, _) => Cow::into_owned(text::plain(bytes)),
    };
    let (mut page, mut lines, mut is_inside_line) = (Page::default(), 0, false);
    entry.lines(window.from, &mut |item| {
        let piece = match item {
            Item::Gap(gap) if gap.first_line > window.last_line => return ControlFlow::Break(()),
            Item::Gap(gap) => {
                page.text.push_str(&format!("{}{gap}\n", if is_inside_line { "\n" } else { "" }));
                return ControlFlow::Continue(());
            }
            Item::Piece(piece) if piece.line > window.last_line => return ControlFlow::Break(()),
            Item::Piece(piece) => piece,
        };
        page.start.get_or_insert(piece.offset);
        let (text, room) = (render(piece.bytes), window.budget.saturating_sub(page.text.len()));
        if lines < window.max_lines && text.len() <= room {
            page.text.push_str(&text);
            (page.end, is_inside_line) = (piece.end(), !piece.ends_line());
            lines += usize::from(piece.ends_line());
            return ControlFlow::Continue(());
        }
        page.next = Some((piece.line, None));
        // A line is only cut when it would not fit a page of its own.
        if lines == 0 || is_inside_line {
            let mut lengths = std::iter::successors(Some(room.min(piece.bytes.len())), |length| Some(length * 3 / 4));
            let start = lengths.find_map(|length| {
                let start = &piece.bytes[..between_characters(piece.bytes, length)];
                Some((start.len(), render(start))).filter(|(_, text)| text.len() <= room)
            });
            let (length, text) = start.unwrap_or_default();
            page.text.push_str(&text);
            page.end = piece.offset + length as u64;
            page.next = Some((piece.line, Some(page.end)));
        }
        ControlFlow::Break(())
    })?;
    Ok(page)
}

fn between_characters(bytes: &[u8], at: usize) -> usize {
    let continues = |index: &usize| bytes.get(*index).is_some_and(|byte| byte & 0xc0 == 0x80);
    (at.saturating_sub(3)..=at).rev().find(|index| !continues(index)).unwrap_or(at)
}
