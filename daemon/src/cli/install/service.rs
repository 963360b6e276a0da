//! `shellkeep install service`.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use shellkeep_link::Places;

use super::snippet;
use crate::cli::print;
use crate::cli::stop::stop_daemon;
use crate::install::{Host, service};
use crate::sys;

const TAKE_OVER_PATIENCE: Duration = Duration::from_secs(20);

/// Start the daemon at login, and take over from one that is running
#[derive(clap::Args)]
pub(super) struct Service {
    /// Only write the files
    #[arg(long)]
    no_start: bool,
}

impl Service {
    pub fn run(self, host: &Host, places: &Places, only_print: bool) -> anyhow::Result<String> {
        let manager = service::manager(host.os);
        if only_print {
            let snippets = manager.definitions(host)?.into_iter().map(|it| snippet(&it.place, it.text));
            return Ok(snippets.collect::<Vec<_>>().join("\n"));
        }
        manager.write(host)?;
        let written = manager.definitions(host)?.into_iter().map(|it| format!("Wrote {}\n", it.place.display()));
        print(&written.collect::<String>())?;
        if self.no_start {
            return Ok("Nothing was started. Run this without --no-start to enable the service.".to_owned());
        }
        manager
            .start(host, &|| take_over(places))
            .context("the service did not start, so clients go on starting the daemon themselves")?;
        Ok("The daemon is running, and starts at every login.".to_owned())
    }
}

/// A connected shim starts a new daemon as soon as the last has gone, so this may take several rounds.
fn take_over(places: &Places) -> anyhow::Result<File> {
    sys::make_private_folder(&places.state).with_context(|| format!("cannot use {}", places.state.display()))?;
    let (lock, deadline) = (sys::private_file().open(places.lock())?, Instant::now() + TAKE_OVER_PATIENCE);
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(error)) => return Err(error).context("cannot take the daemon's lock"),
            Err(TryLockError::WouldBlock) => ensure!(Instant::now() < deadline, "the running daemon did not stop"),
        }
        if !stop_daemon(false)? {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
