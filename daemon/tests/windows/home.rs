//! A scratch home with a daemon of its own, and MCP sessions with it.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};

pub const DAEMON: &str = env!("CARGO_BIN_EXE_shellkeep");
pub const SHIM: &str = env!("CARGO_BIN_EXE_shellkeep-shim");
pub const PATIENCE: Duration = Duration::from_secs(90);

/// As little as MCP clients pass on.
const INHERITED: [&str; 6] = ["PATH", "SystemRoot", "TEMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"];

pub struct Home {
    pub work: PathBuf,
    pub state: PathBuf,
    _scratch: tempfile::TempDir,
}

impl Home {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap();
        let (work, state) = (root.join("R&D wörk"), root.join("my state"));
        for folder in [work.join("sub"), state.clone()] {
            std::fs::create_dir_all(folder).unwrap();
        }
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

    pub fn session(&self, shell: &'static str, flags: &[&str]) -> Session {
        Session::start(self.command(SHIM).args(flags), shell)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let _ = self.command(DAEMON).args(["stop", "--all"]).output();
    }
}

pub struct Session {
    shim: Child,
    lines: Receiver<String>,
    shell: &'static str,
    requests: u64,
}

#[derive(Debug)]
pub struct Reply {
    pub text: String,
    pub is_error: bool,
    pub exit_code: Option<i64>,
    pub id: Value,
}

impl Reply {
    #[track_caller]
    pub fn output(&self) -> &str {
        assert!(!self.is_error, "{self:?}");
        self.text.trim_end()
    }

    #[track_caller]
    pub fn assert_failed(&self, kind: &str, detail: &str) {
        assert!(self.is_error && self.text.starts_with(kind) && self.text.contains(detail), "{self:?}");
    }
}

impl Session {
    pub fn start(shim: &mut Command, shell: &'static str) -> Self {
        let mut shim = shim.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(shim.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut session = Self { shim, lines, shell, requests: 0 };
        let client = json!({"name": "test", "version": "1"});
        session.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        session.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    fn send(&mut self, message: &Value) {
        self.shim.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}));
        loop {
            let message: Value = serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap();
            if message["id"] == self.requests {
                return message.get("result").unwrap_or_else(|| panic!("{message}")).clone();
            }
        }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        Reply {
            text: result["content"][0]["text"].as_str().unwrap().to_owned(),
            is_error: result["isError"] == true,
            exit_code: result["_meta"]["exitCode"].as_i64(),
            id: result["_meta"]["executionId"].clone(),
        }
    }

    pub fn run(&mut self, command: &str) -> Reply {
        self.run_with(command, json!({}))
    }

    pub fn run_with(&mut self, command: &str, mut arguments: Value) -> Reply {
        (arguments["command"], arguments["shell"]) = (command.into(), self.shell.into());
        self.call("execute_command", arguments)
    }

    /// Ends the input, and waits as a client does: for the output to end, which a leaked handle would prevent.
    pub fn close(mut self) {
        drop(self.shim.stdin.take());
        assert_eq!(self.lines.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
        assert!(self.shim.wait().unwrap().success());
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.shim.kill();
        let _ = self.shim.wait();
    }
}
