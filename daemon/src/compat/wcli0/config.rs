//! wcli0's settings, its defaults, and how a shell's overrides combine with the global ones.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::config::Profile;
use crate::shells::{Kind, paths};

pub const SHELLS: [Kind; 5] = [Kind::PowerShell, Kind::Cmd, Kind::GitBash, Kind::Bash, Kind::Wsl];
pub const MOST_LINES: u64 = 10_000;
pub const USUAL_RETURN_BYTES: u64 = 1 << 20;

const MAX_COMMAND_LENGTH: u64 = 2000;
const BLOCKED_COMMANDS: &[&str] =
    &["format", "shutdown", "restart", "reg", "regedit", "net", "netsh", "takeown", "icacls"];
const BLOCKED_ARGUMENTS: &[&str] =
    &["--exec", "-e", "/c", "-enc", "-encodedcommand", "-command", "--interactive", "-i", "--login", "--system"];
const BLOCKED_OPERATORS: &[&str] = &["&", "|", ";", "`"];

#[derive(Debug, PartialEq)]
pub struct Config {
    pub file: Option<String>,
    pub global: Guards,
    pub initial_dir: Option<String>,
    pub logging: Logging,
    pub transport: Transport,
    /// Those that the file mentions, and after the flags all five.
    pub shells: BTreeMap<Kind, Shell>,
    pub profiles: BTreeMap<String, Profile>,
}

/// The global section or a shell's overrides, with `None` for what it does not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guards {
    pub max_command_length: Option<u64>,
    pub command_timeout: Option<u64>,
    pub injection_protection: Option<bool>,
    pub restrict_directory: Option<bool>,
    pub blocked_commands: Option<Vec<String>>,
    pub blocked_arguments: Option<Vec<String>>,
    pub blocked_operators: Option<Vec<String>>,
    pub allowed_paths: Option<Vec<String>>,
}

/// The guards in force for one shell, or globally.
#[derive(Debug, PartialEq)]
pub struct Effective {
    pub max_command_length: u64,
    pub injection_protection: bool,
    pub restrict_directory: bool,
    pub blocked_commands: Vec<String>,
    pub blocked_arguments: Vec<String>,
    /// Empty without injection protection.
    pub blocked_operators: Vec<String>,
    pub allowed_paths: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shell {
    pub enabled: bool,
    pub command: Option<String>,
    pub arguments: Option<Vec<String>>,
    pub overrides: Guards,
    pub mount_point: Option<String>,
    pub inherit_global_paths: bool,
}

/// `global.logging`. Its defaults stand beside its keys, where the file is read.
#[derive(Clone, Debug, PartialEq)]
pub struct Logging {
    pub max_output_lines: u64,
    pub enable_truncation: bool,
    pub truncation_message: String,
    pub max_stored_logs: u64,
    pub max_log_size: u64,
    pub max_total_storage_size: u64,
    pub max_total_log_size: u64,
    pub enable_log_resources: bool,
    pub retention_minutes: u64,
    pub cleanup_interval_minutes: u64,
    pub directory: Option<String>,
    pub max_return_lines: u64,
    pub max_return_bytes: u64,
    pub expose_full_path: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Transport {
    pub mode: String,
    pub sse_host: String,
    pub sse_port: u64,
    pub http_host: String,
    pub http_port: u64,
    #[serde(skip)]
    pub allowed_origins: Vec<String>,
}

impl Default for Transport {
    fn default() -> Self {
        let (host, port) = ("127.0.0.1", 9444);
        Self {
            mode: "stdio".to_owned(),
            sse_host: host.to_owned(),
            sse_port: port,
            http_host: host.to_owned(),
            http_port: port,
            allowed_origins: Vec::new(),
        }
    }
}

impl Shell {
    /// As it is when the file does not mention it.
    pub fn usual(kind: Kind) -> Self {
        let blocked: &[&str] = match kind {
            Kind::Cmd => &["del", "rd", "rmdir"],
            Kind::GitBash => &["rm"],
            _ => &[],
        };
        Self {
            enabled: matches!(kind, Kind::PowerShell | Kind::Cmd | Kind::GitBash) == cfg!(windows) && kind != Kind::Wsl,
            command: None,
            arguments: None,
            overrides: Guards { blocked_commands: Some(owned(blocked)), ..Guards::default() },
            mount_point: None,
            inherit_global_paths: true,
        }
    }

