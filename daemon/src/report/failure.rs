//! Why a run failed: its kind, and one sentence.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::model::{Definition, Login, Record, Source, Status};
use crate::output::{Cursor, Deadline, Pattern, Room, Search, Selection, search};
use crate::session::NotRun;
use crate::text::Returns;
use crate::{environ, sys, text};

const SIGINT: i32 = 2;
/// A shell reports a child's death by a signal as this plus the signal's number.
const SIGNAL_BASE: i32 = 128;
/// How long a sandboxed run's output is searched for a denial.
const SEARCH_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// With the name that the shell complained of, what the user's own shell has under it, and a program on the run's
    /// PATH that is one slip away.
    CommandNotFound {
        name: Option<String>,
        definition: Option<Definition>,
        similar: Option<String>,
    },
    PermissionDenied,
    FileNotFound,
    Interrupted,
    /// By the signal of this name.
    Killed(Option<&'static str>),
    /// The command used `timeout`, and that ran out.
    OwnTimeout,
    /// Any other exit code but 0.
    Failed {
        sandbox_may_be_cause: bool,
    },
    /// We ended it, after this long.
    TimedOut(Duration),
    Stopped,
    /// With a sentence that says why.
    NotStarted(String),
    Lost,
    /// With the refusal.
    Blocked(String),
}

impl From<&NotRun> for Failure {
    fn from(not_run: &NotRun) -> Self {
        match not_run {
            NotRun::Blocked(record, _) => Self::Blocked(record.reason.clone().unwrap_or_default()),
            NotRun::Invalid(reason) | NotRun::Unable(reason) => Self::NotStarted(reason.clone()),
        }
    }
}

impl Failure {
    /// The kind of a refusal, for those that refuse without a run.
    pub const BLOCKED: &str = "COMMAND_BLOCKED";

    /// It needs nothing of the run but its record and output, so a stored run gives the same as a live one.
    pub(super) fn of<'a>(
        record: &Record,
        output: &Arc<dyn Source>,
        last_words: impl FnOnce() -> &'a str,
        login: Option<&Login>,
    ) -> Option<Self> {
        Some(match (record.status, &record.reason) {
            (Status::Running | Status::Completed, _) => return None,
            (Status::Failed, None) => classify(record, output, last_words(), login),
            (Status::Failed, Some(reason)) => Self::NotStarted(format!("shellkeep {reason}.")),
            (Status::TimedOut, _) => {
                // Schema 1 did not keep the timeout, so how long the run lasted stands in, to a tenth of a second.
                let lasted = record.duration().as_millis();
                Self::TimedOut(record.conditions.timeout.unwrap_or(Duration::from_millis(lasted as u64 / 100 * 100)))
            }
            (Status::Stopped, _) => Self::Stopped,
            (Status::Lost, _) => Self::Lost,
            (Status::Blocked, reason) => Self::Blocked(reason.clone().unwrap_or_default()),
        })
    }

    /// The public name of its kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::CommandNotFound { .. } => "COMMAND_NOT_FOUND",
            Self::PermissionDenied => "PERMISSION_DENIED",
            Self::FileNotFound => "FILE_NOT_FOUND",
            Self::Interrupted | Self::Stopped => "INTERRUPTED",
            Self::Killed(_) => "KILLED",
            Self::OwnTimeout | Self::TimedOut(_) => "TIMEOUT",
            Self::Failed { .. } => "COMMAND_FAILED",
            Self::NotStarted(_) | Self::Lost => "EXECUTION_ERROR",
            Self::Blocked(_) => Self::BLOCKED,
        }
    }

    /// Whether the command ended by itself, so that its exit code tells the story.
    pub fn is_own_exit(&self) -> bool {
        !matches!(self, Self::TimedOut(_) | Self::Stopped | Self::NotStarted(_) | Self::Lost | Self::Blocked(_))
    }

    pub fn message(&self) -> String {
        let fixed = match self {
            Self::CommandNotFound { .. } => "The command was not found.",
            Self::PermissionDenied => "Permission was denied.",
            Self::FileNotFound => "A file or folder was not found.",
            Self::Interrupted => "The command was interrupted.",
            Self::Killed(_) => "The command was killed.",
            Self::OwnTimeout => "The command's own timeout ran out.",
            Self::Failed { .. } => "The command failed.",
            Self::TimedOut(limit) => return format!("The command timed out after {} s.", limit.as_secs_f64()),
            Self::Stopped => "The command was stopped on request.",
            Self::Lost => "The process that watched the command died, so its result is unknown. It was not run again.",
            Self::NotStarted(reason) | Self::Blocked(reason) => reason,
        };
        fixed.to_owned()
    }
}

