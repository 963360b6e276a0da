//! Turns a command into a shell's arguments. What we want to learn from the shell is set up before the text.

use std::ffi::OsString;
use std::io;

use super::report::END;
use super::reporting::{Reporting, exit_trap, may_run_git, quoted};
use super::{Kind, Shell, editor, paths, process_search};

/// Carries the text to a shell that cannot be trusted to read it from its command line as it was written.
pub(super) const TEXT_VARIABLE: &str = "SHELLKEEP_COMMAND";
const POWERSHELL_REPORT: &str = "SHELLKEEP_REPORT";
const POWERSHELL_WRAPPER: &str = include_str!("wrapper.ps1");
/// Runs the text without having it among the shell's arguments, or leaving it in the environment.
const RUN_FROM_VARIABLE: &str = r#"_text=$SHELLKEEP_COMMAND; unset SHELLKEEP_COMMAND; eval "$_text""#;

#[derive(Debug, Default, PartialEq)]
pub struct Invocation {
    pub arguments: Vec<OsString>,
    pub verbatim_argument: Option<String>,
    pub variables: Vec<(OsString, OsString)>,
}

impl Kind {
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
        invocation.variables.extend(reporting.iter().filter(|_| may_run_git(command)).flat_map(editor::stand_ins));
        let reporting = reporting.filter(|it| it.state || self.kind.needs_trap(command));
        let hidden = process_search::text_to_hide(self, command);
        let command = if hidden.is_some() { RUN_FROM_VARIABLE } else { command };
        invocation.variables.extend(hidden.map(|text| (TEXT_VARIABLE.into(), text.into())));
        let text = match (self.kind, reporting) {
            (Kind::Cmd, _) => return Ok(invocation.for_cmd(command)),
            (Kind::PowerShell, reporting) => {
                invocation.variables.push((TEXT_VARIABLE.into(), command.into()));
                invocation.variables.extend(reporting.map(|it| (POWERSHELL_REPORT.into(), it.path.into())));
                POWERSHELL_WRAPPER.replace("END", END)
            }
            // In a file, since bash quotes the line of a syntax error, and would quote ours with it. But once
            // bash has read such a file, it no longer tells the trap its last command.
            (Kind::Bash | Kind::GitBash, Some(reporting))
                if !reporting.has_posix_mode() && !self.kind.needs_last_command(command) =>
            {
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
