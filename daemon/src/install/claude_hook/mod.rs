//! Registers `shellkeep hook` in Claude Code's user settings, in place of mcp-run-compress if that is there.

pub mod prefix;
mod sandbox;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::cst::{CstNode, CstObject};
use jsonc_parser::json;

use super::client::Found;
use super::host::as_text;
use super::settings_file::{self, Edit};
use super::{Host, Os, Outcome, files, json};

const EVENTS: [&str; 2] = ["PreToolUse", "PostToolUse"];
/// Tells the hook that a call which the shell prefix may shorten is over.
const FAILURE_EVENT: &str = "PostToolUseFailure";
const DOCKER_RUN: &str = "docker run --rm -i --network none";
const SKILL: &str = include_str!("SKILL.md");
/// The skill's name. Claude reads it in every session, so the name is the instruction. mcp-run-compress uses the same
/// one.
const SKILL_NAME: &str = "bash-output-is-compressed-prefix-no-compress-to-bypass";

pub fn settings_path(host: &Host) -> PathBuf {
    claude_folder(host).join("settings.json")
}

/// What was done, and what the user should be told beside that.
pub struct Done {
    pub outcome: Outcome,
    pub notes: Vec<String>,
}

pub fn install(host: &Host, wants_prefix: bool) -> Result<Done> {
    let (command, path) = (command(host)?, settings_path(host));
    let obstacle = if command.starts_with(DOCKER_RUN) {
        Some("it cannot work from Docker".into())
    } else {
        prefix::obstacle(host)
    };
    let prefix = (wants_prefix && obstacle.is_none()).then(|| prefix::Setting::new(host)).transpose()?;
    let (hooks, mut notes) = (Hooks { command, prefix }, Vec::new());
    let outcome = if hooks.prefix.is_some() {
        // The script comes first, since Claude Code can run nothing while the settings name one that is not there.
        let edited = settings_file::inspect(&path, |text| hooks.add(text).map(Some));
        let edited = edited.context("the settings file was left as it is")?.map_or_else(|| hooks.add(""), Ok)?;
        let (script, kept) = prefix::write(host, &edited)?;
        notes.extend(kept.map(|kept| format!("Commands still run through your own shell prefix, {kept}.")));
        settings_file::install(host, &path, &hooks)?.or(script)
    } else {
        let left_out = |why| format!("The shell prefix is left out, so failing commands are not shortened: {why}.");
        notes.extend(obstacle.filter(|_| wants_prefix).map(left_out));
        settings_file::install(host, &path, &hooks)?.or(delete_script(host, &mut notes)?)
    };
    Ok(Done { outcome: outcome.or(files::write(&skill_folder(host).join("SKILL.md"), SKILL)?), notes })
}

pub fn uninstall(host: &Host) -> Result<Done> {
    let (settings, mut notes) = (settings_file::uninstall(host, &settings_path(host), &Hooks::default())?, Vec::new());
    Ok(Done { outcome: settings.or(delete_script(host, &mut notes)?).or(delete_skill(host)?), notes })
}

fn delete_script(host: &Host, notes: &mut Vec<String>) -> Result<Outcome> {
    let (outcome, left) = prefix::delete(host)?;
    let note = |path: PathBuf| format!("A running Claude Code may need {}. Delete it after a restart.", path.display());
    notes.extend(left.map(note));
    Ok(outcome)
}

fn delete_skill(host: &Host) -> Result<Outcome> {
    let skill = skill_folder(host).join("SKILL.md");
    if !files::read(&skill)?.is_some_and(|text| text.contains("shellkeep")) {
        return Ok(Outcome::Unchanged);
    }
    files::remove(&skill)?;
    for folder in skill.ancestors().skip(1).take(2) {
        // This fails, as it should, if the folder holds anything else.
        let _ = fs::remove_dir(folder);
    }
    Ok(Outcome::Changed)
}

/// A settings file that holds only the hooks. The prefix is left out, since its script has not been written.
pub fn snippet(host: &Host) -> Result<String> {
    Hooks { command: command(host)?, prefix: None }.add("")
}

