//! `/status` and `/metrics`. Anyone on this machine may read them, so they hold no command text.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;

use super::{Failure, Web};
use crate::daemon::Health;
use crate::model::Status;

pub(super) async fn status(State(web): State<Arc<Web>>) -> Result<Json<Health>, Failure> {
    web.blocking(|web| Ok(Json(web.daemon.health()))).await
}

/// All are gauges: the sums are over the history, which shrinks as runs expire.
pub(super) async fn metrics(State(web): State<Arc<Web>>) -> Result<impl IntoResponse, Failure> {
    let read = |web: &Web| Ok((web.daemon.health(), web.daemon.runs.store.totals().unwrap_or_default()));
    let (health, totals) = web.blocking(read).await?;
    let ended = totals.by_status.iter().filter(|(status, _)| *status != Status::Running);
    let by_status: Vec<_> = ended.map(|(status, count)| (format!("{{status=\"{status}\"}}"), *count as f64)).collect();
    let (savings, version) = (health.savings, format!("{{version=\"{}\"}}", health.version));
    let one = |value: f64| vec![(String::new(), value)];
    let gauges = [
        ("build_info", "The daemon's version.", vec![(version, 1.0)]),
        ("uptime_seconds", "Time since the daemon started.", one(health.uptime_seconds as f64)),
        ("problems", "Things that need the owner's attention; /status lists them.", one(health.problems.len() as f64)),
        ("sessions", "Open client sessions.", one(health.sessions as f64)),
        ("runs_running", "Runs that have a live process.", one(health.running as f64)),
        ("runs_stored", "Runs in the history, by how they ended.", by_status),
        ("store_bytes", "Size of the history on disk.", one(health.store_bytes as f64)),
        ("raw_bytes", "Output that replies stood for.", one(savings.raw_bytes as f64)),
        ("shown_bytes", "Size of those replies.", one(savings.shown_bytes as f64)),
        ("fetched_bytes", "Output that agents read afterwards.", one(savings.fetched_bytes as f64)),
        ("saved_bytes", "Raw less shown and fetched bytes; it can be negative.", one(savings.net() as f64)),
    ];
    let mut text = String::new();
    for (name, help, samples) in gauges {
        text += &format!("# HELP shellkeep_{name} {help}\n# TYPE shellkeep_{name} gauge\n");
        text.extend(samples.iter().map(|(labels, value)| format!("shellkeep_{name}{labels} {value}\n")));
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}
