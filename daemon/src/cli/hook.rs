//! `shellkeep hook`.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::time::Duration;

use anyhow::anyhow;
use serde_json::{Value, json};
use shellkeep_link::Places;

use super::connection::Connection;
use super::deadline::within;
use crate::config::SettingsSource;
use crate::control::Request;
use crate::environ::Variables;
use crate::hook::{Event, Host};
use crate::install::claude_hook;

/// The longest that the hook may keep the agent waiting. It is ample for starting a daemon, and bounds what a stuck one
/// costs.
const PATIENCE: Duration = Duration::from_secs(2);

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
                within(PATIENCE, move || answer(&event)).inspect_err(complain).unwrap_or(unchanged)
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

fn answer(event: &Event) -> anyhow::Result<Value> {
    event.answer(&Host {
        variables: &Variables::of_process(),
        program: &program,
        settings: &|| SettingsSource::new(Places::of_process()?).settings().map_err(anyhow::Error::msg),
        daemon: &|request| Connection::reach()?.ask(&Request::Hook(Box::new(request))),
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
