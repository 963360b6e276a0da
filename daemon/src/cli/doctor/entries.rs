//! Checks what `shellkeep install` writes. A project's entry may name any program, so none is run.

use std::fs;
use std::path::Path;

use super::Report;
use crate::cli::install::check_shim_flags;
use crate::config::Settings;
use crate::install::claude_hook::prefix::{self, Fault};
use crate::install::client::{Client, Found};
use crate::install::{Host, claude_hook, service};

const FIX: &str = "run `shellkeep install claude-hook`";

pub fn is_same(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}

pub fn clients(report: &mut Report, host: &Host) {
    let mut is_any_found = false;
    for client in Client::all() {
        let name = client.name();
        match client.check_readable(host).and_then(|()| client.entries(host)) {
            Ok(entries) => {
                is_any_found |= !entries.is_empty();
                entries.iter().for_each(|entry| client_entry(report, host, &name, entry));
            }
            Err(error) => report.warn("client", error, format!("correct that file, or {name} will not load it")),
        }
    }
    if !is_any_found {
        report.ok("client", "no entry found; `shellkeep install client NAME` adds one");
    }
}

fn client_entry(report: &mut Report, host: &Host, name: &str, entry: &Found) {
    let Found { command, args, program } = entry;
    let (text, fix) = (format!("{name} runs {command}"), format!("run `shellkeep install client {name}`"));
    // Only the client knows what its own variables stand for.
    let is_literal = |word: &String| !(word.contains("${") || word.starts_with('$') || word.contains("{env:"));
    match program {
        _ if !is_literal(command) => report.ok("client", text),
        None => {
            let fix = if entry.is_wrapped() { "correct that entry" } else { &fix };
            report.fail("client", format!("{text}, which is not a program here"), fix)
        }
        Some(_) if entry.is_wrapped() => report.ok("client", format!("{text}; what that starts was not checked")),
        Some(program) if !is_same(program, &host.shim) => {
            report.warn("client", format!("{text}, not {}", host.shim.display()), fix)
        }
        Some(_) => match check_shim_flags(host, args) {
            Err(error) if args.iter().all(is_literal) => report.warn(
                "client",
                format!("{name}: {error}"),
                format!("run `shellkeep install client {name} -- FLAGS`"),
            ),
            _ => report.ok("client", text),
        },
    }
}

pub fn hook(report: &mut Report, host: &Host, settings: Option<&Settings>) {
    let found = match claude_hook::registration(host) {
        Ok(found) => found,
        Err(error) => return report.warn("hook", error, "correct that file, or Claude Code will not load it"),
    };
    if let Some(fault) = &found.prefix_fault {
        shell_prefix(report, host, fault);
    }
    if found.entries.is_empty() {
        return report.ok("hook", "not installed; `shellkeep install claude-hook` adds it");
    }
    for Found { command, program, .. } in &found.entries {
        match program {
            None => report.fail("hook", format!("the program of `{command}` is not there"), FIX),
            Some(program)
                if program.file_stem().is_none_or(|name| name != "docker") && !is_same(program, &host.daemon) =>
            {
                report.warn("hook", format!("`{command}` is not {}", host.daemon.display()), FIX)
            }
            Some(_) if found.has_prefix => report.ok("hook", format!("{command}, and the shell prefix")),
            Some(_) => report.ok("hook", format!("{command}; failing commands are not shortened without the prefix")),
        }
    }
    if !found.is_once_on_each_event {
        report.warn("hook", "each of its events needs exactly one entry, and none of mcp-run-compress", FIX);
    }
    if found.is_disabled {
        let file = claude_hook::settings_path(host);
        report.warn("hook", "Claude Code runs no hooks", format!("remove disableAllHooks from {}", file.display()));
    }
    if settings.is_some_and(|settings| !settings.history.enabled) {
        let text = "history is off, so it shortens only the outputs that Claude Code saves in a file";
        report.warn("hook", text, "set history.enabled in the settings");
    }
}

fn shell_prefix(report: &mut Report, host: &Host, fault: &Fault) {
    match fault {
        Fault::Missing(named) => {
            let text = format!("the shell prefix {named} is not a program here, so Claude Code can run no command");
            let settings = claude_hook::settings_path(host);
            let own_fix = format!("correct it in {}, and {FIX} if you use the hook", settings.display());
            report.fail("hook", text, if prefix::is_ours(named) { FIX } else { &own_fix });
        }
        Fault::Hidden(why) => {
            let fix = "add that file to allowRead, or run `shellkeep install claude-hook --no-shell-prefix`";
            report.fail("hook", format!("{why}, so no sandboxed command can start"), fix);
        }
        Fault::Outdated(script) => {
            let text = format!("{} was edited, or written for another shellkeep or prefix", script.display());
            report.warn("hook", text, FIX);
        }
        Fault::Ignored(own) => report.warn("hook", format!("your own shell prefix, {own}, is not run"), FIX),
    }
}

pub fn service(report: &mut Report, host: &Host) {
    let manager = service::manager(host.os);
    if !manager.is_installed(host) {
        return report.ok("service", "not installed; clients start the daemon when they need it");
    }
    if !manager.is_current(host) {
        let text = "it was edited, or installed for another path, version, SHELLKEEP_HOME or SHELLKEEP_HTTP";
        return report.warn("service", text, "run `shellkeep install service`");
    }
    let Err(why) = manager.check_started(host) else { return report.ok("service", "installed") };
    let fix = "run `shellkeep install service`, or `shellkeep uninstall service` to do without it";
    report.warn("service", format!("its files are written, but {why}"), fix);
}
