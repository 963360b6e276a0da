//! The server entry in a JSON settings file.

use anyhow::{Result, ensure};
use jsonc_parser::cst::{CstObject, CstObjectProp};
use serde_json::Value;

use super::entry::{Entry, HAS_URL, NAME, ServerList, check_replaceable};
use super::json;
use super::settings_file::Edit;

/// How one client spells its servers.
pub(super) struct Format {
    /// The top-level property that lists the servers.
    pub list: &'static str,
    /// A property of that list, under which the client reads servers too.
    pub inner_list: Option<&'static str>,
    /// The `type` of a server that is a program, if the client wants one.
    pub kind: Option<&'static str>,
    /// Whether `command` is an array that holds the arguments too, in place of `args`.
    pub has_command_array: bool,
    /// The property that holds a server's variables.
    pub environment: &'static str,
    /// The variables to ask the client for, each as `"NAME": "$NAME"`.
    pub passed: &'static [&'static str],
}

impl Format {
    /// What most clients have taken over from Claude Desktop.
    pub const USUAL: Format = Format {
        list: "mcpServers",
        inner_list: None,
        kind: None,
        has_command_array: false,
        environment: "env",
        passed: &[],
    };

    /// The objects in this file that list servers, outermost first.
    fn lists(&self, top: &CstObject) -> Result<Vec<CstObject>> {
        let Some(outer) = json::object(top, self.list)? else { return Ok(Vec::new()) };
        let inner = self.inner_list.map(|name| json::object(&outer, name)).transpose()?.flatten();
        Ok([outer].into_iter().chain(inner).collect())
    }

    /// What a server runs, if it has a command.
    fn read(&self, server: &Value) -> Option<Entry> {
        fn words(array: &Value) -> impl Iterator<Item = &str> {
            array.as_array().into_iter().flatten().filter_map(Value::as_str)
        }
        if let Some(command) = server["command"].as_str() {
            return Some(Entry::running(command, words(&server["args"])));
        }
        let mut words = words(&server["command"]);
        Some(Entry::running(words.next()?, words))
    }
}

pub(super) struct JsonEntry(pub Entry, pub Format);

impl JsonEntry {
    fn set_command(&self, server: &CstObject) -> Result<()> {
        let JsonEntry(entry, format) = self;
        let present = server.to_serde_value().and_then(|server| format.read(&server)).unwrap_or_default();
        check_replaceable(Some(&present.command))?;
        let is_new = server.properties().is_empty();
        let args = if entry.args.is_empty() { &present.args } else { &entry.args };
        if let Some(kind) = format.kind.filter(|_| present.command.is_empty()) {
            set_if_missing(server, "type", kind)?;
        }
        if format.has_command_array {
            ensure!(
                json::string(server, "command").is_none(),
                "the \"command\" of its \"shellkeep\" entry must be an array: correct or remove that entry first"
            );
            return set_words(server, &entry.command, args, &present);
        }
        json::set(server, "command", entry.command.as_str())?;
        if is_new || *args != present.args {
            json::set(server, "args", args.clone())?;
        }
        Ok(())
    }

    fn add_variables(&self, server: &CstObject) -> Result<()> {
        let JsonEntry(entry, format) = self;
        let home = entry.shellkeep_home.iter().map(|folder| ("SHELLKEEP_HOME", folder.clone()));
        for (name, value) in home.chain(format.passed.iter().map(|name| (*name, format!("${name}")))) {
            set_if_missing(&json::object_or_new(server, format.environment)?, name, &value)?;
        }
        Ok(())
    }
}

impl Edit for JsonEntry {
    fn add(&self, text: &str) -> Result<String> {
        let JsonEntry(_, format) = self;
        let (root, top) = json::parse(text)?;
        let servers = match format.lists(&top)?.into_iter().find(|servers| servers.get(NAME).is_some()) {
            Some(servers) => servers,
            None => json::object_or_new(&top, format.list)?,
        };
        let server = json::object_or_new(&servers, NAME)?;
        ensure!(server.get("url").or(server.get("httpUrl")).is_none(), HAS_URL);
        self.set_command(&server)?;
        self.add_variables(&server)?;
        Ok(root.to_string())
    }

    fn remove(&self, text: &str) -> Result<String> {
        let JsonEntry(_, format) = self;
        let (root, top) = json::parse(text)?;
        let found = format.lists(&top)?.iter().map(|list| json::property(list, NAME)).collect::<Result<Vec<_>>>()?;
        if found.iter().all(Option::is_none) {
            return Ok(text.to_owned());
        }
        found.into_iter().flatten().for_each(CstObjectProp::remove);
        json::remove_if_empty(&top, format.list);
        Ok(root.to_string())
    }
}

impl ServerList for JsonEntry {
    fn servers(&self, text: &str) -> Result<Vec<(String, Entry)>> {
        let JsonEntry(_, format) = self;
        let (_root, top) = json::parse(text)?;
        let servers = format.lists(&top)?.into_iter().flat_map(|servers| servers.properties());
        Ok(servers.filter_map(|it| Some((it.decoded_name()?, format.read(&it.to_serde_value()?)?))).collect())
    }

    fn fixed_variables(&self, text: &str) -> Result<Vec<&'static str>> {
        let JsonEntry(_, format) = self;
        let (_root, top) = json::parse(text)?;
        let file = top.to_serde_value().unwrap_or_default();
        let variables = &file[format.list][NAME][format.environment];
        let is_fixed = |name: &&str| variables[*name].as_str().is_some_and(|it| !it.is_empty() && !it.contains('$'));
        Ok(format.passed.iter().copied().filter(is_fixed).collect())
    }
}

/// Sets a `command` array. When only the program changes, the arguments keep their layout and comments.
fn set_words(server: &CstObject, program: &str, args: &[String], present: &Entry) -> Result<()> {
    let first = json::array(server, "command")?.and_then(|words| words.elements().first()?.as_string_lit());
    match first.filter(|_| args == present.args) {
        Some(_) if program == present.command => {}
        Some(first) => drop(first.replace_with(program.into())),
        None => json::set(server, "command", [&[program.to_owned()], args].concat())?,
    }
    Ok(())
}

fn set_if_missing(parent: &CstObject, name: &str, value: &str) -> Result<()> {
    if parent.get(name).is_none() { json::set(parent, name, value) } else { Ok(()) }
}
