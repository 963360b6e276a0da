//! `/api`: the owner's view of every run.

mod changes;
mod executions;
mod lines;
mod output;
mod projects;

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use axum::routing::{get, post};
use futures_util::{Stream, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Failure, Web};
use crate::runs::Entry;

pub(super) fn routes() -> Router<Arc<Web>> {
    Router::new()
        .route("/about", get(executions::about))
        .route("/activity", get(executions::activity))
        .route("/executions", get(executions::list))
        .route("/executions/stream", get(changes::stream))
        .route("/executions/{id}", get(executions::one))
        .route("/executions/{id}/replies", get(executions::replies))
        .route("/executions/{id}/stop", post(executions::stop))
        .route("/executions/{id}/output", get(output::text))
        .route("/executions/{id}/stream", get(output::stream))
        .route("/executions/{id}/lines", get(lines::window))
        .route("/executions/{id}/matches", get(lines::matches))
        .route("/projects", get(projects::list))
        .fallback(Failure::no_such_path)
}

/// The run that the path names.
struct NamedRun(Entry);

impl FromRequestParts<Arc<Web>> for NamedRun {
    type Rejection = Failure;

    async fn from_request_parts(head: &mut Parts, web: &Arc<Web>) -> Result<Self, Failure> {
        let Path(id) = Path::<String>::from_request_parts(head, web).await?;
        let id = id.parse().map_err(|why| Failure(StatusCode::NOT_FOUND, why))?;
        web.blocking(move |web| Ok(Self(web.daemon.runs.find(id)?))).await
    }
}

/// The query string, refused in the API's own form.
struct Parameters<T>(T);

impl<T: DeserializeOwned> FromRequestParts<Arc<Web>> for Parameters<T> {
    type Rejection = Failure;

    async fn from_request_parts(head: &mut Parts, _: &Arc<Web>) -> Result<Self, Failure> {
        Ok(Self(Query::try_from_uri(&head.uri)?.0))
    }
}

fn at_most(name: &str, given: Option<u64>, usual: u64, most: u64) -> Result<u64, Failure> {
    let within = Some(given.unwrap_or(usual)).filter(|count| (1..=most).contains(count));
    within.ok_or_else(|| Failure::bad_request(format!("`{name}` must be from 1 to {most}.")))
}

fn event(name: &str, data: impl Serialize) -> Result<Event, Failure> {
    Event::default().event(name).json_data(data).map_err(Failure::internal)
}

/// Server-sent events, until the daemon closes.
fn events(web: &Web, stream: impl Stream<Item = Result<Event, Failure>> + Send + 'static) -> Response {
    let stream = stream.take_until(web.daemon.closing.clone().cancelled_owned());
    Sse::new(stream).keep_alive(KeepAlive::default()).into_response()
}
