//! When and how a shell is asked for a [`super::Report`].

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;

use super::report::{END, LAST_COMMAND};
use super::{Kind, paths, windows};
use crate::{programs, syntax};

/// Asks the shell to write a [`super::Report`] as it exits.
pub struct Reporting<'a> {
    /// Where to write it.
    pub path: &'a str,
    /// Whether to include the folder and variables.
    pub state: bool,
    /// A private folder for a start-up script.
    pub scratch: &'a Path,
    /// What the shell will start with.
    pub environment: &'a [(OsString, OsString)],
}

impl Reporting<'_> {
    pub(super) fn variable(&self, name: &str) -> Option<Cow<'_, str>> {
        self.environment.iter().find(|(given, _)| given == name).map(|(_, value)| value.to_string_lossy())
    }

    /// Shell text that runs `commands`, and appends what they print to the report.
    pub(super) fn append(&self, commands: &str) -> String {
        let path = quoted(&paths::with_slashes(Path::new(self.path)));
        // The command may have opened a file of its own under the pipe's number.
        let is_ours = if self.path.starts_with("/dev/fd/") { format!("[ -p {path} ] && ") } else { String::new() };
        format!("{is_ours}{{ {commands}; }} >>{path}")
    }

    /// In POSIX mode bash ignores `BASH_ENV`.
    pub(super) fn has_posix_mode(&self) -> bool {
        ["POSIXLY_CORRECT", "POSIX_PEDANTIC"].iter().any(|name| self.variable(name).is_some())
            || self.variable("SHELLOPTS").is_some_and(|options| options.split(':').any(|option| option == "posix"))
    }
}

impl Kind {
    /// Whether a report on this command could tell more than its exit code does.
    pub fn has_more_to_tell(self, command: &str) -> bool {
        self.needs_trap(command) || may_run_git(command)
    }

    /// A trap costs the shell a fork. It is worth that for a pipeline's statuses, and for which of several commands
    /// gave an exit code that may be a query's answer.
    pub(super) fn needs_trap(self, command: &str) -> bool {
        let reports_stages = matches!(self, Self::Bash | Self::GitBash | Self::Zsh);
        (reports_stages && command.contains('|')) || self.needs_last_command(command)
    }

    pub(super) fn needs_last_command(self, command: &str) -> bool {
        matches!(self, Self::Bash | Self::GitBash)
            && (command.contains("&&") || command.contains("set -"))
            && words(command).any(|word| programs::query(&[word.to_owned()]).is_some())
            && syntax::outline(command).is_ok()
    }
}

/// Whether the stand-in for git's editor could have something to report.
pub(super) fn may_run_git(command: &str) -> bool {
    words(command).any(|word| word == "git")
}

/// Every run of letters and digits, wherever it stands.
pub(super) fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The EXIT trap that writes the report. It is silent under `set -x`, and harmless to the exit status under `set -e`.
pub(super) fn exit_trap(kind: Kind, reporting: &Reporting) -> String {
    let (stages, last_command) = match kind {
        Kind::Bash | Kind::GitBash => ("${PIPESTATUS[*]}", "$BASH_COMMAND"),
        Kind::Zsh => ("${pipestatus[*]}", ""),
        _ => ("", ""),
    };
    let state = match kind {
        _ if !reporting.state => "",
        Kind::GitBash => windows::GIT_BASH_STATE,
        _ => r#"command printf '%s\0' "$PWD"; /usr/bin/env -0; "#,
    };
    let report = reporting.append(&format!(r#"command printf '%s\0' "$@"; {state}command printf '%s\0' {END}"#));
    let action = format!(r#"{{ set -- "{LAST_COMMAND}{last_command}" "{stages}"; {report} || :; }} 2>/dev/null"#);
    format!("trap {} EXIT", quoted(&action))
}

pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
