//! The shell prefix, through which failing commands are shortened: a script, and the setting that names it.
//!
//! Claude Code starts MCP servers with the prefix as a bare path, so it cannot be a subcommand. A script also goes on
//! running commands when shellkeep has been moved or deleted.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use jsonc_parser::cst::CstObject;
use serde_json::Value;

use super::sandbox::hidden;
use super::{claude_folder, shell_word};
use crate::install::host::as_text;
use crate::install::{Host, Os, Outcome, files, json};
use crate::sys;

pub const VARIABLE: &str = "CLAUDE_CODE_SHELL_PREFIX";
/// The prefix that the settings had before ours, which they get back.
const REPLACED: &str = "SHELLKEEP_REPLACED_SHELL_PREFIX";
/// The prefix that the installer's environment had, which one in the settings hides.
const INHERITED: &str = "SHELLKEEP_INHERITED_SHELL_PREFIX";
const NAME: &str = "shellkeep-prefix";
const SCRIPT: &str = include_str!("prefix.bash");
/// Claude Code takes what follows the last of these in a prefix for arguments.
const ARGUMENTS: &str = " -";

/// Our prefix in the settings.
pub(super) struct Setting {
    script: String,
    inherited: Option<String>,
}

impl Setting {
    pub(super) fn new(host: &Host) -> Result<Self> {
        Ok(Self { script: as_text(&path(host))?.to_owned(), inherited: inherited(host) })
    }

    pub(super) fn add(&self, top: &CstObject) -> Result<()> {
        let variables = json::object_or_new(top, "env")?;
        match value(&variables, VARIABLE)? {
            Some(own) if !is_ours(&own) => json::set(&variables, REPLACED, own)?,
            Some(_) => {}
            // What is recorded belongs to an entry of ours that has since been deleted.
            None => [REPLACED, INHERITED].into_iter().for_each(|name| json::remove(&variables, name)),
        }
        json::set(&variables, VARIABLE, self.script.as_str())?;
        match &self.inherited {
            Some(inherited) if variables.get(REPLACED).is_none() => json::set(&variables, INHERITED, &**inherited),
            _ => Ok(()),
        }
    }

    /// Takes our prefix out, and puts back the one that it replaced. Returns whether there was anything to do.
    pub(super) fn remove(top: &CstObject) -> Result<bool> {
        let Some(variables) = top.object_value("env") else { return Ok(false) };
        let is_set = json::string(&variables, VARIABLE).is_some_and(|prefix| is_ours(&prefix));
        if !is_set && [REPLACED, INHERITED].iter().all(|name| variables.get(name).is_none()) {
            return Ok(false);
        }
        match json::string(&variables, REPLACED) {
            Some(own) if is_set => json::set(&variables, VARIABLE, own)?,
            None if is_set => json::remove(&variables, VARIABLE),
            _ => {}
        }
        [REPLACED, INHERITED].into_iter().for_each(|name| json::remove(&variables, name));
        json::remove_if_empty(top, "env");
        Ok(true)
    }
}

/// Whether a value of `CLAUDE_CODE_SHELL_PREFIX` names our script.
pub fn is_ours(prefix: &str) -> bool {
    Path::new(prefix).ends_with(NAME)
}

/// Why the prefix would do harm here, if it would.
pub(super) fn obstacle(host: &Host) -> Option<String> {
    let path = path(host);
    if host.os == Os::Windows {
        Some("on Windows it would keep MCP servers from starting".to_owned())
    } else if path.to_string_lossy().contains(ARGUMENTS) {
        Some(format!("Claude Code would split {} at \"{ARGUMENTS}\"", path.display()))
    } else if bash(host).is_none() {
        Some("it needs bash".to_owned())
    } else {
        hidden(host, &path)
    }
}

/// Writes the script that these settings call for. Returns the user's own prefix too, which the script runs.
pub(super) fn write(host: &Host, settings: &str) -> Result<(Outcome, Option<String>)> {
    let kept = kept(&json::plain(settings)?);
    if let Some(program) = kept.as_deref().and_then(|kept| host.find_program(split(kept).0))
        && fs::read_to_string(&program).is_ok_and(|text| text.contains(NAME))
    {
        bail!("your shell prefix {} calls {NAME}, which would call it back: remove that call", program.display());
    }
    let (path, text) = (path(host), script(host, kept.as_deref())?);
    let mut outcome = files::write(&path, &text)?;
    if which::which(&path).is_err() {
        make_executable(&path).with_context(|| format!("cannot make {} executable", path.display()))?;
        outcome = Outcome::Changed;
    }
    Ok((outcome, kept))
}

