//! A run's output as text, whole or by range, and as a stream while it grows.

use std::num::NonZeroU64;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::json;

use super::{Failure, NamedRun, Parameters, Web, event, events};
use crate::output::{Follow, Form, Item, Selection};
use crate::report::Row;
use crate::runs::Entry;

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
    Ok(([(header::CONTENT_TYPE, kind)], Body::from_stream(batches(&web, entry, range, false)?)).into_response())
}

pub(super) async fn stream(
    State(web): State<Arc<Web>>,
    NamedRun(entry): NamedRun,
    Parameters(range): Parameters<Range>,
) -> Result<Response, Failure> {
    let batches = batches(&web, entry.clone(), range, true)?;
    let output = batches.and_then(async |bytes| event("output", json!({"text": String::from_utf8_lossy(&bytes)})));
    let reader = Arc::clone(&web);
    let end = async move { reader.blocking(move |_| event("end", Row::from(entry.record()))).await };
    Ok(events(&web, output.chain(stream::once(end))))
}

/// A gap is told on a line of its own, except among raw bytes.
fn batches(
    web: &Web,
    entry: Entry,
    range: Range,
    follows: bool,
) -> Result<impl Stream<Item = Result<Vec<u8>, Failure>> + use<>, Failure> {
    let (first, last) = (range.start_line.map_or(1, u64::from), range.end_line.map_or(u64::MAX, u64::from));
    if first > last {
        return Err(Failure::bad_request(format!("startLine {first} is after endLine {last}.")));
    }
    let form = Form { raw: range.raw, follows, whole_lines: true };
    let follow = Follow::new(entry, Selection::lines(first, last), form, Some(Arc::clone(&web.threads)));
    let mut is_inside_line = false;
    let batches = stream::try_unfold(follow, Follow::next).map_ok(move |item| {
        let bytes = match item {
            Item::Text(bytes) => bytes,
            Item::Gap(_) if range.raw => Vec::new(),
            Item::Gap(gap) => format!("{}{gap}\n", if is_inside_line { "\n" } else { "" }).into_bytes(),
        };
        is_inside_line = !bytes.ends_with(b"\n");
        bytes
    });
    Ok(batches.try_filter(|bytes| std::future::ready(!bytes.is_empty())).err_into())
}
