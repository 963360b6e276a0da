//! Takes the screen as a value, and masks it.
//!
//! A mask changes the length of a row. So the cursor and the highlights go through the masker as tags in the text. A
//! tag has the form of a colour code, which the masker looks through, and which no cell can hold.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::Cell;
use serde::{Deserialize, Serialize};

use super::changes::Changes;
use super::emulator::Terminal;
use super::highlights::{self, Stretch};
use super::paint::{self, Painted, Tag};
use crate::model::{Cursor, Highlight, Row, Screen};
use crate::redact::waits_for_password;
use crate::sys::InputModes;

const CURSOR: usize = 900;
/// Stands between two rows that may be one line.
const JOINT: usize = 990;
/// With twice its number added, the start of a highlight. One more is its end.
const HIGHLIGHT: usize = 1000;
/// The modes that change what a terminal sends, and whether it shows its cursor.
const MODES: [(TermMode, u16); 3] =
    [(TermMode::APP_CURSOR, 1), (TermMode::BRACKETED_PASTE, 2004), (TermMode::SHOW_CURSOR, 25)];

/// What a look is to give beside the screen's rows.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Wanted {
    /// The rows that have scrolled off, from the first that is news to a reader of so many bytes.
    pub scrolled_since: Option<u64>,
    pub painted: bool,
}

pub struct Mask<'a> {
    pub apply: &'a mut dyn FnMut(&[u8]) -> Vec<u8>,
    /// The end of the output that may be the start of a secret.
    pub held_back: &'a [u8],
}

impl Terminal {
    /// `length` is that of the stored output, which grows too when text that was held back is let go.
    pub fn snapshot(&mut self, wanted: Wanted, modes: InputModes, mut mask: Mask, length: u64) -> Screen {
        self.now = self.now.max(length);
        if let Some(seen) = wanted.scrolled_since.filter(|_| self.has(TermMode::ALT_SCREEN)) {
            self.passed_over_at = self.passed_over_at.min(seen);
        }
        self.update(&String::from_utf8_lossy(mask.held_back));
        let ((row, column), changes, is_shown) = (self.cursor(), self.changes(), self.has(TermMode::SHOW_CURSOR));
        let (above, context) = changes.scrolled_since(wanted.scrolled_since.unwrap_or(u64::MAX));
        let cells: Vec<&[Cell]> = changes.rows.iter().map(|it| &it.row[..]).collect();
        let stretches = highlights::find(&cells, is_shown);

        let mut masked = |paint: fn(&[Cell], &[Tag]) -> Painted, stretches: &[Stretch]| {
            let tags = |at| Vec::from_iter(tags_of(stretches, at).chain((at == row).then(|| (column, tag(CURSOR)))));
            let on_screen = cells.iter().enumerate().map(|(at, cells)| paint(cells, &tags(at)));
            let mut above = mask.rows(above.iter().map(|it| it.row.clone()).chain(on_screen).collect());
            let on_screen = above.split_off(above.len() - cells.len());
            (above, on_screen)
        };
        let (texts_above, texts) = masked(paint::plain, &stretches);
        let painted = wanted.painted.then(|| self.frame(&masked(paint::coloured, &[]).1));

        let mut rows: Vec<_> = texts.iter().zip(&changes.rows).map(|(text, it)| dated(text, it.changed_at)).collect();
        rows.truncate(rows.iter().rposition(|it| !it.text.is_empty()).unwrap_or(0).max(row) + 1);
        let highlight = |(nth, Stretch { rows, look, .. }): (usize, &Stretch)| {
            let text = tagged(&texts[rows.start].text, HIGHLIGHT + 2 * nth).trim().to_owned();
            Highlight { first_row: rows.start, last_row: rows.end - 1, look: *look, text }
        };
        Screen {
            scrolled: texts_above
                .iter()
                .zip(above)
                .skip(context)
                .map(|(text, it)| dated(text, it.changed_at))
                .collect(),
            rows,
            cursor: Cursor { row, column, is_shown, rest: tagged(&texts[row].text, CURSOR) },
            highlights: stretches.iter().enumerate().map(highlight).collect(),
            is_alternate: self.has(TermMode::ALT_SCREEN),
            takes_keys: !modes.takes_lines,
            has_unread_keys: modes.has_unread,
            has_application_keys: self.has(TermMode::APP_CURSOR),
            asks_for_password: waits_for_password(&self.prompt(), modes.echoes, modes.takes_lines),
            taken_at: self.now,
            drawn_at: self.drawn_at,
            redrawn_at: changes.redrawn_at,
            cleared_at: self.cleared_at,
            lost_at: changes.lost_at,
            painted: painted.unwrap_or_default(),
        }
    }

