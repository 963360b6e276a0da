//! A stream of runs as they start, grow and end. It looks rather than being told, so agents' calls pay nothing for it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::Response;
use axum::response::sse::Event;
use chrono::{DateTime, TimeDelta, Utc};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::{Failure, Web, event, events};
use crate::model::{Record, RunId};
use crate::report::Row;
use crate::runs::{Missing, Runs};
use crate::store::Query;

const LOOK_EVERY: Duration = Duration::from_millis(300);
/// How long after its time a record may still appear or change, since writes to the store are batched.
const SETTLING: TimeDelta = TimeDelta::seconds(4);
const MOST_AT_ONCE: usize = 10_000;

struct Watch {
    /// As last sent.
    unsettled: BTreeMap<RunId, Record>,
    looked_at: DateTime<Utc>,
}

pub(super) async fn stream(State(web): State<Arc<Web>>) -> Result<Response, Failure> {
    let mut watch = Watch { unsettled: BTreeMap::new(), looked_at: Utc::now() };
    // Before `ready`, so that a client that lists runs then hears of every later change.
    let watch = web.blocking(move |web| watch.look(&web.daemon.runs).map(|_| watch)).await?;
    let looks = stream::try_unfold((Arc::clone(&web), watch), |(web, mut watch)| async move {
        tokio::time::sleep(LOOK_EVERY).await;
        let (changes, watch) = web.blocking(move |web| Ok((watch.look(&web.daemon.runs)?, watch))).await?;
        Ok::<_, Failure>(Some((stream::iter(changes).map(Ok), (web, watch))))
    });
    Ok(events(&web, stream::iter([event("ready", json!({}))]).chain(looks.try_flatten())))
}

impl Watch {
    /// Blocks.
    fn look(&mut self, runs: &Runs) -> Result<Vec<Event>, Failure> {
        let horizon = std::mem::replace(&mut self.looked_at, Utc::now()) - SETTLING;
        let since = RunId::first_at(horizon);
        let live: Vec<_> = runs.live().iter().map(|run| run.header.id).collect();
        let recent = runs.list(&Query { since: Some(since), limit: MOST_AT_ONCE, ..Query::default() }, &|| false)?;
        let mut now: BTreeMap<_, _> = recent.found.into_iter().map(|it| (it.record.id, it.record)).collect();
        let mut changes = Vec::new();
        let may_change = |record: &&Record| record.is_live() || record.ended_at.is_some_and(|time| time > horizon);
        for id in self.unsettled.values().filter(may_change).map(|record| record.id).chain(live) {
            if now.contains_key(&id) {
                continue;
            }
            match runs.find(id) {
                Ok(entry) => drop(now.insert(id, entry.record())),
                Err(Missing::Unreadable(error)) => return Err(error.into()),
                Err(_) => changes.push(event("gone", json!({"executionId": id}))?),
            }
        }
        for record in now.values().filter(|record| self.unsettled.get(&record.id) != Some(record)) {
            changes.push(event("execution", Row::from(record.clone()))?);
        }
        self.unsettled = now;
        Ok(changes)
    }
}
