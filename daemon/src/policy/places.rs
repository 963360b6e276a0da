//! Where the shell may be at each point of a command, followed through its branches, loops and subshells.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::judge::{Judge, Verdict};
use super::state::Fact;
use super::{Context, Policy};
use crate::syntax::Separator;

/// Past this many possibilities, the folder counts as not known.
const MOST_PLACES: usize = 32;
const MOST_LOOP_PASSES: usize = 2;

/// Folders are spelled as the shell would spell them, from the command's starting folder. `None` is an allowed
/// folder, but not a known one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub folder: Option<String>,
    /// Where `cd -` leads.
    pub previous: Option<String>,
    /// Where `popd` leads.
    pub stack: Vec<Option<String>>,
}

pub type Places = BTreeSet<Place>;

/// With no folders restricted every set here is empty, and costs nothing.
#[derive(Default)]
pub struct Folders {
    /// After the last command, if it succeeded.
    pub places: Places,
    /// After the last command, if it failed. `None` when that makes no difference.
    pub failed: Option<Places>,
    /// Where a `break` or `continue` was met.
    jumps: Places,
    /// A function or trap changes folder, and can do so at any time.
    pub moves_unseen: bool,
    /// Folders that earlier parts of the command make.
    pub made: Vec<PathBuf>,
    /// Earlier parts of the command may have removed folders.
    pub removes: bool,
    /// Earlier parts of the command may have made links.
    pub links: bool,
}

/// Where a chain of `&&` and `||` stands so far.
pub struct Outcome {
    succeeded: Places,
    failed: Places,
}

impl Folders {
    pub fn at_start(policy: &Policy, context: &Context) -> Self {
        let start = || Place { folder: Some(".".into()), previous: (context.variable)("OLDPWD"), stack: Vec::new() };
        Self { places: policy.restricts_dirs().then(start).into_iter().collect(), ..Self::default() }
    }

    /// Forgets whether the last command succeeded.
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

    pub fn jump(&mut self, leaves_shell: bool) {
        let here = self.current();
        if leaves_shell { self.places.clear() } else { self.jumps.extend(here) }
    }

    pub fn before_chain(&mut self) -> Outcome {
        Outcome { succeeded: self.replace(Places::new()), failed: Places::new() }
    }

    pub fn enter(&mut self, outcome: &mut Outcome, after: Separator) {
        self.places = std::mem::take(if after == Separator::Or { &mut outcome.failed } else { &mut outcome.succeeded });
    }

    pub fn leave(&mut self, outcome: &mut Outcome, negated: bool) {
        let (failed, succeeded) = (self.take_failed(), std::mem::take(&mut self.places));
        let (failed, succeeded) = if negated { (succeeded, failed) } else { (failed, succeeded) };
        outcome.succeeded.extend(succeeded);
        outcome.failed.extend(failed);
    }

    pub fn after_chain(&mut self, outcome: Outcome) {
        (self.places, self.failed) = (outcome.succeeded, Some(outcome.failed));
    }
}

impl Judge<'_> {
    /// Judges something that leaves the shell as it found it.
    pub fn in_subshell(&mut self, step: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        let (before, settled, moves_unseen) =
            (self.folders.current(), self.state.settled.len(), self.folders.moves_unseen);
        step(self)?;
        self.folders.replace(before);
        self.folders.moves_unseen = moves_unseen;
        self.state.settled.truncate(settled);
        Ok(())
    }

    /// Judges something that may or may not run.
    pub fn perhaps(&mut self, step: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        self.either([None, Some(step)], |judge, step| step.map_or(Ok(()), |step| step(judge)))
    }

    /// Judges alternatives, of which one runs.
    pub fn either<T>(
        &mut self,
        choices: impl IntoIterator<Item = T>,
        step: impl Fn(&mut Self, T) -> Verdict,
    ) -> Verdict {
        let (before, settled) = (self.folders.current(), self.state.settled.len());
        let mut after = Places::new();
        for choice in choices {
            step(self, choice)?;
            after.extend(self.folders.replace(before.clone()));
            self.state.settled.truncate(settled);
        }
        self.folders.places = after;
        Ok(())
    }

    /// Judges a loop's body, again if it can end somewhere that it did not start.
    pub fn repeatedly(&mut self, step: impl Fn(&mut Self) -> Verdict) -> Verdict {
        for pass in 1.. {
            let before = self.folders.current();
            self.perhaps(&step)?;
            // They are kept, since `break 2` reaches an outer loop too.
            self.folders.include(self.folders.jumps.clone());
            let lost = before.contains(&Place::default());
            if self.folders.places.is_subset(&before) || (lost && pass > MOST_LOOP_PASSES) {
                break;
            } else if pass > MOST_LOOP_PASSES {
                self.folders.lose_track();
            }
        }
        Ok(())
    }

    /// Judges a function, trap or alias, which runs at a time and in a folder that are not known.
    pub fn later(&mut self, step: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        let (before, deferred) = (self.folders.current(), std::mem::replace(&mut self.deferred, true));
        // Functions stay defined, but the caller's variables may be hidden or unset by then.
        let functions = self.state.settled.iter().filter(|fact| matches!(fact, Fact::Function(_))).cloned().collect();
        let settled = std::mem::replace(&mut self.state.settled, functions);
        self.spend(settled.len() / 4)?;
        self.folders.lose_track();
        step(self)?;
        self.folders.moves_unseen |= self.folders.replace(before).iter().any(|place| *place != Place::default());
        (self.deferred, self.state.settled) = (deferred, settled);
        Ok(())
    }
}