    /// The cursor's line up to the cursor. It is not masked, so it may be judged but not shown.
    pub fn prompt(&self) -> String {
        let ((row, column), grid) = (self.cursor(), self.term.grid());
        let cells = |row: usize| &grid[Line(row as i32)][..];
        let first = paint::line_start(row, cells);
        (first..row).map(cells).chain([&cells(row)[..column]]).map(|cells| paint::plain(cells, &[]).text).collect()
    }

    /// Its row and column. After a character in the last column, that is one past the last.
    fn cursor(&self) -> (usize, usize) {
        let cursor = &self.term.grid().cursor;
        (cursor.point.line.0 as usize, cursor.point.column.0 + usize::from(cursor.input_needs_wrap))
    }

    fn changes(&self) -> &Changes {
        if self.has(TermMode::ALT_SCREEN) { &self.alternate } else { &self.usual }
    }

    /// Moves what the emulator has into the record of changes, without the text that is held back.
    fn update(&mut self, held_back: &str) {
        let ((row, column), is_alternate, grid) = (self.cursor(), self.has(TermMode::ALT_SCREEN), self.term.grid());
        let mut rows: Vec<_> = (0..grid.screen_lines() as i32).map(|line| grid[Line(line)][..].to_vec()).collect();
        let before_cursor = rows[..=row].iter_mut().flatten().rev().skip(grid.columns() - column);
        let held: Vec<_> = before_cursor.take(held_back.chars().count()).collect();
        if held.iter().map(|cell| cell.c).eq(held_back.chars().rev()) {
            held.into_iter().for_each(|cell| cell.c = ' ');
        }
        let scrolled = (grid.topmost_line().0..0).map(|line| &grid[Line(line)][..]);
        if is_alternate { &mut self.alternate } else { &mut self.usual }.update(scrolled, rows, row, self.now);
        self.term.grid_mut().clear_history();
    }

    /// What draws these rows on another terminal. The cursor's place is saved as it is passed, and restored at the end.
    fn frame(&self, rows: &[Painted]) -> String {
        let row = |(at, row): (usize, &Painted)| format!("\x1b[{}H\x1b[m\x1b[K{}", at + 1, row.text);
        let rows = rows.iter().enumerate().map(row).collect::<String>().replace(&tag(CURSOR), "\x1b7");
        let modes = MODES.map(|(mode, number)| format!("\x1b[?{number}{}", if self.has(mode) { 'h' } else { 'l' }));
        format!("\x1b[?25l{rows}\x1b8\x1b[m{}", modes.concat())
    }
}

impl Mask<'_> {
    /// Full rows are first masked joined, for a secret that goes on in the next row, and then apart, for one that only
    /// seemed to be the rest of a word.
    fn rows(&mut self, rows: Vec<Painted>) -> Vec<Painted> {
        let joint = tag(JOINT);
        let text: String = rows.iter().flat_map(|row| [&*row.text, if row.is_full { &*joint } else { "\n" }]).collect();
        let mut masked = |text: &str| String::from_utf8_lossy(&(self.apply)(text.as_bytes())).into_owned();
        let joined = masked(&text);
        let apart = if joined.contains(&joint) { masked(&joined.replace(&joint, "\n")) } else { joined };
        let mut texts = apart.split('\n');
        rows.into_iter().map(|row| Painted { text: texts.next().unwrap_or_default().to_owned(), ..row }).collect()
    }
}

fn tag(number: usize) -> String {
    format!("\x1b[{number}m")
}

fn tags_of(stretches: &[Stretch], row: usize) -> impl Iterator<Item = Tag> {
    let here = stretches.iter().enumerate().filter(move |(_, stretch)| stretch.rows.start == row);
    here.flat_map(|(nth, it)| {
        [(it.columns.start, tag(HIGHLIGHT + 2 * nth)), (it.columns.end, tag(HIGHLIGHT + 2 * nth + 1))]
    })
}

fn dated(row: &Painted, changed_at: u64) -> Row {
    Row { text: untagged(&row.text), wraps: row.wraps, changed_at }
}

/// The text from the tag of this number to the tag of the next, or else to the end.
fn tagged(text: &str, number: usize) -> String {
    let rest = text.split_once(&tag(number)).map_or("", |(_, rest)| rest);
    untagged(rest.split_once(&tag(number + 1)).map_or(rest, |(inside, _)| inside))
}

fn untagged(text: &str) -> String {
    let mut parts = text.split('\x1b');
    parts.next().into_iter().chain(parts.filter_map(|part| Some(part.split_once('m')?.1))).collect()
}
