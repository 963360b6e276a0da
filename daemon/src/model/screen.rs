//! What a terminal shows at one moment, with its secrets masked.

use serde::{Deserialize, Serialize};

/// Keepers send this to daemons of other versions, and a run's last one is stored.
///
/// Each `…_at` is a length of the run's output. It is news to a reader who has been shown less than that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Screen {
    /// The rows that have scrolled off the top and are news to whoever asked.
    pub scrolled: Vec<Row>,
    /// Down to the last that has text or the cursor.
    pub rows: Vec<Row>,
    pub cursor: Cursor,
    /// The rarest first, since a selection looks like nothing else.
    pub highlights: Vec<Highlight>,
    /// A full-screen program has put the usual screen aside.
    pub is_alternate: bool,
    /// The program reads single keys, and not whole lines.
    pub takes_keys: bool,
    /// It has not yet read all that was typed.
    pub has_unread_keys: bool,
    /// It has asked for the other encoding of the arrow keys.
    pub has_application_keys: bool,
    pub asks_for_password: bool,
    pub taken_at: u64,
    /// When the output last did more than add lines at the end, so that its bytes no longer read as the screen does.
    pub drawn_at: u64,
    /// When a row above the cursor's line last changed.
    pub redrawn_at: u64,
    /// When the latest text was written that the program has since wiped off the screen.
    pub cleared_at: u64,
    /// When the latest row changed that has scrolled too far to be kept.
    pub lost_at: u64,
    /// The escape sequences that draw it on another terminal, if they were asked for.
    pub painted: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    /// Without the blanks at its end, unless the cursor or more of the line follows them.
    pub text: String,
    /// Its line goes on in the next row.
    pub wraps: bool,
    pub changed_at: u64,
}

/// Rows and columns count from 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub row: usize,
    pub column: usize,
    pub is_shown: bool,
    /// The text of its row from there on.
    pub rest: String,
}

/// Text that stands out by its look alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Highlight {
    pub first_row: usize,
    pub last_row: usize,
    pub look: Look,
    /// Of the first row.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    Inverse,
    Background,
    Underlined,
    Bold,
    Dim,
    /// Among rows that are all dim or coloured.
    Plain,
    #[serde(other)]
    Coloured,
}

impl Row {
    /// A tab in its text reaches to the next multiple of this many columns.
    pub const TAB_WIDTH: usize = 8;

    /// Joins the rows that a long line has wrapped into.
    pub fn lines<'a>(mut rows: impl Iterator<Item = &'a Self>) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let mut line = rows.next()?.clone();
            while line.wraps
                && let Some(row) = rows.next()
            {
                line = Self { text: line.text + &row.text, changed_at: line.changed_at.max(row.changed_at), ..*row };
            }
            Some(line)
        })
    }
}

impl Screen {
    /// Whether it shows a menu or a full-screen program that waits for the reader, who has been shown `seen` bytes.
    pub fn is_menu(&self, seen: u64) -> bool {
        let Cursor { row, column, is_shown, .. } = self.cursor;
        let is_new = |it: &&Highlight| self.rows.get(it.first_row).is_some_and(|row| row.changed_at > seen);
        // A shell's prompt may have a background, and its output any colour. But then the cursor stands after a prompt.
        let is_prompt_filled = self.highlights.iter().any(|it| it.first_row == row && it.look == Look::Background);
        let is_selection = |it: &Highlight| {
            it.look == Look::Inverse || column == 0 || (it.look == Look::Background && !is_prompt_filled)
        };
        let has_selection = self.highlights.iter().filter(is_new).any(is_selection);
        let signs = [self.takes_keys, !is_shown, has_selection];
        self.is_alternate || self.rows.len() > row + 1 || signs.into_iter().filter(|sign| *sign).count() > 1
    }

    /// The same without the rows that have scrolled off, which the output has too.
    pub fn without_scrolled(&self) -> Self {
        let lost_at = self.scrolled.iter().map(|row| row.changed_at).fold(self.lost_at, u64::max);
        Self { scrolled: Vec::new(), lost_at, ..self.clone() }
    }
}
