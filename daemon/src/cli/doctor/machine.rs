//! Checks the two programs, and what this machine gives the commands: a shell, a PATH and a sandbox.

use std::process::{Command, Stdio};
use std::sync::Arc;

use shellkeep_link::version;

use super::Report;
use crate::config::Settings;
use crate::environ::{Logins, Variables};
use crate::install::Host;
use crate::session::Scope;
use crate::shells::Kind;
use crate::sys::{self, Confinement};

const REINSTALL: &str = "install shellkeep again, which puts both programs in one folder";

pub fn programs(report: &mut Report, host: &Host) {
    let (daemon, shim) = (host.daemon.display(), host.shim.display());
    match Command::new(&host.shim).arg("--version").stdin(Stdio::null()).output() {
        Ok(said) => match String::from_utf8_lossy(&said.stdout).split_whitespace().nth(1).unwrap_or("unknown") {
            same if same == version() => report.ok("programs", format!("{daemon} and its shim are version {same}")),
            other => report.fail("programs", format!("{shim} is version {other}, not {}", version()), REINSTALL),
        },
        Err(error) => report.fail("programs", format!("cannot run {shim}: {error}"), REINSTALL),
    }
    if let Some(other) = which::which("shellkeep").ok().filter(|first| !super::entries::is_same(first, &host.daemon)) {
        report.warn("programs", format!("PATH leads to another copy, {}", other.display()), "remove one of the two");
    }
}

pub fn shell_and_sandbox(report: &mut Report, host: &Host, settings: Option<Arc<Settings>>) {
    let mut variables = Variables::of_process();
    login(report, &mut variables);
    let scope = settings.map(|settings| Scope::new(settings, &host.cwd, variables));
    scope.iter().for_each(|scope| shells(report, scope));
    let check = |network| sys::sandbox::check(&Confinement { writable: Some(Vec::new()), network });
    match (scope.map_or(Ok(()), |scope| scope.check_usable()), check(true).and_then(|()| check(false))) {
        (Err(why), _) => report.fail("sandbox", why, "turn [sandbox] off in the settings; until then no command runs"),
        (Ok(()), Err(why)) => report.ok("sandbox", format!("the settings ask for no more than works here, but {why}")),
        (Ok(()), Ok(())) => report.ok("sandbox", "--sandbox and --no-network work here"),
    }
}

fn shells(report: &mut Report, scope: &Scope) {
    let default = scope.shell(None);
    match &default {
        Ok(shell) => report.ok("shell", shell.program.display()),
        Err(error) => {
            report.fail("shell", error, "install it, or correct its program or commands.shell in the settings")
        }
    }
    for kind in Kind::ALL.into_iter().filter(|kind| scope.chosen_program(*kind).is_some()) {
        if let Some(error) = scope.shell(Some(kind)).err().filter(|error| default.as_ref().err() != Some(error)) {
            report.warn("shell", error, format!("install it, or correct shells.{kind}.program in the settings"));
        }
    }
}

/// Asks the user's shell afresh, as a daemon without a cache would.
fn login(report: &mut Report, variables: &mut Variables) {
    let logins = Logins::new(Vec::new(), drop);
    let login = logins.get(variables);
    logins.close();
    let text = format!("{} folders from {}", std::env::split_paths(&login.path).count(), login.source);
    if Logins::is_fallback(&login) {
        let fix =
            "check SHELL, and keep the shell's start-up files from stalling or prompting when there is no terminal";
        report.warn("PATH", text, fix);
    } else {
        report.ok("PATH", text);
    }
    let mut text = format!("{} more from there fill in what a client does not pass", login.variables.len());
    if !login.withheld.is_empty() {
        let names: Vec<_> = login.withheld.keys().map(String::as_str).collect();
        text += &format!("; these look secret, so only the client can pass them: {}", names.join(", "));
    }
    report.ok("variables", text);
    variables.fill_in(&login);
}
