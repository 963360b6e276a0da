//! The server entry that goes into a client's settings, whatever their format.

use anyhow::Result;

use super::settings_file::Edit;

/// The entry's name.
pub(super) const NAME: &str = "shellkeep";
pub(super) const HAS_URL: &str = "its \"shellkeep\" entry has a url, not a command: rename or remove that entry first";

#[derive(Default)]
pub(super) struct Entry {
    pub command: String,
    /// When empty, an existing entry keeps its own.
    pub args: Vec<String>,
    /// Goes into the entry's `env`, unless that already sets it.
    pub shellkeep_home: Option<String>,
}

impl Entry {
    pub fn running<'a>(command: &str, args: impl Iterator<Item = &'a str>) -> Self {
        Self { command: command.to_owned(), args: args.map(str::to_owned).collect(), shellkeep_home: None }
    }
}

/// A client's list of servers.
pub(super) trait ServerList: Edit {
    /// Each server that has a command, with its name.
    fn servers(&self, text: &str) -> Result<Vec<(String, Entry)>>;
}
