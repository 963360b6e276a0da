//! `shellkeep uninstall`.

use std::io::{self, Write};
use std::path::Path;

use shellkeep_link::Places;

use crate::install::client::Client;
use crate::install::{Host, Outcome, claude_hook, service};

/// Undo an install, and leave everything else as it was
#[derive(clap::Subcommand)]
pub enum Uninstall {
    /// Remove the shellkeep entry from a client's settings
    Client {
        #[arg(ignore_case = true)]
        name: Client,
    },
    /// Remove the hook, its shell prefix and its skill from Claude Code
    ClaudeHook,
    /// Stop and remove the service; running commands go on
    Service,
}

impl Uninstall {
    pub fn run(self) -> anyhow::Result<()> {
        let host = Host::of_process(&Places::of_process()?)?;
        super::print(&match self {
            Self::Client { name } => client(name, &host)?,
            Self::ClaudeHook => {
                let done = claude_hook::uninstall(&host)?;
                [vec![removed(done.outcome, &claude_hook::settings_path(&host))], done.notes].concat().join("\n")
            }
            Self::Service => service(&host)?.to_owned(),
        })
    }
}

fn removed(outcome: Outcome, path: &Path) -> String {
    match outcome {
        Outcome::Changed => format!("Removed from {}.", path.display()),
        Outcome::Unchanged => format!("Not installed in {}.", path.display()),
    }
}

fn client(client: Client, host: &Host) -> anyhow::Result<String> {
    let lines: Vec<_> = client.uninstall(host)?.iter().map(|path| removed(Outcome::Changed, path)).collect();
    Ok(if lines.is_empty() { removed(Outcome::Unchanged, &client.settings_path(host)) } else { lines.join("\n") })
}

fn service(host: &Host) -> anyhow::Result<&'static str> {
    let manager = service::manager(host.os);
    if !manager.is_installed(host) {
        return Ok("The service is not installed.");
    }
    // Files that were written where no service manager runs must still be removable.
    if let Err(error) = manager.stop(host) {
        writeln!(io::stderr(), "shellkeep: {error:#}; if the daemon is running, `shellkeep stop` ends it")?;
    }
    manager.remove(host)?;
    Ok("Removed the service. Clients start the daemon when they need it.")
}
