//! Bounds the two things that the emulator would let grow for as long as a program prints.

use std::borrow::Cow;

use alacritty_terminal::grid::{Dimensions, Grid};
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Cell;

/// The most bytes of an operating system command, such as a title or a link. Only short queries matter here.
const LONGEST_COMMAND: usize = 128;
/// The most accents and joiners on one character.
const MOST_COMBINING: usize = 8;

/// Cuts operating system commands short. The parser holds each until it ends, which in binary output may be never.
#[derive(Default)]
pub(super) struct Commands {
    follows_escape: bool,
    /// The length of the command that is open.
    open: Option<usize>,
}

impl Commands {
    pub fn cut<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        if self.open.is_none() && !self.follows_escape && memchr::memchr(0x1b, bytes).is_none() {
            return Cow::Borrowed(bytes);
        }
        Cow::Owned(bytes.iter().copied().filter(|byte| self.keeps(*byte)).collect())
    }

    fn keeps(&mut self, byte: u8) -> bool {
        self.open = match byte {
            0x07 | 0x18 | 0x1a | 0x1b => None,
            b']' if self.follows_escape => Some(0),
            _ => self.open.map(|length| length.saturating_add(1)),
        };
        // The parser passes over controls and bytes that are not ASCII while it waits for the rest of an escape.
        let is_passed_over = matches!(byte, 0..=0x17 | 0x19 | 0x1c..=0x1f | 0x7f..);
        self.follows_escape = byte == 0x1b || (self.follows_escape && is_passed_over);
        self.open.is_none_or(|length| length <= LONGEST_COMMAND)
    }
}

/// Drops the combining characters that have piled up on any cell of the screen, or of the rows just above it.
pub(super) fn trim_combining(grid: &mut Grid<Cell>) {
    let rows = grid.screen_lines() as i32;
    for line in grid.topmost_line().0.max(-rows)..rows {
        for cell in &mut grid[Line(line)] {
            if let Some(kept) = cell.zerowidth().filter(|all| all.len() > MOST_COMBINING) {
                let kept = kept[..MOST_COMBINING].to_vec();
                cell.extra = None;
                kept.into_iter().for_each(|character| cell.push_zerowidth(character));
            }
        }
    }
}
