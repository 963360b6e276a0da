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

/// The terminal that ours behaves as. Programs see for themselves that a pipe is none, so they get it there too: `tput`
/// fails for whatever a terminal lacks, which ends a `set -e` script.
const TERM: (&str, &str) = ("TERM", "xterm-256color");

/// These would tell programs on our terminal of the client's.
const OF_ANOTHER_TERMINAL: [&str; 4] = ["COLUMNS", "LINES", "TERM_PROGRAM", "TERM_PROGRAM_VERSION"];

/// Set on a terminal unless the client has set it. Python's newer REPL indents each line, on top of what is typed.
const BASIC_REPL: (&str, &str) = ("PYTHON_BASIC_REPL", "1");

/// Variables that turn prompts off, where the agent cannot answer them.
const ON_PIPES: &[(&str, &str)] = &[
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
        for (name, value) in UNATTENDED.iter().chain([&TERM]).chain(if on_terminal { &[] } else { ON_PIPES }) {
            self.set(name, value);
            if cfg!(windows) {
                self.share_with_wsl(name);
            }
        }
        let defaults = [&UNBUFFERED].into_iter().chain(on_terminal.then_some(&BASIC_REPL));
        for (name, value) in defaults.chain(if cfg!(windows) { UTF8_ON_WINDOWS } else { &[] }) {
            if self.get(name).is_none() {
                self.set(name, value);
            }
        }
        let stale = OF_ANOTHER_TERMINAL.into_iter().filter(|_| on_terminal);
        outranking(command, on_terminal).chain(stale).for_each(|name| self.remove(name));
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

/// The variables that would silently outrank an editor or a pager that the command names, such as a `sed` that scripts
/// a rebase. A pager counts only on a terminal.
fn outranking(command: &str, on_terminal: bool) -> impl Iterator<Item = &'static str> {
    let command = command.to_ascii_lowercase();
    let words: Vec<_> = command.split(|c: char| c.is_whitespace() || ";&|('\"".contains(c)).collect();
    // A setting of git's is named with `-c NAME=`, or with `git config NAME` and its value.
    let names = |name: &str| {
        let is_set = |pair: &[&str]| name.contains('.') && pair[0] == name && words.contains(&"config");
        words.iter().any(|word| word.strip_prefix(name).is_some_and(|it| it.starts_with('=')))
            || words.windows(2).any(is_set)
    };
    let editor = ["editor", "visual", "core.editor"].into_iter().any(names);
    let (pager, git_pager) = (names("pager"), names("core.pager") || command.contains("-c pager."));
    let pagers = UNATTENDED.iter().map(|(name, _)| *name).filter(|name| name.ends_with("PAGER") && *name != "PAGER");
    let pagers = pagers.map(move |name| (name, on_terminal && (pager || (git_pager && name == "GIT_PAGER"))));
    let editors = [
        ("VISUAL", true),
        ("GIT_EDITOR", editor),
        ("GIT_SEQUENCE_EDITOR", editor || command.contains("editor=") || names("sequence.editor")),
    ];
    editors.into_iter().chain(pagers).filter_map(|(name, would)| would.then_some(name))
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
