//! The kinds of shell, and finding one on this machine.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::windows;
use crate::syntax::Grammar;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub enum Kind {
    Bash,
    Sh,
    Zsh,
    PowerShell,
    Cmd,
    GitBash,
    Wsl,
}

impl Kind {
    pub const ALL: [Self; 7] = [Self::Bash, Self::Sh, Self::Zsh, Self::PowerShell, Self::Cmd, Self::GitBash, Self::Wsl];

    /// Without a setting, the first of these that exists is the default.
    pub const PREFERRED: &[Self] =
        if cfg!(windows) { &[Self::PowerShell, Self::Cmd, Self::GitBash] } else { &[Self::Bash, Self::Sh, Self::Zsh] };

    pub fn name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Sh => "sh",
            Self::Zsh => "zsh",
            Self::PowerShell => "powershell",
            Self::Cmd => "cmd",
            Self::GitBash => "gitbash",
            Self::Wsl => "wsl",
        }
    }

    pub fn grammar(self) -> Grammar {
        match self {
            Self::Bash | Self::GitBash | Self::Wsl => Grammar::Bash,
            Self::Sh => Grammar::Sh,
            Self::Zsh => Grammar::Zsh,
            Self::PowerShell => Grammar::PowerShell,
            Self::Cmd => Grammar::Cmd,
        }
    }

    /// Whether program names ignore case and extensions.
    pub fn has_windows_names(self) -> bool {
        matches!(self, Self::Cmd | Self::GitBash) || (cfg!(windows) && self != Self::Wsl)
    }

    fn usual_programs(self) -> &'static [&'static str] {
        match (self, cfg!(windows)) {
            (Self::Bash, false) => &["bash", "/bin/bash"],
            (Self::Sh, false) => &["sh", "/bin/sh"],
            (Self::Zsh, false) => &["zsh", "/bin/zsh"],
            (Self::PowerShell, false) => &["pwsh"],
            (Self::PowerShell, true) => &["pwsh.exe", "powershell.exe"],
            (Self::Cmd, true) => &["cmd.exe", r"C:\Windows\System32\cmd.exe"],
            (Self::GitBash, true) => &[r"C:\Program Files\Git\bin\bash.exe"],
            (Self::Wsl, true) => &["wsl.exe"],
            _ => &[],
        }
    }

    /// Looks for `program`, or else this kind's usual ones. Relative entries of `path` are passed over: a project
    /// must not be able to supply the shell.
    pub fn locate(self, program: Option<&Path>, path: &OsStr) -> Option<PathBuf> {
        let find = |name: &Path| which::which_in_global(name, Some(path)).ok()?.find(|found| found.is_absolute());
        let find = |name: &Path| if name.is_absolute() { which::which(name).ok() } else { find(name) };
        match program {
            Some(program) => find(program),
            None => {
                let git = (cfg!(windows) && self == Self::GitBash).then(|| find(Path::new("git.exe"))).flatten();
                let beside_git = git.iter().flat_map(|git| windows::git_bash_beside(git));
                beside_git.chain(self.usual_programs().iter().map(PathBuf::from)).find_map(|name| find(&name))
            }
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let name = given.trim().to_lowercase();
        let name = if name == "pwsh" { "powershell" } else { &name };
        Self::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name);
            match text::nearest(name, names) {
                Some(near) => format!("unknown shell {given:.40?}; did you mean {near}?"),
                None => format!("unknown shell {given:.40?}; the shells are {}", names.join(", ")),
            }
        })
    }
}

impl TryFrom<String> for Kind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Kind> for &str {
    fn from(kind: Kind) -> Self {
        kind.name()
    }
}

/// A shell that exists here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    pub kind: Kind,
    pub program: PathBuf,
    /// What comes before the command text, if not the kind's usual arguments.
    pub arguments: Option<Vec<String>>,
}
