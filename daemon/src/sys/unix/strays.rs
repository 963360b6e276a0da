//! Finds and kills what a run has left when its keeper has died.
//!
//! Those processes are in the keeper's session, or on a terminal in the shell's, or else below one that is. A session
//! is known by its first process's id, which may since have gone to a stranger. But no process can join a session, and
//! an id is not given out while a session has it. So a session is still the run's if one of its members was born by the
//! time at which it was last known to be.

use rustix::process::Signal;

use super::process::pid;
use super::table;
use crate::sys::Moment;

/// A process may fork as it is killed.
const MOST_ROUNDS: usize = 10;

pub struct Strays {
    /// No stray itself, though it lives on for a moment after it has let go of its lock.
    pub keeper: u32,
    /// Each with a moment at which it was the run's.
    pub sessions: Vec<(u32, Moment)>,
}

impl Strays {
    /// The processes that live now.
    pub fn find(&mut self) -> Vec<u32> {
        let (Some(now), mut found) = (table::now(), Vec::new()) else { return Vec::new() };
        self.sessions.retain_mut(|(session, known)| {
            let members = table::in_session(*session);
            let is_witness = |member: &u32| table::born(*member).is_some_and(|born| born <= known.ticks);
            let is_ours = known.boot == now.boot && members.iter().any(is_witness);
            if is_ours {
                *known = now;
                found.extend(members);
            }
            is_ours
        });
        found.extend(table::descendants_of(&found));
        found.retain(|process| *process != self.keeper && table::is_running(*process));
        found
    }

    pub fn kill(&mut self) {
        for found in std::iter::repeat_with(|| self.find()).take(MOST_ROUNDS).take_while(|found| !found.is_empty()) {
            for process in found.into_iter().filter_map(pid) {
                let _ = rustix::process::kill_process(process, Signal::KILL);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use super::*;

    #[test]
    fn a_session_is_a_strangers_if_it_began_after_ours_was_last_seen() {
        let before = table::now().unwrap();
        while table::now().unwrap().ticks < before.ticks + 2 {}
        let mut command = Command::new("sleep");
        // SAFETY: a plain system call.
        unsafe { command.arg("300").pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        let mut child = command.spawn().unwrap();
        let after = table::now().unwrap();
        let other_boot = Moment { boot: after.boot + 1, ..after };
        let strays = |keeper, known| Strays { keeper, sessions: vec![(child.id(), known)] };
        let found = [before, other_boot, after].map(|known| strays(0, known).find());
        let beside_keeper = strays(child.id(), after).find();
        strays(0, after).kill();
        assert!(!child.wait().unwrap().success());
        assert_eq!(found, [vec![], vec![], vec![child.id()]]);
        assert!(beside_keeper.is_empty());
    }
}
