//! Gives a command its client's resource limits and priority.

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, Rlimit, getpriority_process, getrlimit, setpriority_process, setrlimit};
use shellkeep_link::hello::Resources;
use shellkeep_link::sys::LIMITED;

/// More descriptors than a keeper ever opens.
const ENOUGH_DESCRIPTORS: u64 = 128;

/// A resource, the limit that is wanted, and the nearest one that needs no privileges.
type Change = (Resource, Rlimit, Rlimit);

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
    // A step in the child rules out posix_spawn, which costs a call a tenth more. The one limit that commonly differs is
    // on descriptors, and this keeper, which runs no other command, can take that on itself.
    let (shared, limits): (Vec<Change>, Vec<Change>) = differing.partition(|(resource, wanted, _)| {
        *resource == Resource::Nofile && wanted.current.is_none_or(|count| count >= ENOUGH_DESCRIPTORS)
    });
    shared.iter().for_each(apply);
    let priority = wanted.priority.filter(|&priority| getpriority_process(None) != Ok(priority));
    if limits.is_empty() && priority.is_none() {
        return;
    }
    let set = move || {
        limits.iter().for_each(apply);
        let _ = priority.map(|priority| setpriority_process(None, priority));
        Ok(())
    };
    // SAFETY: it only makes plain system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(set) };
}

fn apply(&(resource, wanted, nearest): &Change) {
    let _ = setrlimit(resource, wanted).or_else(|_| setrlimit(resource, nearest));
}
