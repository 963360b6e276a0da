//! Adds shellkeep to an MCP client's list of servers, and knows where each client keeps that list.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use super::entry::{Entry, NAME, ServerList, is_shim};
use super::host::as_text;
use super::json_entry::JsonEntry;
use super::toml_entry::TomlEntry;
use super::{Host, Os, Outcome, json, settings_file};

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

    pub fn settings_path(self, host: &Host) -> PathBuf {
        match self {
            Client::ClaudeCode => host.cwd.join(".mcp.json"),
            Client::ClaudeDesktop => claude_desktop_settings(host),
            Client::Cursor => host.home.join(".cursor").join("mcp.json"),
            Client::Vscode => host.settings_folder().join("Code").join("User").join("mcp.json"),
            Client::Codex => host.folder("CODEX_HOME", ".codex").join("config.toml"),
        }
    }

    /// Adds or updates the entry. `shim_flags`, if there are any, replace the entry's arguments.
    pub fn install(self, host: &Host, shim_flags: &[String]) -> Result<Outcome> {
        settings_file::install(host, &self.settings_path(host), &*self.list(entry(host, shim_flags)?))
    }

    pub fn uninstall(self, host: &Host) -> Result<Outcome> {
        settings_file::uninstall(host, &self.settings_path(host), &*self.list(Entry::default()))
    }

    /// A settings file that holds only the entry. The real one may hold other servers' keys.
    pub fn snippet(self, host: &Host, shim_flags: &[String]) -> Result<String> {
        self.list(entry(host, shim_flags)?).add("")
    }

    /// The entries that are named `shellkeep` or run the shim under another name.
    pub fn entries(self, host: &Host) -> Result<Vec<Found>> {
        let ours = self.servers(host)?.into_iter().filter(|(name, entry)| name == NAME || is_shim(&entry.command));
        Ok(ours
            .map(|(_, Entry { command, args, .. })| Found { program: host.find_program(&command), command, args })
            .collect())
    }

    /// The arguments of the entry that `install` would update.
    pub fn flags(self, host: &Host) -> Result<Vec<String>> {
        let named = self.servers(host)?.into_iter().find(|(name, _)| name == NAME);
        Ok(named.map(|(_, entry)| entry.args).unwrap_or_default())
    }

    /// Fails if the file has more than this client can read, although it may be fit to edit.
    pub fn check_readable(self, host: &Host) -> Result<()> {
        match self {
            Client::ClaudeCode | Client::ClaudeDesktop => {
                settings_file::inspect(&self.settings_path(host), json::plain).map(drop)
            }
            Client::Cursor | Client::Vscode | Client::Codex => Ok(()),
        }
    }

    fn servers(self, host: &Host) -> Result<Vec<(String, Entry)>> {
        let list = self.list(Entry::default());
        settings_file::inspect(&self.settings_path(host), |text| list.servers(text))
    }

    fn list(self, entry: Entry) -> Box<dyn ServerList> {
        match self {
            Client::ClaudeCode | Client::Cursor => Box::new(JsonEntry { entry, list: "mcpServers", has_type: true }),
            Client::ClaudeDesktop => Box::new(JsonEntry { entry, list: "mcpServers", has_type: false }),
            Client::Vscode => Box::new(JsonEntry { entry, list: "servers", has_type: true }),
            Client::Codex => Box::new(TomlEntry(entry)),
        }
    }
}

fn entry(host: &Host, shim_flags: &[String]) -> Result<Entry> {
    let command = as_text(&host.shim)?.to_owned();
    Ok(Entry { command, args: shim_flags.to_vec(), shellkeep_home: host.shellkeep_home()? })
}

/// The MSIX build for Windows has a private copy of AppData, and a file there hides the usual one.
fn claude_desktop_settings(host: &Host) -> PathBuf {
    let file = |roaming: PathBuf| roaming.join("Claude").join("claude_desktop_config.json");
    let usual = file(host.settings_folder());
    if host.os != Os::Windows {
        return usual;
    }
    let packages = fs::read_dir(host.folder("LOCALAPPDATA", "AppData/Local").join("Packages"));
    let packaged = (packages.into_iter().flatten().flatten())
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| file(package.path().join("LocalCache").join("Roaming")))
        .max_by_key(|path| path.exists());
    packaged.filter(|path| path.exists() || !usual.exists()).unwrap_or(usual)
}

#[cfg(test)]
mod tests;
