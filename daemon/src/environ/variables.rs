//! A set of environment variables.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shellkeep_link::hello::OsText;

/// Variables that keep pagers and editors from waiting for a key. An editor that fails stops a program from taking an
/// unedited file for an answer, except git's, where the prepared message is the right one.
const UNATTENDED: &[(&str, &str)] = &[
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("SYSTEMD_PAGER", "cat"),
    ("PSQL_PAGER", "cat"),
    ("BAT_PAGER", "cat"),
    ("AWS_PAGER", ""),
    ("EDITOR", "false"),
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
];

/// Our terminal shows only lines, which this tells its programs.
const ON_TERMINAL: &[(&str, &str)] = &[("TERM", "dumb")];

/// Variables that turn prompts off, where the agent cannot answer them. Programs see for themselves that a pipe is no
/// terminal, so `TERM` can name one that has all that `tput` may be asked for: its failure ends a `set -e` script.
const ON_PIPES: &[(&str, &str)] = &[
    ("TERM", "xterm-256color"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("GH_PROMPT_DISABLED", "1"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("PIP_NO_INPUT", "1"),
    ("DEBIAN_FRONTEND", "noninteractive"),
];

/// Set unless the client has set it: into a pipe Python holds its output back, and loses it when it is stopped.
const UNBUFFERED: (&str, &str) = ("PYTHONUNBUFFERED", "1");

/// Variables that choose UTF-8, set unless the client has set them. These programs do not take their encoding from the
/// console.
const UTF8_ON_WINDOWS: &[(&str, &str)] = &[("PYTHONIOENCODING", "utf-8"), ("WSL_UTF8", "1")];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables(BTreeMap<OsString, OsString>);

/// Variables to set, or with `None` to remove.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes(pub Vec<(OsText, Option<OsText>)>);

impl Variables {
    pub fn of_process() -> Self {
        std::env::vars_os().collect()
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(self.spelling(name.as_ref())).map(OsString::as_os_str)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.to_str()
    }

    pub fn home(&self) -> Option<PathBuf> {
        let home = self.get(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
        home.filter(|home| !home.is_empty()).map(PathBuf::from).or_else(std::env::home_dir)
    }

    pub fn set(&mut self, name: impl AsRef<OsStr>, value: impl Into<OsString>) {
        self.0.insert(self.spelling(name.as_ref()).to_owned(), value.into());
    }

    pub fn remove(&mut self, name: impl AsRef<OsStr>) {
        self.0.remove(&self.spelling(name.as_ref()).to_owned());
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(&OsStr, &OsStr) -> bool) {
        self.0.retain(|name, value| keeps(name, value));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.0.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    pub fn make_unattended(&mut self, command: &str, on_terminal: bool) {
        // These would silently outrank an editor that the command names, such as a `sed` that scripts a rebase.
        let command = command.to_ascii_lowercase();
        let names_editor =
            command.contains("core.editor=") || command.split_whitespace().any(|word| word.starts_with("editor="));
        let outranking =
            [("VISUAL", true), ("GIT_SEQUENCE_EDITOR", command.contains("editor=")), ("GIT_EDITOR", names_editor)];
        for (name, value) in UNATTENDED.iter().chain(if on_terminal { ON_TERMINAL } else { ON_PIPES }) {
            self.set(name, value);
            if cfg!(windows) {
                self.share_with_wsl(name);
            }
        }
        for (name, value) in [&UNBUFFERED].into_iter().chain(if cfg!(windows) { UTF8_ON_WINDOWS } else { &[] }) {
            if self.get(name).is_none() {
                self.set(name, value);
            }
        }
        outranking.into_iter().filter(|(_, would)| *would).for_each(|(name, _)| self.remove(name));
    }

    /// Adds a name to `WSLENV`, since only the variables that it lists reach Linux.
    fn share_with_wsl(&mut self, name: &str) {
        let listed = self.text("WSLENV").unwrap_or_default();
        if !listed.split([':', '/']).any(|entry| entry == name) {
            self.set("WSLENV", format!("{listed}:{name}").trim_start_matches(':'));
        }
    }

    pub fn apply(&mut self, changes: &Changes) {
        for (OsText(name), value) in &changes.0 {
            match value {
                Some(OsText(value)) => self.set(name, value),
                None => self.remove(name),
            }
        }
    }

    /// What turns these variables into `later`.
    pub fn changes_to(&self, later: &Self) -> Changes {
        let set = later.0.iter().filter(|&(name, value)| self.0.get(self.spelling(name)) != Some(value));
        let removed = self.0.keys().filter(|name| !later.0.contains_key(later.spelling(name)));
        let set = set.map(|(name, value)| (OsText(name.clone()), Some(OsText(value.clone()))));
        Changes(set.chain(removed.map(|name| (OsText(name.clone()), None))).collect())
    }

    /// Compares names as the system does: on Windows `Path` and `PATH` are one variable.
    fn spelling<'a>(&'a self, name: &'a OsStr) -> &'a OsStr {
        let known = cfg!(windows).then(|| self.0.keys().find(|known| known.eq_ignore_ascii_case(name))).flatten();
        known.map_or(name, OsString::as_os_str)
    }
}

impl Changes {
    pub fn add(&mut self, later: Changes) {
        self.0.retain(|(name, _)| !later.0.iter().any(|(other, _)| other == name));
        self.0.extend(later.0);
    }
}

impl FromIterator<(OsString, OsString)> for Variables {
    fn from_iter<Pairs: IntoIterator<Item = (OsString, OsString)>>(pairs: Pairs) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl FromIterator<(OsText, OsText)> for Variables {
    fn from_iter<Pairs: IntoIterator<Item = (OsText, OsText)>>(pairs: Pairs) -> Self {
        pairs.into_iter().map(|(name, value)| (name.0, value.0)).collect()
    }
}
