//! The daemon's life: the lock, listening, and shutting down.

mod connection;
mod detach;
mod lock;
mod log;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use shellkeep_link::Places;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};
use tokio_util::task::TaskTracker;

pub use detach::start_detached;
use lock::Lock;

use crate::daemon::Daemon;
use crate::http;
use crate::sys::{self, Connection, Listener};

const WATCH_EVERY: Duration = Duration::from_millis(500);
/// How long calls in flight get to send their replies.
const PARTING: Duration = Duration::from_secs(5);
/// The size of the blocking pool: enough that no command waits behind other calls' long reads, and few enough to bound
/// memory. On Windows each run also takes a thread, to read its keeper's pipe, so there only the limit on runs may
/// bound them.
const BLOCKING_THREADS: usize = if cfg!(windows) { 1 << 16 } else { 96 };

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Foreground,
    /// Started by [`start_detached`], which reads stderr until the daemon listens.
    Detached,
    /// Serves one client over stdio, and leaves nothing behind.
    Private,
}

pub fn serve(places: Places, mode: Mode) -> anyhow::Result<()> {
    sys::become_daemon();
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(BLOCKING_THREADS).build()?;
    if mode == Mode::Private {
        let state =
            tempfile::Builder::new().prefix("shellkeep-").tempdir().context("cannot make a temporary folder")?;
        let served = runtime.block_on(serve_one(Places { state: state.path().to_owned(), ..places }));
        runtime.shutdown_background();
        return served;
    }
    sys::make_private_folder(&places.state).with_context(|| format!("cannot use {}", places.state.display()))?;
    let Some(lock) = Lock::take(&places.lock(), mode == Mode::Foreground)? else {
        if mode == Mode::Foreground {
            bail!("a daemon is already running for {}; `shellkeep stop` ends it", places.state.display());
        }
        return Ok(());
    };
    log::start(&places.log(), mode == Mode::Foreground);
    let served = runtime.block_on(serve_all(places, mode, &lock)).inspect_err(|error| tracing::error!("{error:#}"));
    runtime.shutdown_background();
    served
}

async fn serve_all(places: Places, mode: Mode, lock: &Lock) -> anyhow::Result<()> {
    let socket = places.socket();
    // First, since taking systemd's socket must come before any other process is started.
    let mut listener = Listener::open(&socket).with_context(|| format!("cannot listen at {}", socket.display()))?;
    let (termination, daemon) = (sys::termination()?, Daemon::open(places, false)?);
    let connections = TaskTracker::new();
    daemon.runs.get_ready();
    http::start(&daemon, &connections).await?;
    tracing::info!("shellkeep {} is listening, as process {}", shellkeep_link::version(), std::process::id());
    sys::activation::notify_ready();
    if mode == Mode::Detached {
        sys::release_stderr()?;
    }

    let mut watch = interval(WATCH_EVERY);
    watch.set_missed_tick_behavior(MissedTickBehavior::Delay);
    tokio::pin!(termination);
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok(connection) => drop(connections.spawn(connection::serve(Arc::clone(&daemon), connection))),
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    sleep(Duration::from_millis(50)).await;
                }
            },
            _ = watch.tick() => {
                if !lock.is_in_place() {
                    // Another daemon can now take the lock.
                    daemon.runs.stop_unreachable().await;
                    break;
                }
                if daemon.runs.store.is_suspect() {
                    break;
                }
                daemon.runs.take_back();
                listener.mend(&socket).unwrap_or_else(|error| tracing::warn!("cannot listen again: {error}"));
            }
            () = &mut termination => break,
            () = daemon.closing.cancelled() => break,
        }
    }
    drop(listener);
    daemon.closing.cancel();
    connections.close();
    let _ = timeout(PARTING, connections.wait()).await;
    daemon.close().await;
    tracing::info!("stopped");
    Ok(())
}

async fn serve_one(places: Places) -> anyhow::Result<()> {
    let (termination, daemon) = (sys::termination()?, Daemon::open(places, true)?);
    let stdio =
        Connection { reader: Box::new(tokio::io::stdin()), writer: Box::new(tokio::io::stdout()), peer_pid: None };
    tokio::select! {
        () = connection::serve(Arc::clone(&daemon), stdio) => {}
        () = termination => {}
    }
    daemon.runs.stop_all().await;
    daemon.close().await;
    Ok(())
}
