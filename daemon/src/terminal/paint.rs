//! Turns a row of cells into text: plain for a reply, or with its colours for a person's terminal.

use std::fmt::Write;

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{Color, NamedColor};

use crate::model::Row;

/// The styles that are passed on, with their codes.
const STYLES: [(Flags, u8); 6] = [
    (Flags::BOLD, 1),
    (Flags::DIM, 2),
    (Flags::ITALIC, 3),
    (Flags::ALL_UNDERLINES, 4),
    (Flags::INVERSE, 7),
    (Flags::STRIKEOUT, 9),
];

#[derive(Clone)]
pub(super) struct Painted {
    pub text: String,
    pub wraps: bool,
    /// It has text in its last column, which the next row may continue although the program has placed that by itself.
    pub is_full: bool,
}

/// A code to put before the cell of a column.
pub(super) type Tag = (usize, String);

pub(super) fn is_blank(cell: &Cell) -> bool {
    cell.flags.contains(Flags::HIDDEN)
        || (matches!(cell.c, ' ' | '\t') && !cell.flags.contains(Flags::WIDE_CHAR_SPACER))
}

fn wraps(row: &[Cell]) -> bool {
    row.last().is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE))
}

/// The row in which the line of row `number` began. `row` gives the cells of a row.
pub(super) fn line_start<'a>(number: usize, row: impl Fn(usize) -> &'a [Cell]) -> usize {
    number - (0..number).rev().take_while(|above| wraps(row(*above))).count()
}

/// A tab stays one, unless something has been written into its stretch.
pub(super) fn plain(row: &[Cell], tags: &[Tag]) -> Painted {
    let mut tab_end = 0;
    paint(row, tags, is_blank, |column, text| {
        let stop = (column / Row::TAB_WIDTH + 1) * Row::TAB_WIDTH;
        let is_untagged = || !tags.iter().any(|(at, _)| (column + 1..stop).contains(at));
        if row[column].c == '\t' && row.get(column..stop).is_some_and(|it| it.iter().all(is_blank)) && is_untagged() {
            text.extend((column >= tab_end).then_some('\t'));
            tab_end = stop;
        } else if column >= tab_end {
            push_text(&row[column], text);
        }
    })
}

pub(super) fn coloured(row: &[Cell], tags: &[Tag]) -> Painted {
    let (unstyled, mut last) = (style(&Cell::default()), None);
    let is_unseen = |cell: &Cell| is_blank(cell) && style(cell) == unstyled;
    paint(row, tags, is_unseen, |column, text| {
        let (foreground, background, flags) = style(&row[column]);
        if last.replace((foreground, background, flags)) != Some((foreground, background, flags)) {
            text.push_str("\x1b[0");
            STYLES.iter().filter(|(flag, _)| flags.intersects(*flag)).for_each(|(_, code)| _ = write!(text, ";{code}"));
            text.push('m');
            push_colour(foreground, 30, text);
            push_colour(background, 40, text);
        }
        push_text(&row[column], text);
    })
}

/// All that sets the look of a cell.
pub(super) fn style(cell: &Cell) -> (Color, Color, Flags) {
    (cell.fg, cell.bg, STYLES.iter().fold(Flags::empty(), |flags, (flag, _)| flags | (cell.flags & *flag)))
}

fn paint(
    row: &[Cell],
    tags: &[Tag],
    is_padding: impl Fn(&Cell) -> bool,
    mut push_cell: impl FnMut(usize, &mut String),
) -> Painted {
    let text_end =
        if wraps(row) { row.len() } else { row.iter().rposition(|it| !is_padding(it)).map_or(0, |at| at + 1) };
    let (end, mut text) = (tags.iter().map(|(column, _)| *column).fold(text_end, usize::max), String::new());
    for column in 0..=end {
        tags.iter().filter(|(at, _)| *at == column).for_each(|(_, code)| text.push_str(code));
        if column < end {
            push_cell(column, &mut text);
        }
    }
    Painted { text, wraps: wraps(row), is_full: wraps(row) || row.last().is_some_and(|cell| !is_blank(cell)) }
}

fn push_text(cell: &Cell, text: &mut String) {
    if cell.flags.intersects(Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER) {
        return;
    }
    text.push(if is_blank(cell) || cell.c.is_control() { ' ' } else { cell.c });
    text.extend(cell.zerowidth().into_iter().flatten().filter(|character| !character.is_control()));
}

/// `base` is 30 for the text's colour, and 40 for the background's.
fn push_colour(colour: Color, base: usize, text: &mut String) {
    let _ = match colour {
        Color::Named(name) if name <= NamedColor::White => write!(text, "\x1b[{}m", base + name as usize),
        Color::Named(name) if name <= NamedColor::BrightWhite => write!(text, "\x1b[{}m", base + 52 + name as usize),
        Color::Named(_) => Ok(()),
        Color::Indexed(index) => write!(text, "\x1b[{};5;{index}m", base + 8),
        Color::Spec(rgb) => write!(text, "\x1b[{};2;{};{};{}m", base + 8, rgb.r, rgb.g, rgb.b),
    };
}