    pub fn mount_point(&self) -> &str {
        self.mount_point.as_deref().unwrap_or(paths::DEFAULT_MOUNT_POINT)
    }
}

/// How wcli0 starts each shell unless told otherwise.
pub fn usual_executable(kind: Kind) -> (&'static str, &'static [&'static str]) {
    match kind {
        Kind::PowerShell => ("powershell.exe", &["-NoProfile", "-NonInteractive", "-Command"]),
        Kind::Cmd => ("cmd.exe", &["/c"]),
        Kind::GitBash => (r"C:\Program Files\Git\bin\bash.exe", &["-c"]),
        Kind::Wsl => ("wsl.exe", &["-e"]),
        _ => (kind.name(), &["-c"]),
    }
}

/// Whether this shell sees Windows drives under a mount point.
pub fn mounts_drives(kind: Kind) -> bool {
    matches!(kind, Kind::Bash | Kind::Wsl)
}

impl Config {
    /// Named in refusals.
    pub fn origin(&self) -> &str {
        self.file.as_deref().unwrap_or("wcli0's flags and defaults")
    }

    pub fn enabled_shells(&self) -> impl Iterator<Item = Kind> {
        SHELLS.into_iter().filter(|kind| self.shells.get(kind).is_some_and(|shell| shell.enabled))
    }

    /// Blocked commands and arguments add up; everything else is replaced.
    pub fn effective(&self, kind: Option<Kind>) -> Effective {
        let shell = kind.and_then(|kind| self.shells.get(&kind));
        let (global, own) = (&self.global, shell.map(|shell| shell.overrides.clone()).unwrap_or_default());
        let added = |global: &Option<Vec<String>>, usual, own: Option<Vec<String>>| {
            [global.clone().unwrap_or_else(|| owned(usual)), own.unwrap_or_default()].concat()
        };
        let injection_protection = own.injection_protection.or(global.injection_protection).unwrap_or(true);
        let operators = own.blocked_operators.or(global.blocked_operators.clone());
        Effective {
            max_command_length: own.max_command_length.or(global.max_command_length).unwrap_or(MAX_COMMAND_LENGTH),
            injection_protection,
            restrict_directory: own.restrict_directory.or(global.restrict_directory).unwrap_or(true),
            blocked_commands: added(&global.blocked_commands, BLOCKED_COMMANDS, own.blocked_commands),
            blocked_arguments: added(&global.blocked_arguments, BLOCKED_ARGUMENTS, own.blocked_arguments),
            blocked_operators: match injection_protection {
                true => operators.unwrap_or_else(|| owned(BLOCKED_OPERATORS)),
                false => Vec::new(),
            },
            allowed_paths: self.allowed_paths(kind.zip(shell)),
        }
    }

    fn allowed_paths(&self, shell: Option<(Kind, &Shell)>) -> Vec<String> {
        let global = self.global.allowed_paths.clone().unwrap_or_default();
        match shell {
            Some((kind, shell)) if mounts_drives(kind) => {
                let mounted = |path: &String| paths::windows_to_mounted(path, shell.mount_point());
                let inherited = global.iter().filter_map(mounted).filter(|_| shell.inherit_global_paths);
                let others = || global.iter().filter(|path| mounted(path).is_none()).cloned().collect();
                shell.overrides.allowed_paths.clone().unwrap_or_else(others).into_iter().chain(inherited).collect()
            }
            Some((_, shell)) => shell.overrides.allowed_paths.clone().unwrap_or(global),
            None => global,
        }
    }
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}
