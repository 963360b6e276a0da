//! Whether Claude Code's sandbox lets commands read a file.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings_path;
use crate::install::{Host, json, settings_file};
use crate::shells::paths;

/// Says which setting hides the script from sandboxed commands, of the user's and those of the project here.
pub(super) fn hidden(host: &Host, script: &Path) -> Option<String> {
    let project = ["settings.json", "settings.local.json"].map(|name| host.cwd.join(".claude").join(name));
    let read = |path: PathBuf| Some((settings_file::inspect(&path, json::plain).ok()?, path));
    let all: Vec<_> = [settings_path(host)].into_iter().chain(project).filter_map(read).collect();
    let covers = |entry: &str| {
        let entry = entry.trim_end_matches('*');
        !entry.is_empty() && script.starts_with(paths::with_home(entry, Some(&host.home)))
    };
    let lists = |settings: &Value, key: &str| {
        let entries = settings["sandbox"]["filesystem"][key].as_array().into_iter().flatten();
        entries.filter_map(Value::as_str).any(covers)
    };
    let (_, file) = all.iter().find(|(settings, _)| lists(settings, "denyRead"))?;
    (!all.iter().any(|(settings, _)| lists(settings, "allowRead")))
        .then(|| format!("sandbox.filesystem.denyRead in {} hides {}", file.display(), script.display()))
}
