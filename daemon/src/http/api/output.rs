//! A run's output as text, whole or by range, and as a stream while it grows.

use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::json;

use super::{Failure, NamedRun, Parameters, Web, event, events};
use crate::model::Position;
use crate::runs::{Entry, Item};
use crate::text;

const BATCH_BYTES: usize = 512 << 10;
/// Lets a flood of output gather between looks.
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Range {
    start_line: Option<NonZeroU64>,
    end_line: Option<NonZeroU64>,
    #[serde(default)]
    raw: bool,
}

pub(super) async fn text(
    State(web): State<Arc<Web>>,
    NamedRun(entry): NamedRun,
    Parameters(range): Parameters<Range>,
) -> Result<Response, Failure> {
    let kind = if range.raw { "application/octet-stream" } else { "text/plain; charset=utf-8" };
    let body = Body::from_stream(Reader::new(entry, range)?.batches(web, false));
    Ok(([(header::CONTENT_TYPE, kind)], body).into_response())
}

pub(super) async fn stream(
    State(web): State<Arc<Web>>,
    NamedRun(entry): NamedRun,
    Parameters(range): Parameters<Range>,
) -> Result<Response, Failure> {
    let batches = Reader::new(entry.clone(), range)?.batches(Arc::clone(&web), true);
    let output = batches.and_then(async |bytes| event("output", json!({"text": String::from_utf8_lossy(&bytes)})));
    let reader = Arc::clone(&web);
    let end = async move { reader.blocking(move |_| event("end", entry.record())).await };
    Ok(events(&web, output.chain(stream::once(end))))
}

struct Reader {
    entry: Entry,
    /// `None` when the range has been read.
    from: Option<Position>,
    last_line: u64,
    raw: bool,
}

impl Reader {
    fn new(entry: Entry, range: Range) -> Result<Self, Failure> {
        let (first, last_line) = (range.start_line.map_or(1, u64::from), range.end_line.map_or(u64::MAX, u64::from));
        if first > last_line {
            return Err(Failure::bad_request(format!("startLine {first} is after endLine {last_line}.")));
        }
        Ok(Self { entry, from: Some(Position::Line(first)), last_line, raw: range.raw })
    }

    /// Each batch is read only when the client has taken the one before.
    fn batches(self, web: Arc<Web>, follow: bool) -> impl Stream<Item = Result<Vec<u8>, Failure>> {
        stream::try_unfold((web, self), move |(web, mut reader)| async move {
            while let Some(from) = reader.from {
                let followed = reader.entry.live().filter(|_| follow).cloned();
                let (news, has_more_to_come) = (followed.as_ref().map(|run| run.news()), followed.is_some());
                let batch;
                (batch, reader) = web.blocking(move |_| Ok((reader.read(from, has_more_to_come)?, reader))).await?;
                if !batch.is_empty() {
                    return Ok(Some((batch, (web, reader))));
                }
                let Some((run, news)) = followed.zip(news).filter(|_| reader.from.is_some()) else { break };
                tokio::select! {
                    () = news => tokio::time::sleep(BETWEEN_LOOKS).await,
                    () = run.finished() => {}
                }
            }
            Ok(None)
        })
    }

    /// Text is cleaned line by line, so while more is to come half a line waits for its rest. Blocks.
    fn read(&mut self, from: Position, has_more_to_come: bool) -> std::io::Result<Vec<u8>> {
        let (mut batch, mut gap) = (Vec::new(), None);
        self.entry.lines(from, &mut |item| {
            let piece = match item {
                Item::Gap(found) => {
                    gap = Some(found).filter(|gap| !self.raw && gap.first_line <= self.last_line);
                    return ControlFlow::Continue(());
                }
                Item::Piece(piece) => piece,
            };
            if let Some(gap) = gap.take() {
                let ending = if batch.last().is_some_and(|&byte| byte != b'\n') { "\n" } else { "" };
                batch.extend_from_slice(format!("{ending}{gap}\n").as_bytes());
                self.from = Some(Position::Offset(piece.offset));
            }
            if piece.line > self.last_line {
                self.from = None;
                return ControlFlow::Break(());
            }
            let is_half = has_more_to_come && !piece.ends_line() && piece.bytes.len() < BATCH_BYTES;
            if is_half {
                // Only a gap can follow it, and then the line is lost in that.
                return ControlFlow::Continue(());
            }
            match self.raw {
                true => batch.extend_from_slice(piece.bytes),
                false => batch.extend_from_slice(text::plain(piece.bytes).as_bytes()),
            }
            let is_last = piece.line == self.last_line && piece.ends_line();
            self.from = (!is_last).then_some(Position::Offset(piece.end()));
            if is_last || batch.len() >= BATCH_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(batch)
    }
}
