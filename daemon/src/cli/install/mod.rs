//! `shellkeep install`.

mod claude_hook;
mod client;
mod service;

use std::io::{self, Write};
use std::path::Path;

use shellkeep_link::Places;

pub(super) use client::check_shim_flags;

use crate::install::{Host, Outcome};

/// Add shellkeep to an MCP client, to Claude Code's hooks or to the service manager
#[derive(clap::Args)]
pub struct Install {
    #[command(subcommand)]
    target: Target,
    /// Show what would be written, and change nothing
    #[arg(long, global = true)]
    print: bool,
}

#[derive(clap::Subcommand)]
enum Target {
    Client(client::Client),
    ClaudeHook(claude_hook::ClaudeHook),
    Service(service::Service),
}

impl Install {
    pub fn run(self) -> anyhow::Result<()> {
        let places = Places::of_process()?;
        let host = Host::of_process(&places)?;
        super::print(&match self.target {
            Target::Client(client) => client.run(&host, self.print)?,
            Target::ClaudeHook(hook) => hook.run(&host, self.print)?,
            Target::Service(service) => service.run(&host, &places, self.print)?,
        })
    }
}

/// Names the place on stderr, so that stdout can be pasted or parsed.
fn snippet(place: &Path, text: String) -> String {
    let _ = writeln!(io::stderr(), "For {}:", place.display());
    text
}

fn installed(outcome: Outcome, path: &Path, reader: &str) -> String {
    match outcome {
        Outcome::Changed => format!("Installed in {}. Restart {reader} to use it.", path.display()),
        Outcome::Unchanged => format!("Already installed in {}.", path.display()),
    }
}
