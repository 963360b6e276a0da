//! Who is whose parent: from /proc on Linux, from libproc on macOS.

use std::collections::HashMap;

pub(super) use platform::born;
pub use platform::now;

const INIT: u32 = 1;

/// The ancestors of a process, nearest first.
pub fn ancestors(process: u32) -> Vec<u32> {
    std::iter::successors(guardian(process), |&process| guardian(process)).take(4096).collect()
}

/// A process that has ended is not running, whether or not its parent has noticed.
pub fn is_running(process: u32) -> bool {
    platform::is_running(process)
}

/// All that this keeper's command has started, and the command itself.
pub(super) fn descendants(leader: u32) -> Vec<u32> {
    // The orphans of a command on a terminal are known only by its session, which outlasts it.
    let session = cfg!(target_os = "macos").then_some(leader);
    below(guardians(), std::process::id(), session)
}

pub(super) fn descendants_of(roots: &[u32]) -> Vec<u32> {
    // As if they were one process.
    let Some(&first) = roots.first() else { return Vec::new() };
    let merged = |(process, guardian)| (process, if roots.contains(&guardian) { first } else { guardian });
    below(guardians().map(merged), first, None)
}

/// The processes of the session that `leader` began.
pub(super) fn in_session(leader: u32) -> Vec<u32> {
    platform::processes().into_iter().filter(|process| session(*process) == Some(leader)).collect()
}

fn session(process: u32) -> Option<u32> {
    // SAFETY: a plain system call.
    let leader = unsafe { libc::getsid(process.cast_signed()) };
    // Zero stands for the kernel, or for any leader outside this container.
    u32::try_from(leader).ok().filter(|&leader| process != 0 && leader != 0)
}

fn guardians() -> impl Iterator<Item = (u32, u32)> {
    platform::processes().into_iter().filter_map(|process| Some((process, guardian(process)?)))
}

fn below(guardians: impl Iterator<Item = (u32, u32)>, root: u32, ended_leader: Option<u32>) -> Vec<u32> {
    let (mut wards, mut leader_is_listed) = (HashMap::<u32, Vec<u32>>::new(), false);
    for (process, guardian) in guardians {
        wards.entry(guardian).or_default().push(process);
        leader_is_listed |= Some(process) == ended_leader;
    }
    let mut found = wards.remove(&root).unwrap_or_default();
    // A living process with the leader's number is either found from the root or someone else's.
    found.extend(
        ended_leader.filter(|_| !leader_is_listed).and_then(|leader| wards.remove(&leader)).unwrap_or_default(),
    );
    let mut next = 0;
    while let Some(process) = found.get(next) {
        found.extend(wards.remove(process).unwrap_or_default());
        next += 1;
    }
    found
}

/// The parent. macOS has no subreaper and gives orphans to init, so there the leader of an orphan's session stands in.
fn guardian(process: u32) -> Option<u32> {
    let parent = platform::parent(process)?;
    if parent != INIT || !cfg!(target_os = "macos") {
        return Some(parent);
    }
    Some(session(process).filter(|&leader| leader != process).unwrap_or(INIT))
}

#[cfg(not(target_os = "macos"))]
mod platform {
    use std::fs;
    use std::sync::LazyLock;

    use rustix::time::{ClockId, clock_gettime};

    use crate::sys::Moment;

    const STATE: usize = 0;
    const PARENT: usize = 1;
    const THREADS: usize = 17;
    const START: usize = 19;

    pub fn now() -> Option<Moment> {
        static BOOT: LazyLock<Option<u64>> = LazyLock::new(|| {
            let id = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
            Some(uuid::Uuid::try_parse(id.trim()).ok()?.as_u64_pair().0)
        });
        let (time, rate) = (clock_gettime(ClockId::Boottime), rustix::param::clock_ticks_per_second());
        Some(Moment { boot: (*BOOT)?, ticks: time.tv_sec as u64 * rate + time.tv_nsec as u64 * rate / 1_000_000_000 })
    }

