//! Lists, describes, sums and stops runs.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Failure, NamedRun, Parameters, Web, at_most};
use crate::model::{Record, RunId, Status};
use crate::runs::Entry;
use crate::shells::paths;
use crate::store::{Period, Query};

const DAY_SECONDS: u64 = 86_400;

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
) -> Result<Json<Vec<Record>>, Failure> {
    let limit = at_most("limit", filter.limit, 50, 1000)? as usize;
    let names = filter.status.iter().flat_map(|names| names.split(',')).filter(|name| !name.trim().is_empty());
    let wanted = names.map(str::parse).collect::<Result<Vec<Status>, _>>().map_err(Failure::bad_request)?;
    let mut statuses: Vec<_> = Status::ALL.into_iter().filter(|status| wanted.contains(status)).map(Some).collect();
    statuses.extend(wanted.is_empty().then_some(None));
    let directory = filter.directory.filter(|folder| !folder.as_os_str().is_empty());
    if directory.as_ref().is_some_and(|folder| !folder.has_root()) {
        return Err(Failure::bad_request("`directory` must be an absolute path."));
    }
    let list = move |web: &Web| {
        let query = Query {
            search: filter.search.filter(|text| !text.is_empty()),
            within: directory.iter().map(|folder| vec![paths::real(folder)]).collect(),
            before: filter.before,
            limit,
            ..Query::default()
        };
        let mut records = Vec::new();
        for status in statuses {
            records.extend(web.daemon.runs.list(&Query { status, ..query.clone() })?);
        }
        records.sort_by_key(|record| Reverse(record.id));
        records.dedup_by_key(|record| record.id);
        records.truncate(limit);
        Ok(Json(records))
    };
    web.blocking(list).await
}

#[derive(Serialize)]
pub(super) struct Detail {
    #[serde(flatten)]
    record: Record,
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
        Ok(Json(Detail { reply: runs.store.reply(record.id)?, record }))
    };
    web.blocking(describe).await
}

pub(super) async fn stop(State(web): State<Arc<Web>>, NamedRun(entry): NamedRun) -> Result<Json<Record>, Failure> {
    if let Some(run) = entry.live()
        && !run.stop().await
    {
        return Err(Failure::internal("Some processes have not ended, even after KILL."));
    }
    web.blocking(move |_| Ok(Json(entry.record()))).await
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
