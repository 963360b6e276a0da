//! `shellkeep hook-failure`, which the shell prefix runs after a command has failed.

use std::sync::Arc;
use std::time::Duration;

use shellkeep_link::Places;

use super::deadline::within;
use super::hook::with_host;
use crate::environ::Variables;
use crate::hook::{Calls, Failure};

/// The longest that a failure is held back. It is enough for the largest output that is read.
const PATIENCE: Duration = Duration::from_secs(10);

/// Shorten the output of a failed Bash call, which is the file on stdout
#[derive(clap::Args)]
pub struct HookFailure {
    exit_code: i32,
    /// What Claude Code gave to the prefix
    text: String,
}

impl HookFailure {
    pub fn run(self) -> anyhow::Result<()> {
        let calls = Calls::new(&Places::of_process()?.state, &Variables::of_process());
        let Some(failure) = Failure::of(&self.text, self.exit_code, &calls)?.map(Arc::new) else { return Ok(()) };
        let shared = Arc::clone(&failure);
        // Only this thread writes, so giving up cannot leave half a file.
        let shown = within(PATIENCE, move || with_host(|host| shared.shorten(host)))?;
        shown.map_or(Ok(()), |text| failure.replace_output(&text, &calls))
    }
}
