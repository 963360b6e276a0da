//! Where the shell may be at each point of a command, followed through its branches, loops and subshells.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Past this many possibilities, the folder counts as not known: each branch can double them.
const MOST_PLACES: usize = 32;

/// One state that the shell's folders may be in. They are spelled as the shell would spell them, from the command's
/// starting folder. `None` is a folder that is allowed, but not known.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub folder: Option<String>,
    /// Where `cd -` leads.
    pub previous: Option<String>,
    /// Where `popd` leads.
    pub stack: Vec<Option<String>>,
}

pub type Places = BTreeSet<Place>;

/// Every place that the shell may be in. With no folders restricted each set is empty, and costs nothing.
#[derive(Default)]
pub struct Folders {
    /// After the last command, if it succeeded.
    pub places: Places,
    /// After the last command, if it failed. `None` when that makes no difference.
    pub failed: Option<Places>,
    /// Where a `break` or `continue` was met.
    pub jumps: Places,
    /// A function or trap changes folder, and can do so at any time.
    pub moves_any_time: bool,
    /// Folders that earlier parts of the command make.
    pub made: Vec<PathBuf>,
    /// Earlier parts of the command may have removed folders.
    pub removes: bool,
    /// Earlier parts of the command may have made links.
    pub links: bool,
}

impl Folders {
    /// Before the first command, when `cd -` leads to `previous`. Only under allowed folders is the shell followed.
    /// A POSIX path is spelled out, since `cd ..` goes back along it as text, and it may lead through a link.
    pub fn at_start(is_followed: bool, pwd: &Path, previous: Option<String>) -> Self {
        let start = Place {
            folder: Some(pwd.to_str().filter(|pwd| pwd.starts_with('/')).unwrap_or(".").into()),
            previous,
            stack: Vec::new(),
        };
        Self { places: is_followed.then_some(start).into_iter().collect(), ..Self::default() }
    }

    /// Adds places that the shell may be in, and forgets whether the last command succeeded.
    pub fn include(&mut self, more: Places) {
        self.places.extend(more.into_iter().chain(self.failed.take().unwrap_or_default()));
        if self.places.len() > MOST_PLACES {
            self.lose_track();
        }
    }

    pub fn replace(&mut self, places: Places) -> Places {
        self.include(Places::new());
        std::mem::replace(&mut self.places, places)
    }

    pub fn current(&mut self) -> Places {
        self.include(Places::new());
        self.places.clone()
    }

    pub fn take_failed(&mut self) -> Places {
        self.failed.take().unwrap_or_else(|| self.places.clone())
    }

    pub fn lose_track(&mut self) {
        if !self.places.is_empty() {
            self.places = Places::from([Place::default()]);
        }
    }

    /// Follows `break` and `continue`, or `exit` if it `leaves_shell`.
    pub fn jump(&mut self, leaves_shell: bool) {
        let here = self.current();
        if leaves_shell { self.places.clear() } else { self.jumps.extend(here) }
    }
}