/// The exit status decides. Text only counts when the last line is the shell's or the program's own complaint.
fn classify(record: &Record, output: &Arc<dyn Source>, last_words: &str, login: Option<&Login>) -> Failure {
    let shell = record.shell.as_str();
    let words = || record.command.split(|c: char| c.is_whitespace() || ";&|()'\"".contains(c));
    let stem = |word: &str| Path::new(word).file_stem().map(std::ffi::OsStr::to_owned);
    let last_line = last_line(last_words);
    let speaker = last_line.split_once(':').and_then(|(speaker, _)| stem(speaker));
    let complains = |of: &str| {
        last_line.to_lowercase().contains(of)
            && speaker.is_some()
            && words().chain([shell]).any(|word| stem(word) == speaker)
    };
    let missing = missing_program(last_words);
    match (record.signal, record.exit_code.unwrap_or_default()) {
        (Some(SIGINT), _) | (_, 130) => Failure::Interrupted,
        (Some(signal), _) => Failure::Killed(sys::signal_name(signal)),
        // KILL, and on Unix also ILL, ABRT, BUS, FPE, SEGV and TERM.
        (_, code @ (132 | 134..=137 | 139 | 143)) if cfg!(unix) || code == 137 => {
            Failure::Killed(sys::signal_name(code - SIGNAL_BASE))
        }
        // bash also exits 127 for a variable that is not set, under `set -u`.
        (_, 127 | 9009) if !complains("unbound variable") && !complains("parameter null or not set") => {
            not_found(missing, record, login)
        }
        (_, 126) => Failure::PermissionDenied,
        (_, 124) if words().any(|word| word == "timeout") => Failure::OwnTimeout,
        _ if matches!(shell, "cmd" | "powershell") && missing.is_some() => not_found(missing, record, login),
        _ if complains("permission denied") => Failure::PermissionDenied,
        _ if complains("no such file or directory") => Failure::FileNotFound,
        _ => Failure::Failed { sandbox_may_be_cause: record.conditions.is_sandboxed && mentions_denial(output) },
    }
}

/// The last line that is not blank.
pub(super) fn last_line(text: &str) -> &str {
    text.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default()
}

fn mentions_denial(output: &Arc<dyn Source>) -> bool {
    let Ok(pattern) = Pattern::new("", "permission denied", true) else { return false };
    let denials = Search { pattern, context: 0, deadline: Deadline::after(SEARCH_TIME) };
    Cursor::open(output, Selection::ALL, Returns::Guess)
        .and_then(|all| search(all, &denials, Room::bytes(0)))
        .is_ok_and(|it| it.matches > 0)
}

/// The name in the last complaint of bash, dash, zsh, PowerShell or cmd.
fn missing_program(output: &str) -> Option<&str> {
    output.lines().rev().find_map(|line| {
        let before = |marker| line.split_once(marker).map(|(before, _)| before);
        let zsh = line.split_once("command not found: ").map(|(_, name)| name);
        let posix =
            before(": command not found").or(line.strip_suffix(": not found")).and_then(|it| it.rsplit(": ").next());
        zsh.or(posix).or_else(|| before("' is not recognized")?.rsplit('\'').next())
    })
}

fn not_found(name: Option<&str>, record: &Record, login: Option<&Login>) -> Failure {
    let similar = name.filter(|name| !name.contains('/')).and_then(|name| {
        let programs = environ::programs_on(record.conditions.path.as_ref());
        let nearest = text::nearest(name, programs.iter().map(String::as_str))?;
        (strsim::osa_distance(nearest, name) == 1).then(|| nearest.to_owned())
    });
    let definition = name.and_then(|name| login?.definitions.get(name)).cloned();
    Failure::CommandNotFound { name: name.map(|name| text::one_line(name, 60)), definition, similar }
}
