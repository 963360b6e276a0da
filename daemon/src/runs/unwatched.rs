//! A run whose keeper has died. Its result is lost, but its processes can still be found, stopped and timed out.

use std::time::Duration;

use chrono::Utc;
use tokio::sync::mpsc::UnboundedReceiver;

use super::Run;
use crate::keeper::{Cause, Exit, Header, Order};
use crate::model::TIMEOUT_EXIT_CODE;
use crate::sys::{self, Moment, Strays};

const POLL: Duration = Duration::from_millis(250);

/// `header` is as the keeper wrote it, and `seen` the last moment at which its id was known to be its own.
pub(super) fn strays_of(run: &Run, header: &Header, seen: Option<Moment>) -> Strays {
    let shell_seen = run.phase().conclusion.and_then(|conclusion| conclusion.exit.last_alive).or(header.launched);
    let keeper = [seen, shell_seen].into_iter().flatten().max_by_key(|moment| moment.ticks);
    let sessions = [Some(header.keeper_pid).zip(keeper), header.leader_pid.zip(shell_seen)];
    Strays { keeper: header.keeper_pid, sessions: sessions.into_iter().flatten().collect() }
}

/// Returns when its last process has gone, with how it ended if that was our doing.
pub(super) async fn watch(run: &Run, mut strays: Strays, mut orders: UnboundedReceiver<Order>) -> Option<Exit> {
    let mut exit = None;
    loop {
        let kills = exit.is_some();
        let found;
        (found, strays) = sys::blocking(move || {
            if kills {
                strays.kill();
            }
            (strays.find(), strays)
        })
        .await;
        if found.is_empty() {
            return exit;
        }
        let lasted = (Utc::now() - run.header.started_at).to_std().unwrap_or_default();
        let shell_lives = run.header.leader_pid.is_some_and(|leader| found.contains(&leader));
        if !kills && shell_lives && run.header.conditions.timeout.is_some_and(|timeout| timeout <= lasted) {
            exit = Some(Exit { code: Some(TIMEOUT_EXIT_CODE), ..Exit::without_code(Cause::TimedOut, Utc::now()) });
            continue;
        }
        let stop = async { while orders.recv().await.is_some_and(|order| !matches!(order, Order::Stop)) {} };
        if tokio::time::timeout(POLL, stop).await.is_ok() {
            exit.get_or_insert(Exit::without_code(Cause::Stopped, Utc::now()));
        }
    }
}
