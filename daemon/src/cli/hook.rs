//! `shellkeep hook`.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use serde_json::json;
use shellkeep_link::Places;

use super::connection::Connection;
use super::deadline::within;
use crate::config::SettingsSource;
use crate::control::Request;
use crate::environ::Variables;
use crate::hook::{Calls, Event, Host};
use crate::install::claude_hook::{self, prefix};

/// The longest that the hook may keep the agent waiting.
const PATIENCE: Duration = Duration::from_secs(4);
/// How much of that the daemon gets. It is ample for starting one, and bounds what a stuck one costs.
const DAEMON_PATIENCE: Duration = Duration::from_secs(2);

/// Answer one Claude Code hook event from stdin; always exits 0
///
/// It shortens the Bash tool's output and stores the original. `shellkeep install claude-hook` registers it.
#[derive(clap::Args)]
pub struct Hook {
    /// Arguments are taken and ignored: a usage error would exit 2, which tells Claude Code to block the command.
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    stray: Vec<OsString>,
}

impl Hook {
    pub fn run(self) -> anyhow::Result<()> {
        if !self.stray.is_empty() {
            complain(&anyhow!("it takes no arguments, and ignores {:?}", self.stray));
        }
        let answer = match read_event() {
            Ok(event) => {
                let unchanged = event.pass_through();
                within(PATIENCE, move || with_host(|host| event.answer(host)))
                    .inspect_err(complain)
                    .unwrap_or(unchanged)
            }
            Err(error) => {
                complain(&error);
                json!({})
            }
        };
        let _ = super::print(&answer.to_string());
        Ok(())
    }
}

fn read_event() -> anyhow::Result<Event> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    Event::parse(&input)
}

/// Does the work with this process's variables, settings and daemon.
pub(super) fn with_host<T>(work: impl FnOnce(&Host) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let (variables, settings) = (Variables::of_process(), OnceCell::new());
    let load =
        || SettingsSource::new(Places::of_process().map_err(|error| error.to_string())?).settings().map(Arc::new);
    let has_prefix = variables.text(prefix::VARIABLE).is_some_and(prefix::is_ours);
    let calls = Places::of_process().ok().filter(|_| has_prefix).map(|places| Calls::new(&places.state, &variables));
    // A daemon that was started inside Claude Code's sandbox would serve every client from there.
    let may_start = variables.get("SANDBOX_RUNTIME").is_none();
    let ask = move |request| {
        let connection = if may_start { Some(Connection::reach()?) } else { Connection::if_running()? };
        connection.context("no daemon is running")?.ask(&Request::Hook(Box::new(request)))
    };
    work(&Host {
        variables: &variables,
        calls: calls.as_ref(),
        program: &program,
        settings: &|| settings.get_or_init(load).clone().map_err(anyhow::Error::msg),
        daemon: &|request| within(DAEMON_PATIENCE, move || ask(request)),
    })
}

/// How the agent's shell can call this program. The hook is registered by its path, so its folder need not be on PATH.
fn program() -> String {
    let own = std::env::current_exe().ok().filter(|_| which::which("shellkeep").is_err());
    own.and_then(|path| claude_hook::shell_word(&path, cfg!(windows)).ok()).unwrap_or_else(|| "shellkeep".to_owned())
}

fn complain(error: &anyhow::Error) {
    let _ = writeln!(io::stderr(), "shellkeep hook: {}", crate::text::one_line(&format!("{error:#}"), 500));
}
