//! Names the kind of a failure, and gives a hint where one helps.

use std::fmt;
use std::path::Path;

use super::Outcome;
use crate::model::{Cause, Exit};
use crate::session::Session;
use crate::{environ, sys, text};

const SIGINT: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureKind {
    CommandNotFound,
    PermissionDenied,
    FileNotFound,
    Interrupted,
    Killed,
    Timeout,
    CommandFailed,
    ExecutionError,
    CommandBlocked,
}

impl fmt::Display for FailureKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::CommandNotFound => "COMMAND_NOT_FOUND",
            Self::PermissionDenied => "PERMISSION_DENIED",
            Self::FileNotFound => "FILE_NOT_FOUND",
            Self::Interrupted => "INTERRUPTED",
            Self::Killed => "KILLED",
            Self::Timeout => "TIMEOUT",
            Self::CommandFailed => "COMMAND_FAILED",
            Self::ExecutionError => "EXECUTION_ERROR",
            Self::CommandBlocked => "COMMAND_BLOCKED",
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// One sentence.
    pub message: String,
    pub hint: Option<String>,
}

impl Failure {
    /// A hint is never longer.
    pub const LONGEST_HINT: usize = 300;

    /// `output` is what the reply shows, or its stderr. Blocks.
    pub fn of(session: &Session, outcome: &Outcome, output: &str) -> Option<Self> {
        let exit = &outcome.conclusion.as_ref()?.exit;
        let (kind, message, hint) = match &exit.cause {
            Cause::Exited if exit.code == Some(0) => return None,
            Cause::Exited => of_exit(session, outcome, exit, output),
            Cause::TimedOut => {
                let seconds = outcome.started.timeout.unwrap_or_default().as_secs_f64();
                let hint = format!("Ended after {seconds} s. Give a longer timeout, or use background.");
                (FailureKind::Timeout, format!("The command timed out after {seconds} s."), Some(hint))
            }
            Cause::Stopped => said_once(FailureKind::Interrupted, "The command was stopped on request.".to_owned()),
            Cause::NotStarted(reason) => said_once(FailureKind::ExecutionError, format!("shellkeep {reason}.")),
            Cause::Lost => said_once(
                FailureKind::ExecutionError,
                "The process that watched the command died, so its result is unknown. It was not run again.".to_owned(),
            ),
        };
        let hint = hint.map(|hint| hint[..hint.floor_char_boundary(Self::LONGEST_HINT)].to_owned());
        Some(Self { kind, message, hint })
    }
}

type Parts = (FailureKind, String, Option<String>);

fn said_once(kind: FailureKind, message: String) -> Parts {
    (kind, message.clone(), Some(message))
}

fn of_exit(session: &Session, outcome: &Outcome, exit: &Exit, output: &str) -> Parts {
    let kind = classify(exit, &outcome.record.command, &outcome.record.shell, output);
    let is_confined = !outcome.started.run.header.grant.confinements.is_empty();
    let sandbox_hint = || "The sandbox may be the cause: get_config shows what it allows.".to_owned();
    let (message, hint) = match kind {
        FailureKind::CommandNotFound => ("The command was not found.", Some(not_found_hint(session, outcome, output))),
        FailureKind::PermissionDenied if is_confined => ("Permission was denied.", Some(sandbox_hint())),
        FailureKind::PermissionDenied => {
            ("Permission was denied.", Some("Check the file's owner and mode; a script needs chmod +x.".to_owned()))
        }
        FailureKind::FileNotFound => {
            let hint = format!("Relative paths start from {}.", outcome.record.directory.display());
            ("A file or folder was not found.", Some(hint))
        }
        FailureKind::Interrupted => ("The command was interrupted.", None),
        FailureKind::Killed => {
            let signal =
                exit.signal.or(exit.code.map(|code| code - 128)).and_then(sys::signal_name).unwrap_or("a signal");
            let guess = if signal == "SIGKILL" { ", perhaps for using too much memory" } else { "" };
            ("The command was killed.", Some(format!("Ended by {signal}{guess}.")))
        }
        FailureKind::Timeout => ("The command's own timeout ran out.", None),
        _ => ("The command failed.", (is_confined && output.contains("ermission denied")).then(sandbox_hint)),
    };
    (kind, message.to_owned(), hint)
}

/// The exit status decides. Text only counts when the last line is the shell's or the program's own complaint.
fn classify(exit: &Exit, command: &str, shell: &str, output: &str) -> FailureKind {
    let words = || command.split(|c: char| c.is_whitespace() || ";&|()'\"".contains(c));
    let name = |word: &str| Path::new(word).file_stem().map(std::ffi::OsStr::to_owned);
    let last_line = output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    let speaker = last_line.split_once(':').and_then(|(speaker, _)| name(speaker));
    let complains = |of: &str| {
        last_line.to_lowercase().contains(of)
            && speaker.is_some()
            && words().chain([shell]).any(|word| name(word) == speaker)
    };
    match (exit.signal, exit.code.unwrap_or_default()) {
        (Some(SIGINT), _) | (_, 130) => FailureKind::Interrupted,
        (Some(_), _) | (_, 137) => FailureKind::Killed,
        // The shell reports a child's ILL, ABRT, BUS, FPE, SEGV and TERM as exit codes.
        (_, 132 | 134..=136 | 139 | 143) if cfg!(unix) => FailureKind::Killed,
        (_, 127 | 9009) => FailureKind::CommandNotFound,
        (_, 126) => FailureKind::PermissionDenied,
        (_, 124) if words().any(|word| word == "timeout") => FailureKind::Timeout,
        _ if matches!(shell, "cmd" | "powershell") && missing_program(output).is_some() => FailureKind::CommandNotFound,
        _ if complains("permission denied") => FailureKind::PermissionDenied,
        _ if complains("no such file or directory") => FailureKind::FileNotFound,
        _ => FailureKind::CommandFailed,
    }
}

/// The name in the last complaint of bash, dash, zsh, PowerShell or cmd.
pub fn missing_program(output: &str) -> Option<&str> {
    output.lines().rev().take(20).find_map(|line| {
        let before = |marker| line.split_once(marker).map(|(before, _)| before);
        let zsh = line.split_once("command not found: ").map(|(_, name)| name);
        let posix =
            before(": command not found").or(line.strip_suffix(": not found")).and_then(|it| it.rsplit(": ").next());
        zsh.or(posix).or_else(|| before("' is not recognized")?.rsplit('\'').next())
    })
}

fn not_found_hint(session: &Session, outcome: &Outcome, output: &str) -> String {
    session.refresh_login_path();
    let Some(name) = missing_program(output).filter(|name| !name.contains('/')) else {
        return format!("Check the name; relative paths start from {}.", outcome.record.directory.display());
    };
    let programs = environ::programs_on(outcome.started.scope.variables.get("PATH").unwrap_or_default());
    let shown = text::one_line(name, 60);
    if let Some(near) =
        text::nearest(name, programs.iter().map(String::as_str)).filter(|near| strsim::osa_distance(near, name) == 1)
    {
        return format!("`{shown}` is not on PATH. Did you mean `{near}`?");
    }
    let source = outcome.started.path_source.as_ref().map(|source| format!(", which is from {source}"));
    format!("`{shown}` is not on PATH{}. Install it, or give its full path.", source.unwrap_or_default())
}
