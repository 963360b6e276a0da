//! The server entry in a JSON settings file.

use anyhow::{Result, ensure};

use super::entry::{Entry, HAS_URL, NAME, ServerList, check_replaceable};
use super::json;
use super::settings_file::Edit;

pub(super) struct JsonEntry {
    pub entry: Entry,
    /// The top-level property that lists the servers.
    pub list: &'static str,
    /// Whether this client's entries say `"type": "stdio"`.
    pub has_type: bool,
}

impl Edit for JsonEntry {
    fn add(&self, text: &str) -> Result<String> {
        let (root, top) = json::parse(text)?;
        let server = json::object_or_new(&json::object_or_new(&top, self.list)?, NAME)?;
        ensure!(server.get("url").is_none(), HAS_URL);
        check_replaceable(json::string(&server, "command").as_deref())?;
        let is_new = server.properties().is_empty();
        if is_new && self.has_type {
            json::set(&server, "type", "stdio")?;
        }
        json::set(&server, "command", self.entry.command.as_str())?;
        if is_new || !self.entry.args.is_empty() {
            json::set(&server, "args", self.entry.args.clone())?;
        }
        if let Some(folder) = &self.entry.shellkeep_home {
            let environment = json::object_or_new(&server, "env")?;
            if environment.get("SHELLKEEP_HOME").is_none() {
                json::set(&environment, "SHELLKEEP_HOME", folder.as_str())?;
            }
        }
        Ok(root.to_string())
    }

    fn remove(&self, text: &str) -> Result<String> {
        let (root, top) = json::parse(text)?;
        let Some(servers) = json::object(&top, self.list)? else { return Ok(text.to_owned()) };
        let Some(server) = json::property(&servers, NAME)? else { return Ok(text.to_owned()) };
        server.remove();
        json::remove_if_empty(&top, self.list);
        Ok(root.to_string())
    }
}

impl ServerList for JsonEntry {
    fn servers(&self, text: &str) -> Result<Vec<(String, Entry)>> {
        let (_root, top) = json::parse(text)?;
        let servers = json::object(&top, self.list)?.map(|servers| servers.properties()).unwrap_or_default();
        let entries = servers.iter().filter_map(|server| {
            let fields = server.to_serde_value()?;
            let args = fields["args"].as_array().into_iter().flatten().filter_map(|word| word.as_str());
            Some((server.decoded_name()?, Entry::running(fields["command"].as_str()?, args)))
        });
        Ok(entries.collect())
    }
}
