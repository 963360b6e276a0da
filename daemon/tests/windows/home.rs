//! A scratch home with a daemon of its own, and MCP sessions with it.

#[path = "../e2e/harness/client.rs"]
mod client;

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

pub use client::{Client, Reply};

pub const DAEMON: &str = env!("CARGO_BIN_EXE_shellkeep");
pub const SHIM: &str = env!("CARGO_BIN_EXE_shellkeep-shim");
pub const PATIENCE: Duration = Duration::from_secs(60);

/// As little as MCP clients pass on.
const INHERITED: [&str; 6] = ["PATH", "SystemRoot", "TEMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"];

pub struct Home {
    pub work: PathBuf,
    pub state: PathBuf,
    _scratch: tempfile::TempDir,
}

impl Home {
    /// With cmd as the default shell.
    pub fn new() -> Self {
        Self::with_settings("commands.shell = 'cmd'")
    }

    pub fn with_settings(settings: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap();
        let (work, state) = (root.join("R&D wörk"), root.join("my state"));
        for folder in [work.join("sub"), state.clone()] {
            std::fs::create_dir_all(folder).unwrap();
        }
        std::fs::write(state.join("config.toml"), settings).unwrap();
        Self { work, state, _scratch: scratch }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", &self.work).env("SHELLKEEP_HOME", &self.state).env("SHELLKEEP_HTTP", "off");
        command.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
        command.current_dir(&self.work).stdin(Stdio::null());
        command
    }

    /// Runs a subcommand that must succeed.
    pub fn shellkeep(&self, arguments: &[&str]) -> String {
        let output = self.command(DAEMON).args(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.shellkeep(&["status", "--json"])).unwrap()
    }

    pub fn connect(&self, flags: &[&str]) -> Client {
        Client::connect(self.command(SHIM).args(flags))
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let _ = self.command(DAEMON).args(["stop", "--all"]).output();
    }
}

impl Reply {
    /// The output of a success, with Unix line ends and none after the last line.
    #[track_caller]
    pub fn lines(&self) -> String {
        self.ok().lines().collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn assert_failed(&self, kind: &str, detail: &str) {
        assert!(self.has(detail).error().starts_with(kind), "{}", self.text);
    }
}

/// For [`Client`]. These tests write no programs, so none is ever busy.
fn retry_while_busy(command: &mut Command) -> Child {
    command.spawn().unwrap()
}
