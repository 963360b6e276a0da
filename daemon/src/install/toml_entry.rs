//! The server entry in Codex's TOML settings.

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::dropped;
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
        ask_for_variables(server)?;
        // Otherwise Codex hides the tools behind a search, beside its own fully described shell.
        if !server.contains_key("omit_tools_from") {
            set(server, "omit_tools_from", ["deferred"].into_iter().collect());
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

/// Adds to `env_vars` the variables that Codex would drop, a row to a line, after any that are there.
fn ask_for_variables(server: &mut dyn TableLike) -> Result<()> {
    if !server.contains_key("env_vars") {
        set(server, "env_vars", Array::new().into());
    }
    let names = server.get_mut("env_vars").and_then(Item::as_array_mut).context("`env_vars` is not an array")?;
    for row in dropped::BY_CODEX {
        let missing: Vec<_> = row.iter().filter(|name| !names.iter().any(|it| name_of(it) == Some(name))).collect();
        for (index, name) in missing.into_iter().enumerate() {
            let before = if index == 0 { format!("{}\n    ", take_ending(names).trim_end()) } else { " ".to_owned() };
            names.push_formatted(Value::from(*name).decorated(before, ""));
            names.set_trailing_comma(true);
            names.set_trailing("\n");
        }
    }
    Ok(())
}

/// An item of `env_vars` is a name, or a table that has one.
fn name_of(item: &Value) -> Option<&str> {
    item.as_str().or_else(|| item.as_inline_table()?.get("name")?.as_str())
}

/// Takes the comments and space between an array's last item and its bracket, so that they can stay beside that item.
fn take_ending(array: &mut Array) -> String {
    let mut ending = String::new();
    if let Some(last) = array.iter_mut().last() {
        ending += last.decor().suffix().and_then(|suffix| suffix.as_str()).unwrap_or_default();
        last.decor_mut().set_suffix("");
    }
    ending + array.trailing().as_str().unwrap_or_default()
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
