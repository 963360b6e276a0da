//! `shellkeep install`.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use shellkeep_link::Places;

use super::stop::stop_daemon;
use crate::environ::Variables;
use crate::install::client::Client;
use crate::install::{Host, Outcome, claude_hook, service};
use crate::mcp;
use crate::{sys, text};

const TAKE_OVER_PATIENCE: Duration = Duration::from_secs(20);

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
    /// Add a shellkeep entry to a client's settings, and keep the rest of the file
    Client {
        #[arg(ignore_case = true)]
        name: Client,
        /// Flags for shellkeep-shim
        #[arg(last = true, value_name = "FLAGS")]
        flags: Vec<String>,
    },
    /// Have Claude Code pass the output of its own Bash tool through `shellkeep hook`
    ClaudeHook,
    /// Start the daemon at login, and take over from one that is running
    Service {
        /// Only write the files
        #[arg(long)]
        no_start: bool,
    },
}

impl Install {
    pub fn run(self) -> anyhow::Result<()> {
        let places = Places::of_process()?;
        let host = Host::of_process(&places)?;
        super::print(&match self.target {
            Target::Client { name, flags } => client(&host, name, &flags, self.print)?,
            Target::ClaudeHook if self.print => {
                snippet(&claude_hook::settings_path(&host), claude_hook::snippet(&host)?)
            }
            Target::ClaudeHook => {
                installed(claude_hook::install(&host)?, &claude_hook::settings_path(&host), "Claude Code")
            }
            Target::Service { .. } if self.print => {
                let definitions = service::manager(host.os).definitions(&host)?;
                definitions.into_iter().map(|it| snippet(&it.place, it.text)).collect::<Vec<_>>().join("\n")
            }
            Target::Service { no_start } => service(&host, &places, no_start)?,
        })
    }
}

fn client(host: &Host, client: Client, flags: &[String], print: bool) -> anyhow::Result<String> {
    ensure!(host.shim.is_file(), "{} is missing: the two programs belong in one folder", host.shim.display());
    check_shim_flags(host, flags)?;
    let path = client.settings_path(host);
    if print {
        return Ok(snippet(&path, client.snippet(host, flags)?));
    }
    // What is wrong with the file is for `install` to say.
    let before = client.flags(host).unwrap_or_default();
    let outcome = client.install(host, flags)?;
    if let Err(error) = client.check_readable(host) {
        writeln!(io::stderr(), "shellkeep: {error:#}")?;
    }
    let mut said = installed(outcome, &path, "the client");
    if !flags.is_empty() && !before.is_empty() && before != flags {
        let shown = |words: &[String]| shlex::try_join(words.iter().map(String::as_str)).unwrap_or(words.join(" "));
        said += &format!("\nThe flags were: {}\nThey are now:   {}", shown(&before), shown(flags));
    }
    // The old flags may come from a project's own file.
    Ok(text::plain(said.as_bytes()).into())
}

/// A client reports a shim that refuses its flags only as a server that failed.
pub(super) fn check_shim_flags(host: &Host, flags: &[String]) -> anyhow::Result<()> {
    let arguments: Vec<OsString> = flags.iter().map(Into::into).collect();
    mcp::check_flags(&arguments, &host.cwd, &Variables::of_process()).map_err(anyhow::Error::msg)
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

fn service(host: &Host, places: &Places, no_start: bool) -> anyhow::Result<String> {
    let manager = service::manager(host.os);
    manager.write(host)?;
    let written = manager.definitions(host)?.into_iter().map(|it| format!("Wrote {}\n", it.place.display()));
    super::print(&written.collect::<String>())?;
    if no_start {
        return Ok("Nothing was started. Run this without --no-start to enable the service.".to_owned());
    }
    manager
        .start(host, &|| take_over(places))
        .context("the service did not start, so clients go on starting the daemon themselves")?;
    Ok("The daemon is running, and starts at every login.".to_owned())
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
