//! Finds the text that stands out on a screen, since many menus show their selection by its look alone.

use std::ops::Range;

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::Color;

use super::paint::{is_blank, style};
use crate::model::Look;

/// The most items of a list that stand out by their colour or weight: a selection, and perhaps a title.
const MOST_ODD: usize = 2;
/// From this many on, rows that follow each other with one background are a block, such as a dialog.
const BLOCK: usize = 3;
const MOST: usize = 30;

pub(super) struct Stretch {
    pub rows: Range<usize>,
    /// In its first row.
    pub columns: Range<usize>,
    pub look: Look,
}

/// The rarest first.
pub(super) fn find(rows: &[&[Cell]], shows_cursor: bool) -> Vec<Stretch> {
    let usual = commonest(rows.iter().flat_map(|row| row.iter().map(background)));
    let mut filled = stretches(rows, |cell| Some(background(cell)).filter(|it| Some(*it) != usual));
    filled.sort_by_key(|(_, alike)| alike.len());
    let mut found = Vec::new();
    for (fill @ (_, is_inverse), alike) in filled {
        let look = if is_inverse { Look::Inverse } else { Look::Background };
        let is_filled = |row: &&[Cell]| row.iter().any(|cell| background(cell) == fill);
        for block in alike.chunk_by(|(row, _), (next, _)| rows[*row..*next].iter().all(is_filled)) {
            let (first, last) = (block[0].0, block[block.len() - 1].0);
            let (parts, height) = if last + 1 - first >= BLOCK { (&block[..1], last + 1 - first) } else { (block, 1) };
            found.extend(parts.iter().map(|(row, columns)| Stretch::of(*row..row + height, columns.clone(), look)));
        }
    }
    // A choice within one row, as between Yes and No. Where the cursor shows, it is more likely a link or a heading.
    let is_underlined = |cell: &Cell| (!shows_cursor && cell.flags.intersects(Flags::ALL_UNDERLINES)).then_some(());
    let underlined = stretches(rows, is_underlined).into_iter().flat_map(|(_, alike)| alike);
    let underlined = underlined.map(|(row, columns)| Stretch::of(row..row + 1, columns, Look::Underlined));
    for stretch in underlined.chain(odd_rows(rows)) {
        if !found.iter().any(|other| other.rows.contains(&stretch.rows.start)) {
            found.push(stretch);
        }
    }
    found.truncate(MOST);
    found
}

impl Stretch {
    fn of(rows: Range<usize>, columns: Range<usize>, look: Look) -> Self {
        Self { rows, columns, look }
    }
}

/// The items of a list that differ from the others in colour or weight. Rows are items of one list if the same signs
/// come before their words, so a row that has a pointer is in none, and needs no more said.
fn odd_rows(rows: &[&[Cell]]) -> Vec<Stretch> {
    let words = |row: &[Cell]| {
        let is_word = |cell: &Cell| !is_blank(cell) && cell.c.is_alphanumeric();
        Some(row.iter().position(is_word)?..row.iter().rposition(|cell| !is_blank(cell))? + 1)
    };
    let signs = |row: &[Cell]| words(row).map(|words| String::from_iter(row[..words.start].iter().map(|cell| cell.c)));
    let only_style = |row: &[Cell]| {
        let mut styles = row.iter().filter(|cell| cell.c.is_alphanumeric()).map(style);
        styles.next().filter(|first| styles.all(|other| other == *first))
    };
    let (numbered, plain, mut found) = (Vec::from_iter(rows.iter().enumerate()), style(&Cell::default()), Vec::new());
    for list in numbered.chunk_by(|(_, row), (_, next)| signs(row).is_some() && signs(row) == signs(next)) {
        let styles = || list.iter().map(|(_, row)| only_style(row));
        // Of two that are as common, the plain one is the usual.
        let usual = commonest(styles().chain(styles()).chain([Some(plain)])).flatten();
        let odd: Vec<_> = list.iter().filter(|(_, row)| only_style(row) != usual).collect();
        let stretch = |(number, row): &&(usize, &&[Cell])| {
            let look = match only_style(row)? {
                (.., flags) if flags.contains(Flags::BOLD) => Look::Bold,
                (.., flags) if flags.contains(Flags::DIM) => Look::Dim,
                other if other == plain => Look::Plain,
                _ => Look::Coloured,
            };
            Some(Stretch::of(*number..number + 1, words(row)?, look))
        };
        // Rows with a background have been named already, and the others are the rest.
        let is_unfilled = usual.is_some_and(|(_, fill, flags)| fill == plain.1 && !flags.contains(Flags::INVERSE));
        if is_unfilled && odd.len() <= MOST_ODD && odd.len() < list.len() {
            found.extend(odd.iter().filter_map(stretch));
        }
    }
    found
}

/// A row, and some of its columns.
type Place = (usize, Range<usize>);

/// The colour that fills a cell, and whether that is its text's colour, inverted.
fn background(cell: &Cell) -> (Color, bool) {
    if cell.flags.contains(Flags::INVERSE) { (cell.fg, true) } else { (cell.bg, false) }
}

/// The stretches of text whose cells have one key, gathered by that key. A sign alone, such as a pointer, is none.
fn stretches<K: PartialEq>(rows: &[&[Cell]], key: impl Fn(&Cell) -> Option<K>) -> Vec<(K, Vec<Place>)> {
    let mut groups: Vec<(K, Vec<Place>)> = Vec::new();
    for (number, row) in rows.iter().enumerate() {
        let mut end = 0;
        for cells in row.chunk_by(|cell, next| key(cell) == key(next)) {
            let (start, is_text) = (end, |cell: &Cell| !is_blank(cell));
            end += cells.len();
            let has_words = cells.iter().any(|cell| is_text(cell) && (cell.c.is_alphanumeric() || cell.c == '['));
            let Some(key) = key(&cells[0]).filter(|_| has_words) else { continue };
            let columns = start..start + cells.iter().rposition(is_text).map_or(0, |at| at + 1);
            match groups.iter_mut().find(|(other, _)| *other == key) {
                Some((_, alike)) => alike.push((number, columns)),
                None => groups.push((key, vec![(number, columns)])),
            }
        }
    }
    groups
}

fn commonest<K: PartialEq>(keys: impl Iterator<Item = K>) -> Option<K> {
    let mut counts: Vec<(K, usize)> = Vec::new();
    for key in keys {
        match counts.iter_mut().find(|(other, _)| *other == key) {
            Some((_, count)) => *count += 1,
            None => counts.push((key, 1)),
        }
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(key, _)| key)
}
