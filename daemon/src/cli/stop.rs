//! `shellkeep stop`.

use std::time::{Duration, Instant};

use shellkeep_link::Places;

use super::connection::Connection;
use crate::control::Request;
use crate::keeper::RunFolder;
use crate::sys;

/// Stop the daemon; running commands go on, and the next daemon adopts them
#[derive(clap::Args)]
pub struct Stop {
    /// End the running commands too
    #[arg(long)]
    all: bool,
}

impl Stop {
    pub fn run(self) -> anyhow::Result<()> {
        super::print(if stop_daemon(self.all)? { "Stopped." } else { "No daemon is running." })
    }
}

/// Returns once the daemon has gone, with whether there was one.
pub fn stop_daemon(and_runs: bool) -> anyhow::Result<bool> {
    let is_running = |folder: &RunFolder| folder.has_keeper() && folder.header().is_some();
    let mut daemon = match Connection::if_running()? {
        Some(daemon) => daemon,
        // Only a daemon can end the runs that an earlier one left.
        None if and_runs && RunFolder::all_in(&Places::of_process()?.runs()).iter().any(is_running) => {
            Connection::reach()?
        }
        None => return Ok(false),
    };
    let pid = daemon.ask(&Request::Stop { all: and_runs })?;
    daemon.wait_for_hangup();
    // A process closes its files a moment before it is gone.
    let deadline = Instant::now() + Duration::from_secs(2);
    while sys::is_running(pid) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(true)
}
