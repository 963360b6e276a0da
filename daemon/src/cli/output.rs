//! `shellkeep output`.

use std::process::ExitCode;

use super::daemon::Daemon;
use crate::control::Request;
use crate::model::RunId;

/// Print a run's whole output
#[derive(clap::Args)]
pub struct Output {
    /// As `shellkeep history` shows it
    id: RunId,
    /// Print the stored bytes, escape codes included
    #[arg(long)]
    raw: bool,
    /// Keep printing until the run ends
    #[arg(long, short)]
    follow: bool,
}

impl Output {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { id, raw, follow } = self;
        Daemon::reach()?.ask::<()>(&Request::Output { id, raw, follow })?;
        Ok(ExitCode::SUCCESS)
    }
}
