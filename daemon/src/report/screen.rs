//! Shows a terminal as a person would see it, where its bytes no longer read that way.
//!
//! There are two forms. Of a program that has only gone on downwards, the lines that are new. Of a menu or a
//! full-screen program, the whole screen, with a note on the cursor and the highlights.

use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::account::Report;
use super::excerpt::{Excerpt, Omission, Style};
use crate::model::{Cursor, Highlight, Look, Row, Screen};
use crate::text;

/// Rows that repeat the one above are named instead of shown, if that saves this many bytes, as in an empty box.
const WORTH_NAMING: usize = 200;
/// Room for the line that says which rows do not fit.
const CUT_BYTES: usize = 40;
const MOST_HIGHLIGHTS: usize = 8;
const HIGHLIGHT_CHARS: usize = 50;
const CURSOR_CHARS: usize = 16;

impl Report {
    /// Takes the run's screen, unless the run has ended since with a later one.
    pub fn add_screen(&mut self, screen: Option<Arc<Screen>>) {
        self.screen = self.record.trace.screen.clone().into_iter().chain(screen).max_by_key(|it| it.taken_at);
    }

    /// What the reader has not seen. `None` if the stored lines tell it as well, or if the screen cannot.
    pub(super) fn drawn(&self, style: Style, budget: usize) -> Option<Excerpt> {
        let (seen, is_live) = (style.from, self.record.is_live());
        let screen = self.screen.as_deref().filter(|it| is_live || it.taken_at >= self.record.extent.bytes)?;
        let is_whole = screen.is_alternate || screen.redrawn_at > seen || (is_live && screen.is_menu(seen));
        if screen.lost_at > seen || !(is_whole || screen.drawn_at > seen) {
            return None;
        }
        if screen.taken_at <= seen {
            return Some(self.about(screen, seen));
        }
        let (is_old, max_lines) = (|row: &Row| row.changed_at <= seen, style.max_lines.unwrap_or(usize::MAX));
        let scrolled = &screen.scrolled[screen.scrolled.iter().take_while(|row| is_old(row)).count()..];
        let if_it_fits = |text: String| (text.len() <= budget && text.lines().count() <= max_lines).then_some(text);
        let stdout = match (is_whole, scrolled) {
            (true, []) => cut(lay_out(screen.rows.iter()), max_lines, budget),
            (true, _) => if_it_fits(lay_out(scrolled.iter().chain(&screen.rows)))?,
            (false, _) => {
                let lines = Row::lines(screen.scrolled.iter().chain(&screen.rows)).skip_while(is_old);
                if_it_fits(Vec::from_iter(lines.map(|line| line.text)).join("\n"))?
            }
        };
        let omission = (screen.cleared_at > seen).then_some(Omission::Cleared);
        Some(Excerpt { stdout, omission, screen_top: is_whole.then_some(scrolled.len()), ..self.about(screen, seen) })
    }

    /// The whole screen, for a reader who has asked for it and has been shown `seen` bytes.
    pub fn whole_screen(&self, screen: &Screen, seen: u64, max_lines: Option<usize>, budget: usize) -> Excerpt {
        let stdout = cut(lay_out(screen.rows.iter()), max_lines.unwrap_or(usize::MAX), budget);
        let excerpt = Excerpt { stdout, screen_top: Some(0), ..self.about(screen, seen) };
        // What has scrolled off is left for the next wait.
        let has_scrolled = screen.lost_at > seen || screen.scrolled.iter().any(|row| row.changed_at > seen);
        if has_scrolled { Excerpt { covers: 0..0, ..excerpt } } else { excerpt }
    }

    /// An excerpt without text, which stands for the output up to the screen.
    fn about(&self, screen: &Screen, seen: u64) -> Excerpt {
        let covers = seen..screen.taken_at.min(self.record.extent.bytes).max(seen);
        Excerpt { covers, is_summary: true, ..Excerpt::default() }
    }

