//! Remembers when each row last changed, and keeps the rows that have scrolled off the top.
//!
//! Rows are compared only when someone looks, so that output costs nothing here while nobody does.

use std::collections::VecDeque;

use alacritty_terminal::term::cell::Cell;

use super::paint::{self, Painted};

/// How many rows are kept above the screen: about as many as a reply can hold.
pub(super) const MOST_SCROLLED: usize = 1000;
/// How many rows above the first that is shown are masked along with it, since a secret may begin there.
const CONTEXT_ROWS: usize = 40;

pub(super) struct Stamped<T> {
    pub row: T,
    pub changed_at: u64,
}

/// Of one screen: the usual one or the alternate one.
#[derive(Default)]
pub(super) struct Changes {
    pub scrolled: VecDeque<Stamped<Painted>>,
    pub rows: Vec<Stamped<Vec<Cell>>>,
    /// The row in which the cursor's line began.
    line_start: usize,
    pub redrawn_at: u64,
    pub lost_at: u64,
}

impl Changes {
    /// Those of a screen that has just been cleared.
    pub fn cleared(now: u64) -> Self {
        Self { redrawn_at: now, ..Self::default() }
    }

    /// The scrolled rows from the first that is news to a reader of `seen` bytes, and how many older ones precede it.
    pub fn scrolled_since(&self, seen: u64) -> (Vec<&Stamped<Painted>>, usize) {
        let first = self.scrolled.iter().take_while(|it| it.changed_at <= seen.max(self.lost_at)).count();
        let context = first.min(CONTEXT_ROWS);
        (self.scrolled.range(first - context..).collect(), context)
    }

    /// Makes all that changed after `seen` count as having changed now.
    pub fn redate(&mut self, seen: u64, now: u64) {
        let scrolled = self.scrolled.iter_mut().map(|it| &mut it.changed_at);
        let dates = scrolled.chain(self.rows.iter_mut().map(|it| &mut it.changed_at)).chain([&mut self.lost_at]);
        dates.filter(|date| **date > seen).for_each(|date| *date = now);
    }

    /// Takes the rows that have scrolled off since the last update, and those of the screen.
    pub fn update<'a>(
        &mut self,
        scrolled: impl ExactSizeIterator<Item = &'a [Cell]>,
        rows: Vec<Vec<Cell>>,
        cursor_row: usize,
        now: u64,
    ) {
        let (mut earlier, mut skipped) = (std::mem::take(&mut self.rows), 0);
        if scrolled.len() == MOST_SCROLLED {
            // The emulator has dropped some, so nobody knows which row was which.
            (earlier, skipped, self.lost_at) = (Vec::new(), MOST_SCROLLED - CONTEXT_ROWS, now);
        }
        let mut earlier = earlier.iter().enumerate();
        let mut stamp = |row: &[Cell]| match earlier.next() {
            Some((_, old)) if old.row == row => old.changed_at,
            None if row.iter().all(paint::is_blank) => 0,
            old => {
                if old.is_some_and(|(at, _)| at < self.line_start) {
                    self.redrawn_at = now;
                }
                now
            }
        };
        self.scrolled
            .extend(scrolled.skip(skipped).map(|row| Stamped { changed_at: stamp(row), row: paint::plain(row, &[]) }));
        self.rows = rows.into_iter().map(|row| Stamped { changed_at: stamp(&row), row }).collect();
        self.line_start = paint::line_start(cursor_row, |number| &self.rows[number].row);
        let lost = self.scrolled.drain(..self.scrolled.len().saturating_sub(MOST_SCROLLED));
        self.lost_at = lost.map(|it| it.changed_at).fold(self.lost_at, u64::max);
    }
}
