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
    /// Only these lines, as a reply numbers them: 40-75, 40- or 40
    #[arg(long, value_name = "RANGE", value_parser = line_range)]
    lines: Option<(u64, u64)>,
    /// Print the stored bytes, escape codes included
    #[arg(long)]
    raw: bool,
    /// Keep printing until the run ends
    #[arg(long, short)]
    follow: bool,
}

impl Output {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { id, lines, raw, follow } = self;
        Daemon::reach()?.ask::<()>(&Request::Output { id, lines, raw, follow })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn line_range(text: &str) -> Result<(u64, u64), &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.trim().is_empty() { Some(u64::MAX) } else { last.trim().parse().ok() };
    let range = first.trim().parse().ok().zip(last).filter(|(first, last)| (1..=*last).contains(first));
    range.ok_or("give FIRST-LAST, counting from 1")
}
