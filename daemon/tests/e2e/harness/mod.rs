//! A scratch home with its own daemon.

mod client;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};
use serde_json::Value;

pub use client::{Client, ERAS, Reply, STATELESS};

pub const SHELLKEEP: &str = env!("CARGO_BIN_EXE_shellkeep");
pub const SHIM: &str = env!("CARGO_BIN_EXE_shellkeep-shim");
/// Only a hang takes this long, however busy the machine is.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The note on a reply that shows a mark.
pub const MASKED: &str =
    "[secrets are masked here, numbered within this run; the file or variable holds the real values]";

pub struct Scratch {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    /// Holds the settings too.
    pub state: PathBuf,
    /// All that the binaries get.
    pub env: BTreeMap<String, OsString>,
}

/// How a run of the `shellkeep` command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub raw_stdout: Vec<u8>,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("sk").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let [home, project, state] = ["home", "project", "state"].map(|name| root.join(name));
        [&home, &project].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let fixed = [
            ("PATH", "/usr/bin:/bin"),
            ("SHELL", "/bin/bash"),
            ("LANG", "C.UTF-8"),
            ("SHELLKEEP_HTTP", "127.0.0.1:0"),
            ("GIT_AUTHOR_NAME", "Test"),
            ("GIT_AUTHOR_EMAIL", "test@example.com"),
            ("GIT_COMMITTER_NAME", "Test"),
            ("GIT_COMMITTER_EMAIL", "test@example.com"),
        ];
        let mut env: BTreeMap<_, _> = fixed.map(|(name, value)| (name.to_owned(), value.into())).into();
        env.extend([("HOME".to_owned(), home.clone().into()), ("SHELLKEEP_HOME".to_owned(), state.clone().into())]);
        Self { _folder: folder, root, home, project, state, env }
    }

    pub fn with_settings(text: &str) -> Self {
        let scratch = Self::new();
        scratch.settings(text);
        scratch
    }

    pub fn settings(&self, text: &str) {
        write(&self.state.join("config.toml"), text);
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.insert(name.to_owned(), value.into());
    }

    /// In the project, with this home's environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(&self.env).current_dir(&self.project);
        command
    }

    pub fn connect(&self, flags: &[&str]) -> Client {
        Client::connect(self.command(SHIM).args(flags))
    }

    pub fn cli(&self, arguments: &[&str]) -> Ran {
        run(self.command(SHELLKEEP).args(arguments), b"")
    }

    /// Runs a script in plain bash, which must succeed.
    pub fn bash(&self, script: &str) -> String {
        let ran = run(self.command("bash").args(["-ec", script]), b"");
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.stdout
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        let ran = self.cli(arguments);
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"))
    }

    pub fn status(&self) -> Value {
        self.json(&["status", "--json"])
    }

    pub fn history(&self) -> Vec<Value> {
        self.json(&["history", "--json", "--all"]).as_array().unwrap().clone()
    }

    /// What `status` lists as wrong, a line each.
    pub fn problems(&self) -> String {
        self.status()["problems"].as_array().unwrap().iter().map(|it| format!("{}\n", it.as_str().unwrap())).collect()
    }

    /// The folder of a run that is not in the store yet.
    pub fn folder_of(&self, run: &Reply) -> PathBuf {
        let names_it = |file: &PathBuf| fs::read_to_string(file).is_ok_and(|text| text.contains(run.id()));
        let find =
            || files_in(&self.state.join("runs")).into_iter().filter(|it| it.ends_with("run.json")).find(names_it);
        eventually("the run's header", || find().is_some());
        find().unwrap().parent().unwrap().to_owned()
    }

    pub fn daemon_pid(&self) -> u32 {
        self.status()["pid"].as_u64().unwrap() as u32
    }

    pub fn kill_daemon(&self) {
        kill(self.daemon_pid());
    }

    pub fn stop(&self) {
        assert_eq!(self.cli(&["stop"]).code, 0);
    }

    /// Lets every command go on that waits at the [`gate`] of this name.
    pub fn open(&self, gate: &str) {
        write(&self.project.join(gate), "");
    }

    /// Waits for a command to write a process id to this file of the project.
    pub fn pid_in(&self, file: &str) -> u32 {
        let read = || fs::read_to_string(self.project.join(file)).ok()?.strip_suffix('\n')?.parse().ok();
        eventually(file, || read().is_some());
        read().unwrap()
    }

    /// Whether any file in the state folder holds these bytes.
    pub fn state_holds(&self, text: &str) -> bool {
        files_in(&self.state)
            .iter()
            .any(|file| fs::read(file).is_ok_and(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = Command::new(SHELLKEEP).env_clear().envs(&self.env).args(["stop", "--all"]).output();
    }
}

/// Shell text that waits until the test opens this gate, so that no test depends on how long anything takes.
pub fn gate(name: &str) -> String {
    format!("until [ -e {name} ]; do sleep 0.02; done")
}

pub fn run(command: &mut Command, stdin: &[u8]) -> Ran {
    let mut child = retry_while_busy(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
    let (mut input, stdin) = (child.stdin.take().unwrap(), stdin.to_vec());
    std::thread::spawn(move || input.write_all(&stdin));
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
        raw_stdout: output.stdout,
    }
}

/// A program that a test has just written is busy while another test's fork still holds it open.
fn retry_while_busy(command: &mut Command) -> std::process::Child {
    loop {
        match command.spawn() {
            Err(error) if error.kind() == std::io::ErrorKind::ExecutableFileBusy => std::thread::yield_now(),
            spawned => return spawned.unwrap(),
        }
    }
}

/// Makes the folders too.
pub fn write(path: &Path, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn write_program(path: &Path, script: &str) {
    write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A zombie is not alive.
pub fn is_alive(pid: u32) -> bool {
    match fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => {
            !stat.contains(") Z ") || fs::read_dir(format!("/proc/{pid}/task")).is_ok_and(|threads| threads.count() > 1)
        }
        Err(_) => rustix::process::test_kill_process(Pid::from_raw(pid as i32).unwrap()).is_ok(),
    }
}

/// Only for a process that this test has started, directly or not.
pub fn kill(pid: u32) {
    rustix::process::kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL).unwrap();
    eventually("a killed process to go", || !is_alive(pid));
}

/// Puts a program called `hello` in the folder.
pub fn install_hello(folder: &Path, says: &str) {
    write_program(&folder.join("hello"), &format!("echo {says}"));
}
