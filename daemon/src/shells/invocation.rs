//! Turns a command into a shell's arguments. What we want to learn from the shell is set up before the text.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::report::END;
use super::{Kind, Shell, paths, windows};

/// Carries the text to a shell that cannot be trusted to read it from its command line as it was written.
pub(super) const TEXT_VARIABLE: &str = "SHELLKEEP_COMMAND";
const POWERSHELL_REPORT: &str = "SHELLKEEP_REPORT";
const POWERSHELL_WRAPPER: &str = include_str!("wrapper.ps1");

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
    fn variable(&self, name: &str) -> Option<Cow<'_, str>> {
        self.environment.iter().find(|(given, _)| given == name).map(|(_, value)| value.to_string_lossy())
    }

    /// In POSIX mode bash ignores `BASH_ENV`.
    fn has_posix_mode(&self) -> bool {
        ["POSIXLY_CORRECT", "POSIX_PEDANTIC"].iter().any(|name| self.variable(name).is_some())
            || self.variable("SHELLOPTS").is_some_and(|options| options.split(':').any(|option| option == "posix"))
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Invocation {
    pub arguments: Vec<OsString>,
    pub verbatim_argument: Option<String>,
    pub variables: Vec<(OsString, OsString)>,
}

impl Kind {
    pub fn reports_stages(self) -> bool {
        matches!(self, Self::Bash | Self::GitBash | Self::Zsh)
    }

    pub fn reports_state(self) -> bool {
        !matches!(self, Self::Cmd | Self::Wsl)
    }

    fn usual_arguments(self, on_terminal: bool) -> &'static [&'static str] {
        // No start-up files: an alias or function there would change what the rules had judged.
        match self {
            Self::Bash | Self::GitBash => &["--norc", "-c"],
            Self::Sh => &["-c"],
            Self::Zsh => &["-f", "-c"],
            Self::PowerShell if on_terminal => &["-NoLogo", "-NoProfile", "-Command"],
            Self::PowerShell => &["-NoLogo", "-NoProfile", "-NonInteractive", "-Command"],
            Self::Cmd => &["/d", "/v:off", "/s", "/c"],
            Self::Wsl => &["-e", "bash", "--norc", "-c"],
        }
    }
}

impl Shell {
    pub fn invocation(&self, command: &str, on_terminal: bool, reporting: Option<Reporting>) -> io::Result<Invocation> {
        let mut invocation = Invocation::default();
        match &self.arguments {
            Some(arguments) => invocation.arguments.extend(arguments.iter().map(OsString::from)),
            // The settings may put another shell in bash's place, and only bash knows `--norc`.
            None if self.kind == Kind::Bash && !self.program.to_string_lossy().contains("bash") => {
                invocation.arguments.push("-c".into());
            }
            None => invocation.arguments.extend(self.kind.usual_arguments(on_terminal).iter().map(OsString::from)),
        }
        // A shell would take text that starts like an option for one.
        let command = &format!("{}{command}", if command.starts_with(['-', '+']) { " " } else { "" });
        let text = match (self.kind, reporting) {
            (Kind::Cmd, _) => return Ok(invocation.for_cmd(command)),
            (Kind::PowerShell, reporting) => {
                invocation.variables.push((TEXT_VARIABLE.into(), command.into()));
                invocation.variables.extend(reporting.map(|it| (POWERSHELL_REPORT.into(), it.path.into())));
                POWERSHELL_WRAPPER.replace("END", END)
            }
            // In a file, since bash quotes the line of a syntax error, and would quote ours with it.
            (Kind::Bash | Kind::GitBash, Some(reporting)) if !reporting.has_posix_mode() => {
                let script = reporting.scratch.join("prelude.sh");
                let restore = match &reporting.variable("BASH_ENV") {
                    Some(own) => format!("BASH_ENV={}; [ ! -r \"$BASH_ENV\" ] || . \"$BASH_ENV\"", quoted(own)),
                    None => "unset BASH_ENV".to_owned(),
                };
                std::fs::write(&script, format!("{}\n{restore}\n", exit_trap(self.kind, &reporting)))?;
                // bash expands this variable's value before it reads the file.
                let name = paths::with_slashes(&script).replace('$', "\\$").replace('`', "\\`");
                invocation.variables.push(("BASH_ENV".into(), name.into()));
                command.to_owned()
            }
            (Kind::Bash | Kind::GitBash | Kind::Zsh | Kind::Sh, Some(reporting)) => {
                format!("{}; {command}", exit_trap(self.kind, &reporting))
            }
            _ => command.to_owned(),
        };
        if self.kind == Kind::GitBash {
            return Ok(invocation.for_git_bash(&text));
        }
        invocation.arguments.push(text.into());
        Ok(invocation)
    }
}

/// The EXIT trap that writes the report. It is silent under `set -x`, and harmless to the exit status under `set -e`.
fn exit_trap(kind: Kind, reporting: &Reporting) -> String {
    let stages = match kind {
        Kind::Bash | Kind::GitBash => "${PIPESTATUS[*]}",
        Kind::Zsh => "${pipestatus[*]}",
        _ => "",
    };
    let state = match kind {
        _ if !reporting.state => "",
        Kind::GitBash => windows::GIT_BASH_STATE,
        _ => r#"command printf '%s\0' "$PWD"; /usr/bin/env -0; "#,
    };
    let path = quoted(&paths::with_slashes(Path::new(reporting.path)));
    // The command may have opened a file of its own under the pipe's number.
    let is_ours = if reporting.path.starts_with("/dev/fd/") { format!("[ -p {path} ] && ") } else { String::new() };
    let report = format!(r#"command printf '%s\0' "$1"; {state}command printf '%s\0' {END}"#);
    let action = format!(r#"{{ set -- "{stages}"; {is_ours}{{ {report}; }} >>{path} || :; }} 2>/dev/null"#);
    format!("trap {} EXIT", quoted(&action))
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
