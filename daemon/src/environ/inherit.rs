//! Which of a client's variables a command gets, and which of the user's shell's.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Variables, path};
use crate::model::Login;
use crate::redact;

/// What a host sets for its own child processes alone. Under the first, any Electron app that a command starts would run
/// as bare Node.js. Here and below, a `*` stands for any ending.
const HOST_INTERNALS: &[&str] = &[
    "ELECTRON_RUN_AS_NODE",
    "ELECTRON_NO_ASAR",
    "ELECTRON_NO_ATTACH_CONSOLE",
    "VSCODE_AMD_ENTRYPOINT",
    "VSCODE_CLI",
    "VSCODE_CODE_CACHE_PATH",
    "VSCODE_CRASH_REPORTER_*",
    "VSCODE_CWD",
    "VSCODE_ESM_ENTRYPOINT",
    "VSCODE_EXTHOST_*",
    "VSCODE_HANDLES_*",
    "VSCODE_IPC_HOOK",
    "VSCODE_L10N_BUNDLE_LOCATION",
    "VSCODE_NLS_CONFIG",
    "VSCODE_PARENT_PID",
    "VSCODE_PID",
    "VSCODE_PIPE_LOGGING",
    "NODE_CHANNEL_*",
    "GEMINI_CLI_NO_RELAUNCH",
    // An AppImage's name, which zsh would give to every program as its own.
    "ARGV0",
    // A service manager's.
    "NOTIFY_SOCKET",
    "LISTEN_FDS",
    "LISTEN_FDNAMES",
    "LISTEN_PID",
];

/// Set by Gemini CLI, which passes a variable that its entry names as empty if the user has not set it.
const UNDER_GEMINI: &str = "GEMINI_CLI";

/// Variables of the user's shell that no command takes from it.
#[rustfmt::skip]
const NOT_TAKEN: &[&str] = &[
    // The state of that one shell and its terminal.
    "_", "SHLVL", "PWD", "OLDPWD", "TERM", "COLUMNS", "LINES", "TTY", "GPG_TTY", "PS1", "PS2", "PS3", "PS4", "PROMPT_COMMAND",
    // These would have a shell run or read a command otherwise than the rules judged it.
    "BASH_ENV", "ENV", "BASH_FUNC_*", "SHELLOPTS", "BASHOPTS",
    // With this, `cd` prints its folder, into the result of any `$(cd … && …)`.
    "CDPATH",
    // `shellkeep` inside a command must reach the daemon that runs it.
    "SHELLKEEP_*",
];

/// Each outranks those after it in choosing the encoding.
const LOCALE: [&str; 3] = ["LC_ALL", "LC_CTYPE", "LANG"];
/// One that every installation has.
const UTF8_LOCALE: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };

impl Variables {
    /// Removes what the client's own program added, which the user's terminal does not have.
    pub fn drop_host_internals(&mut self) {
        let empty_is_unset = self.get(UNDER_GEMINI).is_some();
        self.retain(|name, value| {
            !(name.to_str().is_some_and(|name| is_listed(HOST_INTERNALS, name)) || (empty_is_unset && value.is_empty()))
        });
    }

    /// Adds what the user's shell has and the client did not pass. Nothing that is added outranks what the client did
    /// pass, as `LC_ALL` would its `LANG`, or `https_proxy` its `HTTPS_PROXY`.
    pub fn fill_in(&mut self, login: &Login) {
        self.set("PATH", path::merged(self.get("PATH").unwrap_or_default(), login.path.as_ref()));
        self.retain(|name, value| !value.is_empty() || !LOCALE.iter().any(|locale| name == *locale));
        let has_locale = self.has_locale();
        let would_outrank = |name: &str, value: &str| {
            (has_locale && LOCALE.contains(&name))
                || self.iter().any(|own| own.0.eq_ignore_ascii_case(name) && own.1 != value)
        };
        let missing: Vec<_> = login.variables.iter().filter(|(name, value)| !would_outrank(name, value)).collect();
        missing.into_iter().for_each(|(name, value)| self.set(name, value));
    }

    /// Without a locale, programs take text for ASCII.
    pub fn default_to_utf8(&mut self) {
        if cfg!(unix) && !self.has_locale() {
            self.set("LANG", UTF8_LOCALE);
        }
    }

    fn has_locale(&self) -> bool {
        LOCALE.iter().any(|name| self.get(name).is_some_and(|value| !value.is_empty()))
    }
}

/// What commands may get of a shell's or the system's variables. The rest is dropped here, before anything is stored.
pub(super) fn taken_from(mut variables: BTreeMap<String, String>) -> Login {
    let path = variables.remove("PATH").unwrap_or_default();
    variables.retain(|name, _| !is_listed(NOT_TAKEN, name) && !is_listed(HOST_INTERNALS, name));
    let pairs: Vec<_> = variables.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let suspects: Vec<_> = redact::secret_looking(&pairs).into_iter().map(str::to_owned).collect();
    // Whatever its name, a variable that names a file here only says where a secret is.
    let is_file = |value: &Path| value.is_absolute() && value.exists();
    let (withheld, variables) =
        variables.into_iter().partition(|(name, value)| suspects.contains(name) && !is_file(value.as_ref()));
    Login { path, variables, withheld, ..Login::default() }
}

fn is_listed(list: &[&str], name: &str) -> bool {
    list.iter().any(|entry| entry.strip_suffix('*').map_or(name == *entry, |start| name.starts_with(start)))
}
