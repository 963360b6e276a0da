//! Starts keepers, and keeps one ready so that a call does not wait for it.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::Run;
use crate::keeper::{Event, RunFolder};
use crate::sys;

const START_PATIENCE: Duration = Duration::from_secs(20);
/// A command that lasts longer than this does not notice a keeper being started beside it.
const SHORT_COMMAND: Duration = Duration::from_millis(10);
/// Lets a short command's reply go out first.
const REPLY_FIRST: Duration = Duration::from_millis(1);

pub(super) struct Keeper {
    pub folder: RunFolder,
    pub process: Child,
    pub orders: ChildStdin,
    pub events: BufReader<ChildStdout>,
}

enum Slot {
    Empty,
    Filling(JoinHandle<io::Result<Keeper>>),
    Closed,
}

pub(super) struct Spare {
    runs: PathBuf,
    slot: Mutex<Slot>,
}

impl Spare {
    pub fn new(runs: PathBuf) -> Arc<Self> {
        Arc::new(Self { runs, slot: Mutex::new(Slot::Empty) })
    }

    pub async fn take(&self) -> io::Result<Keeper> {
        let spare = match &mut *self.slot.lock() {
            Slot::Closed => return Err(io::Error::other("the daemon is shutting down; try again")),
            slot => std::mem::replace(slot, Slot::Empty),
        };
        if let Slot::Filling(starting) = spare
            && let Ok(Ok(keeper)) = starting.await
            && keeper.folder.0.exists()
        {
            return Ok(keeper);
        }
        start(self.runs.clone()).await
    }

    pub fn replenish(&self) {
        if let slot @ Slot::Empty = &mut *self.slot.lock() {
            *slot = Slot::Filling(tokio::spawn(start(self.runs.clone())));
        }
    }

    /// Starts the next keeper once this run no longer competes with it for a core.
    pub fn replenish_after(self: &Arc<Self>, run: Arc<Run>) {
        let spare = Arc::clone(self);
        tokio::spawn(async move {
            let _ = timeout(SHORT_COMMAND, run.ended()).await;
            sleep(REPLY_FIRST).await;
            spare.replenish();
        });
    }

    /// Lets the spare go. A keeper that gets no spec removes its folder and ends.
    pub async fn dismiss(&self) {
        let spare = std::mem::replace(&mut *self.slot.lock(), Slot::Closed);
        if let Slot::Filling(starting) = spare
            && let Ok(Ok(Keeper { mut process, orders, .. })) = starting.await
        {
            drop(orders);
            let _ = timeout(Duration::from_secs(1), process.wait()).await;
        }
    }
}

async fn start(runs: PathBuf) -> io::Result<Keeper> {
    let folder = RunFolder::new_in(&runs);
    let mut command = sys::keeper_program()?;
    command.arg("keeper").arg(&folder.0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let spawned = tokio::task::spawn_blocking(|| tokio::process::Command::from(command).spawn()).await?;
    let mut process = spawned.map_err(|error| io::Error::other(format!("cannot start a keeper: {error}")))?;
    let (orders, events) = process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (mut events, mut line) = (BufReader::new(events), String::new());
    timeout(START_PATIENCE, events.read_line(&mut line)).await??;
    match serde_json::from_str(&line) {
        Ok(Event::Ready) => Ok(Keeper { folder, process, orders, events }),
        Ok(Event::Unable(reason)) => Err(io::Error::other(reason)),
        _ => Err(io::Error::other("a keeper ended as it started")),
    }
}
