//! A run's output for a viewer: a window of numbered lines, and which lines match a pattern.

use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Failure, NamedRun, Parameters, Web, at_most};
use crate::model::Position;
use crate::runs::{Item, Piece};
use crate::{text, tools};

/// Shared out among a window's lines. Of one that is over its share, the start or its first match is shown.
const WINDOW_BYTES: u64 = 1 << 20;
const LONGEST_LINE: u64 = 50_000;
const BEFORE_MATCH: usize = 200;
const MOST_MARKS: usize = 100;
/// How much of a long line's last piece is searched again with the next, for a match that spans the two.
const OVERLAP: usize = 4096;
/// A search answers with what it has after this long, and says where to go on.
const SEARCH_TIME: Duration = Duration::from_millis(300);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct LinesQuery {
    start_line: Option<NonZeroU64>,
    limit: Option<u64>,
    search: Option<String>,
}

impl LinesQuery {
    fn first(&self) -> u64 {
        self.start_line.map_or(1, u64::from)
    }

    fn pattern(&self) -> Result<Option<Regex>, Failure> {
        let given = self.search.as_ref().filter(|text| !text.is_empty());
        given.map(|text| tools::pattern("search", text)).transpose().map_err(Failure::bad_request)
    }
}

#[derive(Default, Serialize)]
pub(super) struct Window {
    lines: Vec<Line>,
    gaps: Vec<Unstored>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    number: u64,
    /// Plain text and matches in turn.
    parts: Vec<String>,
    /// The size of the whole line, if this is only a part of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    whole_bytes: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Unstored {
    first_line: u64,
    last_line: u64,
    bytes: u64,
}

pub(super) async fn window(
    State(web): State<Arc<Web>>,
    NamedRun(entry): NamedRun,
    Parameters(wanted): Parameters<LinesQuery>,
) -> Result<Json<Window>, Failure> {
    let limit = at_most("limit", wanted.limit, 200, 1000)?;
    let end = wanted.first().saturating_add(limit);
    let read = move |_: &Web| {
        let share = (WINDOW_BYTES / entry.record().extent.lines.clamp(1, limit)).min(LONGEST_LINE) as usize;
        let (pattern, mut window, mut seam, mut bytes) = (wanted.pattern()?, Window::default(), Seam::default(), 0);
        entry.lines(Position::Line(wanted.first()), &mut |item| {
            let piece = match item {
                Item::Piece(piece) if piece.line >= end => return ControlFlow::Break(()),
                Item::Piece(piece) => piece,
                Item::Gap(gap) => {
                    let (first_line, last_line, bytes) = (gap.first_line, gap.last_line, gap.bytes);
                    window.gaps.push(Unstored { first_line, last_line, bytes });
                    return ControlFlow::Continue(());
                }
            };
            let line = seam.with_text(piece, |text| Line::new(piece.line, text, pattern.as_ref(), share));
            match window.lines.last_mut().filter(|last| last.number == piece.line) {
                Some(last) => {
                    if last.parts.len() == 1 && line.parts.len() > 1 {
                        *last = line;
                    }
                    bytes += piece.bytes.len() as u64;
                    last.whole_bytes = Some(bytes);
                }
                None => {
                    bytes = piece.bytes.len() as u64;
                    window.lines.push(line);
                }
            }
            ControlFlow::Continue(())
        })?;
        Ok(Json(window))
    };
    web.blocking(read).await
}

impl Line {
    fn new(number: u64, text: &str, pattern: Option<&Regex>, longest: usize) -> Self {
        let found = || pattern.iter().flat_map(|pattern| pattern.find_iter(text)).filter(|found| !found.is_empty());
        let far = found().next().filter(|first| first.end() > longest);
        let start = far.map_or(0, |first| text.floor_char_boundary(first.start().saturating_sub(BEFORE_MATCH)));
        let end = text.floor_char_boundary(start + longest);
        let (mut parts, mut at) = (Vec::new(), start);
        for found in found().take_while(|found| found.start() < end).take(MOST_MARKS) {
            let until = found.end().min(end);
            parts.extend([&text[at..found.start()], &text[found.start()..until]].map(str::to_owned));
            at = until;
        }
        parts.push(text[at..end].to_owned());
        Self { number, parts, whole_bytes: (end - start < text.len()).then_some(text.len() as u64) }
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Matches {
    lines: Vec<u64>,
    /// Where to go on, if the search has not reached the end.
    next_line: Option<u64>,
}

pub(super) async fn matches(
    State(web): State<Arc<Web>>,
    NamedRun(entry): NamedRun,
    Parameters(wanted): Parameters<LinesQuery>,
) -> Result<Json<Matches>, Failure> {
    let limit = at_most("limit", wanted.limit, 1000, 100_000)? as usize;
    let search = move |_: &Web| {
        let pattern = wanted.pattern()?.ok_or_else(|| Failure::bad_request("`search` is missing."))?;
        let (mut found, mut seam, deadline) = (Matches::default(), Seam::default(), Instant::now() + SEARCH_TIME);
        let mut last_line = None;
        entry.lines(Position::Line(wanted.first()), &mut |item| {
            let Item::Piece(piece) = item else { return ControlFlow::Continue(()) };
            let is_next_line = last_line.replace(piece.line).is_some_and(|last| last != piece.line);
            if is_next_line && (found.lines.len() >= limit || Instant::now() > deadline) {
                found.next_line = Some(piece.line);
                return ControlFlow::Break(());
            }
            if seam.with_text(piece, |text| pattern.is_match(text)) && found.lines.last() != Some(&piece.line) {
                found.lines.push(piece.line);
            }
            ControlFlow::Continue(())
        })?;
        Ok(Json(found))
    };
    web.blocking(search).await
}

/// The end of the last piece, while its line goes on.
#[derive(Default)]
struct Seam {
    bytes: Vec<u8>,
    end: u64,
}

impl Seam {
    fn with_text<T>(&mut self, piece: Piece, read: impl FnOnce(&str) -> T) -> T {
        let joined = (!self.bytes.is_empty() && self.end == piece.offset).then(|| [&self.bytes, piece.bytes].concat());
        let result = read(text::plain(joined.as_deref().unwrap_or(piece.bytes)).trim_end_matches('\n'));
        self.bytes.clear();
        if !piece.ends_line() {
            self.bytes.extend_from_slice(&piece.bytes[piece.bytes.len().saturating_sub(OVERLAP)..]);
            self.end = piece.end();
        }
        result
    }
}