/// Removes the script, unless Claude Code is running: it keeps its prefix until it ends, and could run nothing more.
/// Returns the script's path if it stays.
pub(super) fn delete(host: &Host) -> Result<(Outcome, Option<PathBuf>)> {
    let path = path(host);
    if path.exists() && is_claude_running(host) {
        return Ok((Outcome::Unchanged, Some(path)));
    }
    let outcome = files::remove(&path)?;
    if outcome == Outcome::Changed {
        // This fails, as it should, if the folder holds anything else.
        let _ = path.parent().map(fs::remove_dir);
    }
    Ok((outcome, None))
}

/// What is wrong with the prefix that the settings name.
pub enum Fault {
    /// Claude Code can start no command, hook or MCP server.
    Missing(String),
    /// It can start no command inside its sandbox.
    Hidden(String),
    /// The script was edited, or names another shellkeep or another prefix of the user's.
    Outdated(PathBuf),
    /// The environment has a prefix that is not run.
    Ignored(String),
}

pub(super) fn is_set(settings: &Value) -> bool {
    settings["env"][VARIABLE].as_str().is_some_and(is_ours)
}

pub(super) fn fault(host: &Host, settings: &Value) -> Option<Fault> {
    let (named, kept) = (settings["env"][VARIABLE].as_str().filter(|it| !it.is_empty())?, kept(settings));
    let chain = [Some(named), kept.as_deref().filter(|_| is_ours(named))];
    if let Some(prefix) = chain.into_iter().flatten().find(|prefix| host.find_program(split(prefix).0).is_none()) {
        return Some(Fault::Missing(prefix.to_owned()));
    }
    let path = is_ours(named).then(|| PathBuf::from(named))?;
    let is_current = fs::read_to_string(&path).ok() == script(host, kept.as_deref()).ok();
    let ignored = inherited(host).filter(|it| settings["env"][REPLACED].is_null() && Some(it) != kept.as_ref());
    hidden(host, &path)
        .map(Fault::Hidden)
        .or((!is_current).then_some(Fault::Outdated(path)))
        .or(ignored.map(Fault::Ignored))
}

fn path(host: &Host) -> PathBuf {
    claude_folder(host).join("hooks").join(NAME)
}

fn inherited(host: &Host) -> Option<String> {
    host.variable(VARIABLE)?.to_str().filter(|prefix| !is_ours(prefix)).map(str::to_owned)
}

fn kept(settings: &Value) -> Option<String> {
    let kept = [REPLACED, INHERITED].into_iter().find_map(|name| settings["env"][name].as_str());
    kept.filter(|prefix| !prefix.is_empty()).map(str::to_owned)
}

fn value(variables: &CstObject, name: &str) -> Result<Option<String>> {
    match (json::property(variables, name)?, json::string(variables, name)) {
        (Some(_), None) => bail!("\"{name}\" is not a string"),
        (_, text) => Ok(text),
    }
}

/// A prefix's program, and its arguments as shell text.
fn split(prefix: &str) -> (&str, &str) {
    prefix.split_at(prefix.rfind(ARGUMENTS).unwrap_or(prefix.len()))
}

/// A bash whose path can stand in a `#!` line.
fn bash(host: &Host) -> Option<String> {
    let found = ["/bin/bash", "bash"].into_iter().find_map(|name| host.find_program(name))?;
    as_text(&found).ok().filter(|path| !path.contains(' ')).map(str::to_owned)
}

fn script(host: &Host, kept: Option<&str>) -> Result<String> {
    let (bash, program) = (bash(host).context("bash was not found")?, shell_word(&host.daemon, false)?);
    let kept = match kept.map(split) {
        Some((program, arguments)) => format!("{}{arguments}", shlex::try_quote(program)?),
        None => String::new(),
    };
    Ok(format!("#!{bash} -p\nshellkeep_program={program}\nshellkeep_kept=({kept})\n{SCRIPT}"))
}

#[cfg(unix)]
fn make_executable(path: &Path) -> std::io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(windows)]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

/// Claude Code has a file `sessions/PID.json` for each of its processes.
fn is_claude_running(host: &Host) -> bool {
    let files = fs::read_dir(claude_folder(host).join("sessions")).into_iter().flatten().flatten();
    let mut processes = files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok());
    host.variable(VARIABLE).is_some_and(|prefix| is_ours(&prefix.to_string_lossy())) || processes.any(sys::is_running)
}
