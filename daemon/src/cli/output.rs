//! `shellkeep output`.

use super::connection::Connection;
use crate::control::Request;
use crate::model::RunId;
use crate::output::Part;

/// Print a run's whole output
#[derive(clap::Args)]
pub struct Output {
    /// As `shellkeep history` shows it
    id: RunId,
    #[command(flatten)]
    part: Part,
    /// Print the stored bytes, escape codes included
    #[arg(long)]
    raw: bool,
    /// Keep printing until the run ends
    #[arg(long, short)]
    follow: bool,
}

impl Output {
    pub fn run(self) -> anyhow::Result<()> {
        let Self { id, part, raw, follow } = self;
        Connection::reach()?.ask(&Request::Output { id, part, raw, follow })
    }
}
