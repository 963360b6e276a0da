//! A run's output for a viewer: a window of numbered lines, and which lines match a pattern.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};

use super::{Failure, NamedRun, Parameters, Web, at_most};
use crate::http::REQUEST_TIME;
use crate::model::Position;
use crate::output::{Cursor, Deadline, Gap, Item, Line, Lines, Pattern, Resume, Search, Selection};

/// Shared out among a window's lines. Of one that is over its share, the start or its first match is shown.
const WINDOW_BYTES: u64 = 1 << 20;
const LONGEST_LINE: u64 = 50_000;
const MOST_MARKS: usize = 100;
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

    fn pattern(&self) -> Result<Option<Pattern>, Failure> {
        let given = self.search.as_ref().filter(|text| !text.is_empty());
        given.map(|text| Pattern::new("search", text, true)).transpose().map_err(Failure::bad_request)
    }
}

#[derive(Default, Serialize)]
pub(super) struct Window {
    lines: Vec<MarkedLine>,
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MarkedLine {
    number: u64,
    /// Plain text and matches in turn.
    parts: Vec<String>,
    /// The size of the whole line, if this is only a part of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    whole_bytes: Option<u64>,
}

pub(super) async fn window(
    State(web): State<Arc<Web>>,
    NamedRun(entry): NamedRun,
    Parameters(query): Parameters<LinesQuery>,
) -> Result<Json<Window>, Failure> {
    let (limit, deadline) = (at_most("limit", query.limit, 200, 1000)?, Deadline::after(REQUEST_TIME));
    let _cancels_with_the_request = deadline.cancelled.clone().drop_guard();
    let read = move |_: &Web| {
        let ((record, output), pattern) = (entry.snapshot()?, query.pattern()?);
        let share = (WINDOW_BYTES / record.extent.lines.clamp(1, limit)).min(LONGEST_LINE) as usize;
        let selection = Selection::lines(query.first(), query.first().saturating_add(limit - 1));
        let cursor = Cursor::open(&output, selection, entry.returns())?;
        let (mut lines, mut window) = (Lines::new(cursor, share, pattern.clone(), deadline), Window::default());
        while let Some(item) = lines.read()? {
            match item {
                Item::Text(line) => window.lines.push(marked(&line, pattern.as_ref())),
                Item::Gap(gap) => window.gaps.push(gap),
            }
        }
        Ok(Json(window))
    };
    web.searching(read).await
}

fn marked(line: &Line, pattern: Option<&Pattern>) -> MarkedLine {
    let (text, mut parts, mut at) = (&line.text, Vec::new(), 0);
    let found = pattern.filter(|_| line.is_match).into_iter().flat_map(|pattern| pattern.regex.find_iter(text));
    for found in found.filter(|found| !found.is_empty()).take(MOST_MARKS) {
        parts.extend([&text[at..found.start()], found.as_str()].map(str::to_owned));
        at = found.end();
    }
    parts.push(text[at..].to_owned());
    MarkedLine { number: line.number, parts, whole_bytes: line.is_clipped().then_some(line.bytes) }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Matches {
    lines: Vec<u64>,
    /// Where to go on, if the search has not reached the end.
    next_line: Option<u64>,
}

pub(super) async fn matches(
    State(web): State<Arc<Web>>,
    NamedRun(entry): NamedRun,
    Parameters(query): Parameters<LinesQuery>,
) -> Result<Json<Matches>, Failure> {
    let (limit, deadline) = (at_most("limit", query.limit, 1000, 100_000)? as usize, Deadline::after(SEARCH_TIME));
    let _cancels_with_the_request = deadline.cancelled.clone().drop_guard();
    let search = move |_: &Web| {
        let pattern = query.pattern()?.ok_or_else(|| Failure::bad_request("`search` is missing."))?;
        let (search, (record, output)) = (Search { pattern, context: 0, deadline }, entry.snapshot()?);
        let (mut from, mut found, returns) = (Position::Line(query.first()), Vec::new(), entry.returns());
        loop {
            let mut lines = search.matches(Cursor::open(&output, Selection::starting_at(from), returns)?, 0);
            while found.len() < limit
                && let Some(item) = lines.read()?
            {
                found.extend(item.text().map(|line| line.number));
            }
            let next_line = match lines.stopped_at {
                // The caller can only go on from the start of a line.
                Some(Resume { offset: Some(offset), .. }) if !search.deadline.cancelled.is_cancelled() => {
                    from = Position::Offset(offset);
                    continue;
                }
                Some(stop) => Some(stop.line),
                None => found.get(limit - 1).filter(|last| **last < record.extent.lines).map(|last| last + 1),
            };
            return Ok(Json(Matches { lines: found, next_line }));
        }
    };
    web.searching(search).await
}
