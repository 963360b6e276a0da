//! Gives a command its client's resource limits and priority.

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Rlimit, getpriority_process, getrlimit, setpriority_process, setrlimit};
use shellkeep_link::hello::Resources;
use shellkeep_link::sys::LIMITED;

/// They are set in the child, since a limit on memory or file size must not bind the keeper. Without privileges no hard
/// limit or priority can rise above the keeper's, and the command then gets the nearest that it can.
pub(super) fn hand_down(wanted: &Resources, command: &mut Command) {
    let differing = wanted.limits.iter().filter_map(|(name, current, maximum)| {
        let &(_, resource) = LIMITED.iter().find(|(known, _)| known == name)?;
        let (wanted, own) = (Rlimit { current: *current, maximum: *maximum }, getrlimit(resource));
        let capped = |limit: Option<u64>| limit.into_iter().chain(own.maximum).min();
        let nearest = Rlimit { current: capped(*current), maximum: capped(*maximum) };
        (wanted != own).then_some((resource, wanted, nearest))
    });
    let limits: Vec<_> = differing.collect();
    let priority = wanted.priority.filter(|&priority| getpriority_process(None) != Ok(priority));
    // Any such step rules out the faster posix_spawn.
    if limits.is_empty() && priority.is_none() {
        return;
    }
    let set = move || {
        for &(resource, wanted, nearest) in &limits {
            let _ = setrlimit(resource, wanted).or_else(|_| setrlimit(resource, nearest));
        }
        let _ = priority.map(|priority| setpriority_process(None, priority));
        Ok(())
    };
    // SAFETY: it only makes plain system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(set) };
}
