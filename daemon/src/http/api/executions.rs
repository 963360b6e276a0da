//! Lists, describes, sums and stops runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Failure, NamedRun, Parameters, Web, at_most};
use crate::model::{RunId, Status};
use crate::output::Deadline;
use crate::report::Row;
use crate::runs::Entry;
use crate::shells::paths;
use crate::store::{Found, Listing, Period, Query, Sent};

const DAY_SECONDS: u64 = 86_400;
/// A search answers with what it has after this long, and this header says where to go on.
const SEARCH_TIME: Duration = Duration::from_secs(2);
const GO_ON_BEFORE: &str = "shellkeep-before";
const REPLIES_AT_ONCE: u32 = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Filter {
    search: Option<String>,
    /// Several are separated by commas.
    status: Option<String>,
    directory: Option<PathBuf>,
    before: Option<RunId>,
    limit: Option<u64>,
}

pub(super) async fn list(
    State(web): State<Arc<Web>>,
    Parameters(filter): Parameters<Filter>,
) -> Result<Response, Failure> {
    let names = filter.status.iter().flat_map(|names| names.split(',')).filter(|name| !name.trim().is_empty());
    let wanted = names.map(str::parse).collect::<Result<Vec<Status>, _>>().map_err(Failure::bad_request)?;
    let mut query = Query {
        search: filter.search.filter(|text| !text.is_empty()),
        status: Status::ALL.into_iter().filter(|status| wanted.contains(status)).collect(),
        before: filter.before,
        limit: at_most("limit", filter.limit, 50, 1000)? as usize,
        ..Query::default()
    };
    query.check().map_err(Failure::bad_request)?;
    let directory = filter.directory.filter(|folder| !folder.as_os_str().is_empty());
    if directory.as_ref().is_some_and(|folder| !folder.has_root()) {
        return Err(Failure::bad_request("`directory` must be an absolute path."));
    }
    let deadline = Deadline::after(SEARCH_TIME);
    let _cancels_with_the_request = deadline.cancelled.clone().drop_guard();
    let list = move |web: &Web| {
        query.within.extend(directory.map(|folder| vec![paths::real(&folder)]));
        let Listing { found, unsearched_before } = web.daemon.runs.list(&query, &|| deadline.has_passed())?;
        let rows: Vec<_> = found.into_iter().map(|found| Row::of(&web.daemon.runs, found)).collect();
        Ok((unsearched_before.map(|id| [(GO_ON_BEFORE, id.to_string())]), Json(rows)).into_response())
    };
    web.searching(list).await
}

#[derive(Serialize)]
pub(super) struct Detail {
    #[serde(flatten)]
    row: Row,
    /// What the agent that started the run was shown.
    reply: Option<String>,
}

pub(super) async fn one(State(web): State<Arc<Web>>, NamedRun(entry): NamedRun) -> Result<Json<Detail>, Failure> {
    if matches!(entry, Entry::InFolder(_)) {
        web.daemon.runs.archiver.flush().await;
    }
    let describe = move |web: &Web| {
        let runs = &web.daemon.runs;
        let record = runs.find(entry.id()).unwrap_or(entry).record();
        let reply = runs.store.replies(record.id, 0, 1)?.pop().filter(|sent| sent.is_first).map(|sent| sent.text);
        Ok(Json(Detail { reply, row: Row::of(runs, Found { record, line: None }) }))
    };
    web.blocking(describe).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Skip {
    #[serde(default)]
    skip: u32,
}

pub(super) async fn replies(
    State(web): State<Arc<Web>>,
    NamedRun(entry): NamedRun,
    Parameters(Skip { skip }): Parameters<Skip>,
) -> Result<Json<Vec<Sent>>, Failure> {
    web.daemon.runs.archiver.flush().await;
    web.blocking(move |web| Ok(Json(web.daemon.runs.store.replies(entry.id(), skip, REPLIES_AT_ONCE)?))).await
}

pub(super) async fn stop(State(web): State<Arc<Web>>, NamedRun(entry): NamedRun) -> Result<Json<Row>, Failure> {
    if let Some(run) = entry.live()
        && !run.stop().await
    {
        return Err(Failure::internal("Some processes have not ended, even after KILL."));
    }
    web.blocking(move |_| Ok(Json(entry.record().into()))).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Span {
    since: Option<DateTime<Utc>>,
    seconds: Option<u64>,
}

pub(super) async fn activity(
    State(web): State<Arc<Web>>,
    Parameters(span): Parameters<Span>,
) -> Result<Json<Vec<Period>>, Failure> {
    let length = TimeDelta::seconds(at_most("seconds", span.seconds, DAY_SECONDS, 366 * DAY_SECONDS)? as i64);
    web.daemon.runs.archiver.flush().await;
    web.blocking(move |web| Ok(Json(web.daemon.runs.store.periods(span.since.unwrap_or_default(), length)?))).await
}

/// What the page needs to know of this machine.
pub(super) async fn about(State(web): State<Arc<Web>>) -> Result<Json<Value>, Failure> {
    let describe = |web: &Web| {
        let home = std::env::home_dir().map(|home| paths::real(&home).to_string_lossy().into_owned());
        let keeps_history = web.daemon.settings.settings().ok().is_none_or(|settings| settings.history.enabled);
        Ok(Json(json!({"home": home, "keepsHistory": keeps_history})))
    };
    web.blocking(describe).await
}
