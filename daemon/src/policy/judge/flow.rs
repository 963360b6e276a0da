//! Control flow: what stays known after a subshell, a branch, a loop or a function's definition.

use crate::policy::values::{Fact, Place, Places};
use crate::policy::{Judge, Verdict};

/// Passes over a loop that keeps reaching new folders, such as `while :; do cd a; done`, before its folder counts as
/// not known.
const MOST_LOOP_PASSES: usize = 2;
/// Copying this many facts counts as one step.
const FACTS_PER_STEP: usize = 4;

impl Judge<'_> {
    /// Judges something that leaves the shell as it found it.
    pub fn in_subshell(&mut self, step: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        let (before, settled, moves_any_time) =
            (self.folders.current(), self.state.settled.len(), self.folders.moves_any_time);
        step(self)?;
        self.folders.replace(before);
        self.folders.moves_any_time = moves_any_time;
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
            // Where `break` was met stays noted, since `break 2` reaches an outer loop too.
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
        self.spend(settled.len() / FACTS_PER_STEP)?;
        self.folders.lose_track();
        step(self)?;
        self.folders.moves_any_time |= self.folders.replace(before).iter().any(|place| *place != Place::default());
        (self.deferred, self.state.settled) = (deferred, settled);
        Ok(())
    }
}
