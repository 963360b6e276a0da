//! `shellkeep check`.

use std::process::ExitCode;

use shellkeep_link::Places;

use crate::config::{Flags, Overlay, SettingsSource};
use crate::environ::Variables;
use crate::report::Failure;
use crate::session::{Scope, grant_in};
use crate::shells::{Kind, paths};
use crate::text;

/// Say whether the rules let a command run here, without running it; exits 1 if not
#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    flags: Flags,
    /// Judge it as this shell's text; the shell need not be installed
    #[arg(long)]
    shell: Option<Kind>,
    /// Judge it as a command started on a terminal
    #[arg(long)]
    interactive: bool,
    /// Shell text in one argument, or the words of one command
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

impl Check {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (directory, variables) = (paths::real(&std::env::current_dir()?), Variables::of_process());
        let source = SettingsSource::new(Places::of_process()?);
        let scope = || {
            let options = self.flags.options(None, &directory, variables.home().as_deref())?;
            let settings = Overlay::new(options.restricted_by(&variables)?).settings(&source)?;
            let scope =
                Scope { inherited: grant_in(&variables)?, ..Scope::new(settings, &directory, variables.clone()) };
            let shell = self.shell.map_or_else(|| scope.shell(None).map(|shell| shell.kind), Ok)?;
            Ok::<_, String>((scope, shell))
        };
        let (scope, shell) = scope().map_err(anyhow::Error::msg)?;
        let verdict = scope
            .judge(shell, &super::command_text(&self.command)?, &directory, self.interactive)
            .map_err(String::from);
        let origins: Vec<_> = scope.grant(Some(shell)).policy.layers.into_iter().map(|rules| rules.origin).collect();
        let said = match &verdict {
            _ if self.flags.json => {
                serde_json::json!({"allowed": verdict.is_ok(), "reason": verdict.as_ref().err()}).to_string()
            }
            Ok(()) if origins.is_empty() => "Allowed: no rules are in force.".to_owned(),
            Ok(()) => format!("Allowed: every command in it passes the rules of {}.", origins.join(" and ")),
            Err(reason) => format!("{}\n{reason}", Failure::BLOCKED),
        };
        super::print(&text::plain(said.as_bytes()))?;
        Ok(if verdict.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