/// How the settings file has the hook.
#[derive(Default)]
pub struct Registration {
    /// One for each distinct command line.
    pub entries: Vec<Found>,
    pub is_once_on_each_event: bool,
    pub is_disabled: bool,
    pub has_prefix: bool,
    pub prefix_fault: Option<prefix::Fault>,
}

pub fn registration(host: &Host) -> Result<Registration> {
    let program = |command: &str| host.find_program(shlex::split(split_variables(command).1)?.first()?);
    settings_file::inspect(&settings_path(host), |text| {
        let (_root, top) = json::parse(text)?;
        let settings = json::plain(text)?;
        let has_prefix = prefix::is_set(&settings);
        let events = events(has_prefix).map(|event| handlers(&top, event)).collect::<Result<Vec<_>>>()?;
        let is_ours = |handler: &Handler| handler.owner == Owner::Shellkeep;
        let is_once_on_each_event = events.iter().all(|handlers| matches!(&handlers[..], [only] if is_ours(only)));
        let commands: BTreeSet<_> = events.into_iter().flatten().filter(is_ours).map(|it| it.command).collect();
        let found = |command: String| Found { program: program(&command), command, args: Vec::new() };
        Ok(Registration {
            entries: commands.into_iter().map(found).collect(),
            is_once_on_each_event,
            is_disabled: settings["disableAllHooks"] == true,
            has_prefix,
            prefix_fault: prefix::fault(host, &settings),
        })
    })
}

/// A program's path for the shell that Claude Code uses, which on Windows is Git Bash.
pub fn shell_word(program: &Path, is_windows: bool) -> Result<String> {
    let path = as_text(program)?;
    let path = if is_windows { path.replace('\\', "/") } else { path.to_owned() };
    Ok(shlex::try_quote(&path)?.into_owned())
}

fn events(has_prefix: bool) -> impl Iterator<Item = &'static str> {
    EVENTS.into_iter().chain(has_prefix.then_some(FAILURE_EVENT))
}

fn claude_folder(host: &Host) -> PathBuf {
    host.folder("CLAUDE_CONFIG_DIR", ".claude")
}

fn skill_folder(host: &Host) -> PathBuf {
    claude_folder(host).join("skills").join(SKILL_NAME)
}

fn command(host: &Host) -> Result<String> {
    let setting = |name| host.variable(name).map(|value| value.to_string_lossy().trim().to_owned());
    match setting("MCP_RUN_COMPRESS_INSTALL_MODE").map(|mode| mode.to_lowercase()).as_deref() {
        None | Some("native") => Ok(format!("{} hook", shell_word(&host.daemon, host.os == Os::Windows)?)),
        Some("docker") => {
            let image = setting("MCP_RUN_COMPRESS_IMAGE").unwrap_or_else(|| "shellkeep:latest".to_owned());
            let is_image = image.starts_with(|c: char| c.is_ascii_alphanumeric())
                && image.chars().all(|c| c.is_ascii_alphanumeric() || "._-/:@".contains(c));
            ensure!(is_image, "MCP_RUN_COMPRESS_IMAGE is {image:?}, which is not an image name");
            Ok(format!("{DOCKER_RUN} {image} hook"))
        }
        Some(other) => bail!("MCP_RUN_COMPRESS_INSTALL_MODE is {other:?}: use native or docker"),
    }
}

#[derive(Default)]
struct Hooks {
    command: String,
    prefix: Option<prefix::Setting>,
}

impl Edit for Hooks {
    /// mcp-run-compress counts too: `add` replaces it, although `remove` leaves it alone.
    fn is_present(&self, text: &str) -> Result<bool> {
        let (_root, top) = json::parse(text)?;
        Ok(!handlers(&top, EVENTS[0])?.is_empty() || !handlers(&top, EVENTS[1])?.is_empty())
    }

