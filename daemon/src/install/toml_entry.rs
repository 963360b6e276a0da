//! The server entry in Codex's TOML settings.

use anyhow::{Context, Result, ensure};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::entry::{Entry, HAS_URL, NAME, ServerList, check_replaceable};
use super::settings_file::Edit;

const LIST: &str = "mcp_servers";

pub(super) struct TomlEntry(pub Entry);

impl Edit for TomlEntry {
    fn add(&self, text: &str) -> Result<String> {
        let TomlEntry(entry) = self;
        let mut document = parse(text)?;
        let before = document.to_string();
        let mut headless = Table::new();
        headless.set_implicit(true);
        let servers = table(document.as_table_mut(), LIST, headless.into())?;
        let server = table(servers, NAME, Table::new().into())?;
        ensure!(!server.contains_key("url"), HAS_URL);
        check_replaceable(server.get("command").and_then(Item::as_str))?;
        let is_new = server.is_empty();
        if server.get("command").and_then(Item::as_str) != Some(&entry.command) {
            set(server, "command", entry.command.as_str().into());
        }
        let has_args = server
            .get("args")
            .and_then(Item::as_array)
            .is_some_and(|args| args.iter().map(Value::as_str).eq(entry.args.iter().map(|arg| Some(arg.as_str()))));
        if is_new || !(entry.args.is_empty() || has_args) {
            set(server, "args", entry.args.iter().collect());
        }
        if let Some(folder) = &entry.shellkeep_home {
            let environment = table(server, "env", InlineTable::new().into())?;
            if !environment.contains_key("SHELLKEEP_HOME") {
                set(environment, "SHELLKEEP_HOME", folder.into());
            }
        }
        Ok(if document.to_string() == before { text.to_owned() } else { print(&document, text) })
    }

    fn remove(&self, text: &str) -> Result<String> {
        let mut document = parse(text)?;
        let removed = document.get_mut(LIST).and_then(Item::as_table_like_mut).and_then(|servers| servers.remove(NAME));
        let Some(removed) = removed else { return Ok(text.to_owned()) };
        // The parser gives a table the comments above it, but they may be about anything.
        let above = removed.as_table().and_then(|table| table.decor().prefix()?.as_str()).unwrap_or_default();
        if above.contains('#') {
            let trailing = document.trailing().as_str().unwrap_or_default();
            document.set_trailing(format!("{}\n{trailing}", above.trim_end()));
        }
        Ok(print(&document, text))
    }
}

impl ServerList for TomlEntry {
    fn servers(&self, text: &str) -> Result<Vec<(String, Entry)>> {
        let document = parse(text)?;
        let servers = document.get(LIST).and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
        let entries = servers.filter_map(|(name, server)| {
            let args = server.get("args").and_then(Item::as_array).into_iter().flatten().filter_map(Value::as_str);
            Some((name.into(), Entry::running(server.get("command")?.as_str()?, args)))
        });
        Ok(entries.collect())
    }
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().context("it is not valid TOML")
}

/// toml_edit ends every line with LF.
fn print(document: &DocumentMut, original: &str) -> String {
    let text = document.to_string();
    let has_crlf = original.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    if has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

fn table<'a>(parent: &'a mut dyn TableLike, name: &str, empty: Item) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        parent.insert(name, empty);
    }
    parent.get_mut(name).and_then(Item::as_table_like_mut).with_context(|| format!("`{name}` is not a table"))
}

/// Sets a value and keeps the comment beside it.
fn set(table: &mut dyn TableLike, name: &str, mut value: Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(present) => {
            *value.decor_mut() = present.decor().clone();
            *present = value;
        }
        None => drop(table.insert(name, Item::Value(value))),
    }
}
