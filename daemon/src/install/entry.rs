//! The server entry that goes into a client's settings, whatever their format.

use anyhow::{Result, ensure};

use super::settings_file::Edit;

/// The entry's name.
pub(super) const NAME: &str = "shellkeep";
pub(super) const HAS_URL: &str = "its \"shellkeep\" entry has a url, not a command: rename or remove that entry first";

#[derive(Default)]
pub(super) struct Entry {
    pub command: String,
    /// The shim's arguments. When empty, an existing entry keeps its own.
    pub args: Vec<String>,
    /// Goes into the entry's `env`, unless that already sets it.
    pub shellkeep_home: Option<String>,
}

impl Entry {
    pub fn running<'a>(command: &str, args: impl Iterator<Item = &'a str>) -> Self {
        Self { command: command.to_owned(), args: args.map(str::to_owned).collect(), shellkeep_home: None }
    }
}

/// Whether a command is the shim itself, as any system spells its path.
pub(super) fn is_shim(command: &str) -> bool {
    let name = command.rsplit(['/', '\\']).next().unwrap_or(command).to_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name) == "shellkeep-shim"
}

/// Fails for an entry that runs another command, such as `env` or `wsl.exe`, whose arguments would mean nothing to the
/// shim.
pub(super) fn check_replaceable(command: Option<&str>) -> Result<()> {
    let command = command.unwrap_or_default();
    ensure!(
        command.is_empty() || is_shim(command),
        "its \"shellkeep\" entry runs {command}, not the shim itself: edit that entry, or rename or remove it first"
    );
    Ok(())
}

/// A client's list of servers.
pub(super) trait ServerList: Edit {
    /// Each server that has a command, with its name.
    fn servers(&self, text: &str) -> Result<Vec<(String, Entry)>>;

    /// The variables that our entry should take from the client, but gives a value of its own.
    fn fixed_variables(&self, _text: &str) -> Result<Vec<&'static str>> {
        Ok(Vec::new())
    }
}