    fn add(&self, text: &str) -> Result<String> {
        let (root, top) = json::parse(text)?;
        json::plain(text)?;
        for event in events(self.prefix.is_some()) {
            let mut present = handlers(&top, event)?.into_iter();
            if let Some(first) = present.next() {
                json::set(&first.object, "command", [split_variables(&first.command).0, &self.command].concat())?;
                // With two, the output would be compressed twice.
                present.for_each(Handler::remove);
            } else {
                let command = self.command.as_str();
                let group = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": command}]});
                json::object_or_new(&top, "hooks")?.array_value_or_set(event).append(group);
            }
        }
        match &self.prefix {
            Some(prefix) => prefix.add(&top)?,
            None => {
                prefix::Setting::remove(&top)?;
                remove_ours(&top, FAILURE_EVENT)?;
            }
        }
        Ok(root.to_string())
    }

    fn remove(&self, text: &str) -> Result<String> {
        let (root, top) = json::parse(text)?;
        let mut is_edited = prefix::Setting::remove(&top)?;
        for event in events(true) {
            is_edited |= remove_ours(&top, event)?;
        }
        Ok(if is_edited { root.to_string() } else { text.to_owned() })
    }
}

/// Returns whether the event had a handler of ours.
fn remove_ours(top: &CstObject, event: &str) -> Result<bool> {
    let ours: Vec<_> = handlers(top, event)?.into_iter().filter(|handler| handler.owner == Owner::Shellkeep).collect();
    if ours.is_empty() {
        return Ok(false);
    }
    ours.into_iter().for_each(Handler::remove);
    json::remove_if_empty(&json::object_or_new(top, "hooks")?, event);
    json::remove_if_empty(top, "hooks");
    Ok(true)
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Shellkeep,
    McpRunCompress,
}

/// One `{"type": "command", …}` of ours, in a group that may hold others.
struct Handler {
    group: CstObject,
    object: CstObject,
    command: String,
    owner: Owner,
}

impl Handler {
    fn remove(self) {
        self.object.remove();
        if self.group.array_value("hooks").is_some_and(|rest| rest.elements().is_empty()) {
            self.group.remove();
        }
    }
}

fn handlers(top: &CstObject, event: &str) -> Result<Vec<Handler>> {
    let Some(hooks) = json::object(top, "hooks")? else { return Ok(Vec::new()) };
    let groups = json::array(&hooks, event)?.map(|groups| groups.elements()).unwrap_or_default();
    let mut found = Vec::new();
    for group in groups.iter().filter_map(CstNode::as_object) {
        let members = group.array_value("hooks").map(|members| members.elements()).unwrap_or_default();
        found.extend(members.iter().filter_map(|member| {
            let object = member.as_object()?;
            let command = json::string(&object, "command")?;
            Some(Handler { group: group.clone(), owner: owner(&command)?, object, command })
        }));
    }
    Ok(found)
}

/// Whose hook a command is. One that does anything more is the user's own.
fn owner(command: &str) -> Option<Owner> {
    let command = split_variables(command).1;
    let words = shlex::split(command)?;
    match words.iter().map(|word| bare_name(word)).collect::<Vec<_>>().as_slice() {
        ["shellkeep", "hook"] => Some(Owner::Shellkeep),
        [.., "hook"] if command.starts_with(DOCKER_RUN) => Some(Owner::Shellkeep),
        ["docker", "run", rest @ ..] | ["perl", rest @ ..] if rest.contains(&"mcp-run-compress") => {
            Some(Owner::McpRunCompress)
        }
        ["mcp-run-compress", ..] => Some(Owner::McpRunCompress),
        _ => None,
    }
}

/// A program without its folder, or a Docker image without its registry and tag.
fn bare_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    name.split([':', '@']).next().unwrap_or(name).trim_end_matches(".exe")
}

/// Splits off the `NAME=value ` settings that a user has put in front of a command.
fn split_variables(command: &str) -> (&str, &str) {
    let mut rest = command.trim_start();
    while let Some((name, value)) = rest.split_once('=')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && let Some((end, _)) = value.match_indices(' ').find(|(end, _)| shlex::split(&value[..*end]).is_some())
    {
        rest = value[end..].trim_start();
    }
    command.split_at(command.len() - rest.len())
}

#[cfg(test)]
mod tests;
