//! Where each client keeps its list of servers.

use std::fs;
use std::path::PathBuf;

use super::Client;
use crate::install::{Host, Os};

/// The file that a new entry goes into.
pub(super) fn usual(client: Client, host: &Host) -> PathBuf {
    match client {
        Client::ClaudeCode => host.cwd.join(".mcp.json"),
        Client::ClaudeDesktop => claude_desktop(host),
        Client::Cursor => host.home.join(".cursor").join("mcp.json"),
        Client::Vscode => host.settings_folder().join("Code").join("User").join("mcp.json"),
        Client::Codex => host.folder("CODEX_HOME", ".codex").join("config.toml"),
        // This variable stands for the home folder, not for `.gemini`.
        Client::Gemini => host.folder("GEMINI_CLI_HOME", "").join(".gemini").join("settings.json"),
        Client::Opencode => {
            let [commented, plain] = opencode_pair(opencode_folder(host));
            if commented.exists() && !plain.exists() { commented } else { plain }
        }
    }
}

/// Every file of the user's that may hold an entry, the one whose entry would win first.
pub(super) fn all(client: Client, host: &Host) -> Vec<PathBuf> {
    if client != Client::Opencode {
        return vec![usual(client, host)];
    }
    // opencode merges these. Its two variables add files, and the usual folder is still read.
    let named = |variable| host.variable(variable).map(|path| host.cwd.join(path));
    let merged = (named("OPENCODE_CONFIG_DIR").into_iter().flat_map(opencode_pair))
        .chain(opencode_pair(host.home.join(".opencode")))
        .chain(named("OPENCODE_CONFIG"))
        .chain(opencode_pair(opencode_folder(host)))
        .chain([opencode_folder(host).join("config.json")]);
    let mut files = Vec::new();
    for file in merged {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    files
}

/// opencode follows the XDG convention on every system.
fn opencode_folder(host: &Host) -> PathBuf {
    host.folder("XDG_CONFIG_HOME", ".config").join("opencode")
}

fn opencode_pair(folder: PathBuf) -> [PathBuf; 2] {
    ["opencode.jsonc", "opencode.json"].map(|name| folder.join(name))
}

/// The MSIX build for Windows has a private copy of AppData, and a file there hides the usual one.
fn claude_desktop(host: &Host) -> PathBuf {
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