    /// What a screen's text does not show. `top` is the number of rows that the text has above the screen's.
    pub(super) fn word_screen(&self, top: usize) -> String {
        let Some(Screen { cursor, highlights, .. }) = self.screen.as_deref() else { return String::new() };
        let mut parts = vec![if self.record.is_live() { "screen" } else { "last screen" }.to_owned()];
        parts.extend((self.record.is_live() && cursor.is_shown).then(|| word_cursor(cursor, top)));
        let (named, others) = highlights.split_at(highlights.len().min(MOST_HIGHLIGHTS));
        for alike in named.chunk_by(|one, next| word_look(one.look) == word_look(next.look)) {
            let places: Vec<_> = alike.iter().map(|highlight| word_highlight(highlight, top)).collect();
            parts.push(format!("{}: {}", word_look(alike[0].look), places.join(", ")));
        }
        parts.extend((!others.is_empty()).then(|| "more is highlighted".to_owned()));
        parts.join("; ")
    }
}

/// A line for each row, without the blanks at the right and at the bottom.
fn lay_out<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let mut rows: Vec<_> = rows.map(|row| with_blanks_for_tabs(row.text.trim_end_matches([' ', '\t']))).collect();
    rows.truncate(rows.iter().rposition(|row| !row.is_empty()).map_or(0, |last| last + 1));
    let (mut text, mut number) = (String::new(), 1);
    for alike in rows.chunk_by(PartialEq::eq) {
        let is_named = alike[1..].iter().map(String::len).sum::<usize>() >= WORTH_NAMING;
        text.extend(alike.iter().take(if is_named { 1 } else { alike.len() }).flat_map(|row| [row, "\n"]));
        if is_named {
            text += &format!("[the same down to row {}]\n", number + alike.len() - 1);
        }
        number += alike.len();
    }
    text
}

/// A full-screen program uses tabs to move the cursor.
fn with_blanks_for_tabs(row: &str) -> String {
    let mut parts = row.split('\t');
    let first = parts.next().unwrap_or_default().to_owned();
    parts
        .fold(first, |text, part| format!("{text}{}{part}", " ".repeat(Row::TAB_WIDTH - text.width() % Row::TAB_WIDTH)))
}

/// Keeps the first and the last rows of a screen that is too large, since its title and its status stand there.
fn cut(text: String, max_lines: usize, budget: usize) -> String {
    let rows: Vec<_> = text.split_inclusive('\n').collect();
    if text.len() <= budget && rows.len() <= max_lines {
        return text;
    }
    let ends = |kept: usize| [&rows[..kept - kept / 3], &rows[rows.len() - kept / 3..]];
    let fits =
        |kept: &usize| ends(*kept).into_iter().flatten().map(|row| row.len()).sum::<usize>() + CUT_BYTES <= budget;
    let kept = (0..=max_lines.min(rows.len() - 1)).rfind(fits).unwrap_or(0);
    let [first, last] = ends(kept).map(|rows| rows.concat());
    format!("{first}[{} rows do not fit]\n{last}", rows.len() - kept)
}

fn word_cursor(Cursor { row, column, rest, .. }: &Cursor, top: usize) -> String {
    let place = format!("cursor at row {}, column {}", top + row + 1, column + 1);
    let is_on_text = rest.starts_with(|character: char| !character.is_whitespace());
    if is_on_text { format!("{place}, on \"{}\"", text::one_line(rest, CURSOR_CHARS)) } else { place }
}

fn word_highlight(Highlight { first_row, last_row, text, .. }: &Highlight, top: usize) -> String {
    let (first, last) = (top + first_row + 1, top + last_row + 1);
    if first < last {
        return format!("rows {first}-{last}");
    }
    format!("row {first} \"{}\"", text::one_line(text, HIGHLIGHT_CHARS))
}

fn word_look(look: Look) -> &'static str {
    match look {
        Look::Inverse | Look::Background => "highlighted",
        Look::Underlined => "underlined",
        Look::Bold => "bold",
        Look::Dim => "dim",
        Look::Plain => "unlike the rest",
        Look::Coloured => "coloured",
    }
}