    /// In the ticks of [`now`].
    pub fn born(process: u32) -> Option<u64> {
        stat_field(process, START)?.parse().ok()
    }

    pub fn processes() -> Vec<u32> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
    }

    pub fn parent(process: u32) -> Option<u32> {
        stat_field(process, PARENT)?.parse().ok()
    }

    pub fn is_running(process: u32) -> bool {
        // The state is the first thread's.
        stat_field(process, STATE).is_some_and(|state| state != "Z")
            || stat_field(process, THREADS).is_some_and(|n| n != "1")
    }

    fn stat_field(process: u32, after_name: usize) -> Option<String> {
        let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
        // The name, in parentheses, may hold anything.
        let fields = &stat[memchr::memrchr(b')', &stat)? + 1..];
        str::from_utf8(fields).ok()?.split_whitespace().nth(after_name).map(str::to_owned)
    }
}

#[cfg(target_os = "macos")]
mod platform {
    use crate::sys::Moment;

    /// For processes that start between counting and listing.
    const SPARE: usize = 256;

    pub fn processes() -> Vec<u32> {
        // SAFETY: without a buffer the call only counts.
        let count = unsafe { libc::proc_listallpids(std::ptr::null_mut(), 0) };
        let mut list = vec![0_u32; usize::try_from(count).unwrap_or_default() + SPARE];
        // SAFETY: the call is told the buffer's size in bytes.
        let count = unsafe { libc::proc_listallpids(list.as_mut_ptr().cast(), size_of_val(&*list) as i32) };
        list.truncate(count.try_into().unwrap_or_default());
        list
    }

    pub fn is_running(process: u32) -> bool {
        parent(process).is_some()
    }

    /// Processes are dated by the time of day, which does not start again with the machine.
    pub fn now() -> Option<Moment> {
        Some(Moment { boot: 0, ticks: chrono::Utc::now().timestamp_micros().try_into().ok()? })
    }

    /// In the ticks of [`now`].
    pub fn born(process: u32) -> Option<u64> {
        // SAFETY: the structure is plain numbers, and that of this flavour.
        let info: libc::proc_bsdinfo = unsafe { info(process, libc::PROC_PIDTBSDINFO)? };
        Some(info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec)
    }

    pub fn parent(process: u32) -> Option<u32> {
        // Unlike the long form, this is given for other users' processes too, such as sudo.
        // SAFETY: the structure is plain numbers, and that of this flavour.
        let info: libc::proc_bsdshortinfo = unsafe { info(process, libc::PROC_PIDT_SHORTBSDINFO)? };
        (process != 0 && info.pbsi_status != libc::SZOMB).then_some(info.pbsi_ppid)
    }

    /// # Safety
    /// Any bytes must make a valid `T`.
    unsafe fn info<T>(process: u32, flavour: i32) -> Option<T> {
        let size = size_of::<T>() as i32;
        // SAFETY: the call is told the size.
        unsafe {
            let mut info: T = std::mem::zeroed();
            let filled = libc::proc_pidinfo(process.cast_signed(), flavour, 0, (&raw mut info).cast(), size);
            (filled == size).then_some(info)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_process_descends_from_its_parent() {
        assert_eq!(ancestors(std::process::id()).first(), Some(&std::os::unix::process::parent_id()));
    }

    #[test]
    fn an_ended_leaders_session_is_ours_until_its_number_is_reused() {
        let (keeper, leader) = (10, Some(11));
        let find = |guardians: &[(u32, u32)]| below(guardians.iter().copied(), keeper, leader);
        assert_eq!(find(&[(11, 10), (12, 11), (13, 12), (20, INIT)]), [11, 12, 13]);
        assert_eq!(find(&[(12, 11), (13, 12), (20, INIT)]), [12, 13]);
        assert_eq!(find(&[(11, 20), (12, 11), (20, INIT)]), [0_u32; 0]);
    }
}
