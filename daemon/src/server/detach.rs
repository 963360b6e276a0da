//! Starts a daemon that owes nothing to the client that happened to need it first.

use std::io::Read;
use std::process::Stdio;

use anyhow::{Context, bail};
use shellkeep_link::Places;

use crate::keeper::RunFolder;
use crate::sys;

/// Returns once the daemon listens, or has found that another holds the lock.
pub fn start_detached(places: &Places) -> anyhow::Result<()> {
    let ancestors = sys::ancestors(std::process::id());
    let is_around_us = |folder: &RunFolder| folder.header().is_some_and(|it| ancestors.contains(&it.keeper_pid));
    if RunFolder::all_in(&places.runs()).iter().any(|folder| folder.has_keeper() && is_around_us(folder)) {
        bail!("from inside a run it would share that run's sandbox and end with it; any client's next call starts it");
    }
    sys::hide_inherited_descriptors();
    let mut command = sys::own_program()?;
    // Windows programs need their system's variables.
    if cfg!(unix) {
        let kept = ["HOME", "SHELLKEEP_HTTP"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(kept);
    }
    if places.config == places.state {
        command.env("SHELLKEEP_HOME", &places.state);
    }
    command.args(["serve", "--detached"]).current_dir(places.state.ancestors().last().unwrap_or(&places.state));
    sys::detach(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()));
    let mut daemon = command.spawn().context("cannot start the daemon")?;
    let mut said = Vec::new();
    daemon.stderr.take().context("no pipe from the daemon")?.read_to_end(&mut said)?;
    if !said.is_empty() {
        bail!("{}", String::from_utf8_lossy(&said).trim().trim_start_matches("shellkeep: "));
    }
    Ok(())
}
