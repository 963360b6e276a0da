//! Adds shellkeep to an MCP client's list of servers, takes it out again, and finds the entries that are there.

pub mod advice;

mod locations;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;

use super::entry::{Entry, NAME, ServerList, is_shim};
use super::host::as_text;
use super::json_entry::{Format, JsonEntry};
use super::settings_file::BYTE_ORDER_MARK;
use super::toml_entry::TomlEntry;
use super::{Host, Outcome, dropped, files, json, settings_file};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Client {
    /// This project's .mcp.json
    ClaudeCode,
    /// claude_desktop_config.json
    ClaudeDesktop,
    /// ~/.cursor/mcp.json
    Cursor,
    /// mcp.json in the default user profile
    Vscode,
    /// ~/.codex/config.toml
    Codex,
    /// ~/.gemini/settings.json
    Gemini,
    /// ~/.config/opencode/opencode.json or .jsonc
    Opencode,
}

/// An entry that starts the shim.
#[derive(Debug, PartialEq, Eq)]
pub struct Found {
    pub command: String,
    pub args: Vec<String>,
    /// The executable that `command` names, if it exists.
    pub program: Option<PathBuf>,
}

impl Found {
    /// Whether it runs some other program, which may start the shim in turn.
    pub fn is_wrapped(&self) -> bool {
        !is_shim(&self.command)
    }
}

impl Client {
    pub fn all() -> &'static [Client] {
        Client::value_variants()
    }

    /// The name on the command line.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// The file that `install` edits: the one with the entry that the client uses, or else the usual one.
    pub fn settings_path(self, host: &Host) -> PathBuf {
        let holders = self.files_with_entry(host);
        // An entry without a command only changes a setting, such as `enabled`, of one in another file.
        let has_command =
            |path: &&PathBuf| self.servers(path).is_ok_and(|all| all.iter().any(|(name, _)| name == NAME));
        holders.iter().find(has_command).or(holders.first()).cloned().unwrap_or_else(|| locations::usual(self, host))
    }

    /// Adds or updates the entry. `shim_flags`, if there are any, replace the entry's arguments.
    pub fn install(self, host: &Host, shim_flags: &[String]) -> Result<Outcome> {
        settings_file::install(host, &self.settings_path(host), &*self.list(entry(host, shim_flags)?))
    }

    /// Removes the entry, and returns the files that had it.
    pub fn uninstall(self, host: &Host) -> Result<Vec<PathBuf>> {
        let list = self.list(Entry::default());
        let holders = self.files_with_entry(host);
        // A file that cannot be read may hold an entry too, so its error is reported once the others are done.
        for path in holders.iter().chain(&locations::all(self, host)) {
            settings_file::uninstall(host, path, &*list)?;
        }
        Ok(holders)
    }

    /// A settings file that holds only the entry. The real one may hold other servers' keys.
    pub fn snippet(self, host: &Host, shim_flags: &[String]) -> Result<String> {
        self.list(entry(host, shim_flags)?).add("")
    }

    /// The entries that are named `shellkeep` or run the shim under another name.
    pub fn entries(self, host: &Host) -> Result<Vec<Found>> {
        let files = locations::all(self, host).iter().map(|path| self.servers(path)).collect::<Result<Vec<_>>>()?;
        let ours = files.into_iter().flatten().filter(|(name, entry)| name == NAME || is_shim(&entry.command));
        Ok(ours
            .map(|(_, Entry { command, args, .. })| Found { program: host.find_program(&command), command, args })
            .collect())
    }

    /// The arguments of the entry that `install` would update.
    pub fn flags(self, host: &Host) -> Result<Vec<String>> {
        let named = self.servers(&self.settings_path(host))?.into_iter().find(|(name, _)| name == NAME);
        Ok(named.map(|(_, entry)| entry.args).unwrap_or_default())
    }

    /// The variables that the entry should take from the client, but gives a value of its own.
    pub fn fixed_variables(self, host: &Host) -> Result<Vec<&'static str>> {
        let list = self.list(Entry::default());
        settings_file::inspect(&self.settings_path(host), |text| list.fixed_variables(text))
    }

    /// Fails if the file has more than this client can read, although it may be fit to edit.
    pub fn check_readable(self, host: &Host) -> Result<()> {
        match self {
            Client::ClaudeCode | Client::ClaudeDesktop => {
                settings_file::inspect(&self.settings_path(host), json::plain).map(drop)
            }
            Client::Gemini => check_gemini_reads(&self.settings_path(host)),
            Client::Cursor | Client::Vscode | Client::Codex | Client::Opencode => Ok(()),
        }
    }

    fn files_with_entry(self, host: &Host) -> Vec<PathBuf> {
        let list = self.list(Entry::default());
        let has_entry = |path: &PathBuf| settings_file::inspect(path, |text| list.is_present(text)).unwrap_or(false);
        locations::all(self, host).into_iter().filter(has_entry).collect()
    }

    fn servers(self, path: &Path) -> Result<Vec<(String, Entry)>> {
        let list = self.list(Entry::default());
        settings_file::inspect(path, |text| list.servers(text))
    }

    fn list(self, entry: Entry) -> Box<dyn ServerList> {
        let format = match self {
            Client::Codex => return Box::new(TomlEntry(entry)),
            Client::ClaudeDesktop => Format::USUAL,
            Client::ClaudeCode | Client::Cursor => Format { kind: Some("stdio"), ..Format::USUAL },
            Client::Vscode => Format { list: "servers", kind: Some("stdio"), ..Format::USUAL },
            Client::Gemini => Format { passed: dropped::BY_GEMINI, ..Format::USUAL },
            Client::Opencode => Format {
                list: "mcp",
                inner_list: Some("servers"),
                kind: Some("local"),
                has_command_array: true,
                environment: "environment",
                passed: &[],
            },
        };
        Box::new(JsonEntry(entry, format))
    }
}

fn entry(host: &Host, shim_flags: &[String]) -> Result<Entry> {
    let command = as_text(&host.shim)?.to_owned();
    Ok(Entry { command, args: shim_flags.to_vec(), shellkeep_home: host.shellkeep_home()? })
}

/// Gemini CLI allows comments, but does not start if its settings have a byte order mark or a trailing comma.
fn check_gemini_reads(path: &Path) -> Result<()> {
    let text = files::read(path)?.unwrap_or_default();
    let options = ParseOptions { allow_trailing_commas: false, ..ParseOptions::default() };
    let place = path.display();
    ensure!(!text.starts_with(BYTE_ORDER_MARK), "{place}: Gemini CLI cannot read a byte order mark: save it without");
    let parsed = CstRootNode::parse(&text, &options).map(drop);
    parsed.with_context(|| format!("{place}: Gemini CLI reads only JSON with comments, and no trailing commas"))
}

#[cfg(test)]
mod tests;
