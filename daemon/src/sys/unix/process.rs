//! The daemon's and the keepers' own processes, and helpers that they start.

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::fs::Mode;
use rustix::process::{Pid, Resource, Rlimit, Signal};
use tokio::signal::unix::{SignalKind, signal};

/// How many descriptors the daemon asks for: enough for the default limit on runs, which macOS's default of 256 is not.
const DESCRIPTORS_WANTED: u64 = 4096;

/// This very program, even after an upgrade has replaced its file, so that daemon and keeper always match.
pub fn own_program() -> io::Result<Command> {
    if cfg!(target_os = "linux") {
        let mut command = Command::new("/proc/self/exe");
        command.arg0("shellkeep");
        return Ok(command);
    }
    std::env::current_exe().map(Command::new)
}

/// The program for a keeper, which must outlive the daemon. It leaves the session itself, in [`become_keeper`].
pub fn keeper_program() -> io::Result<Command> {
    let mut command = own_program()?;
    command.env_clear().current_dir("/");
    Ok(command)
}

/// Has the command start in a session of its own: no terminal, and out of reach of signals to our group.
pub fn detach(command: &mut Command) {
    // SAFETY: setsid is async-signal-safe.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

/// Kills the process group that `leader` leads.
pub fn kill_group(leader: u32) {
    if let Some(group) = pid(leader) {
        let _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}

/// Has a living keeper end its run, without a link to it.
pub fn stop_through_keeper(keeper: u32) {
    if let Some(keeper) = pid(keeper) {
        let _ = rustix::process::kill_process(keeper, Signal::TERM);
    }
}

/// Lets other threads and processes go before this thread, for the rest of its life.
pub fn give_way() {
    // On Linux alone, the priority is the thread's.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
    #[cfg(target_os = "macos")]
    // SAFETY: it only sets a number.
    unsafe {
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0);
    }
}

pub(super) fn pid(raw: u32) -> Option<Pid> {
    Pid::from_raw(raw.try_into().ok()?)
}

pub fn become_daemon() {
    rustix::process::umask(Mode::RWXG | Mode::RWXO);
    let Rlimit { current, maximum } = rustix::process::getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < DESCRIPTORS_WANTED) {
        let current = Some(maximum.map_or(DESCRIPTORS_WANTED, |maximum| maximum.min(DESCRIPTORS_WANTED)));
        let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
    // The client that happens to start the daemon must not limit the storing of every other's output.
    for resource in [Resource::Cpu, Resource::Fsize, Resource::Data, Resource::As, Resource::Nproc] {
        let maximum = rustix::process::getrlimit(resource).maximum;
        let _ = rustix::process::setrlimit(resource, Rlimit { current: maximum, maximum });
    }
    set_name(c"shellkeep");
    hide_inherited_descriptors();
    // glibc would keep a heap for each of many threads, each as large as it ever was.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a number.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 2);
    }
}

/// Gives back what a busy spell has left unused. Only glibc needs asking.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Keeps inherited descriptors from children. A pipe that the first client leaked would otherwise reach every command.
pub fn hide_inherited_descriptors() {
    let names = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    for descriptor in names.filter_map(|entry| entry.file_name().to_str()?.parse::<i32>().ok()).filter(|&n| n > 2) {
        // SAFETY: setting a flag touches no memory, and fails harmlessly on a descriptor that has been closed.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}

/// Lets go of the pipe on which `serve --detach` waits for a start-up error.
pub fn release_stderr() -> io::Result<()> {
    Ok(rustix::stdio::dup2_stderr(File::options().write(true).open("/dev/null")?)?)
}

/// Leaves the daemon's session, and adopts the orphans among its descendants where the kernel can.
pub fn become_keeper() -> io::Result<()> {
    rustix::process::setsid()?;
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    set_name(c"shellkeep-keep");
    // Ignored and blocked signals are inherited, and a shell cannot take them back.
    for number in (1..32).filter(|number| ![libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS].contains(number)) {
        // SAFETY: the default action needs no handler.
        unsafe { libc::signal(number, libc::SIG_DFL) };
    }
    // SAFETY: a zeroed set is valid to pass to sigemptyset, and lives across both calls.
    unsafe {
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
    Ok(())
}

fn set_name(_name: &std::ffi::CStr) {
    // Started through /proc/self/exe, the process would be listed as "exe".
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::set_name(_name);
}

/// Calls `handler`, on a thread of its own, each time this process is asked to end.
pub fn on_termination(mut handler: impl FnMut() + Send + 'static) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGQUIT])?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| handler())).map(drop)
}

/// Resolves when this process is asked to end.
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// The variables that the system keeps for this user, where no login shell builds them.
pub fn system_variables() -> Option<std::collections::BTreeMap<String, String>> {
    None
}

pub fn signal_name(number: i32) -> Option<&'static str> {
    signal_hook::low_level::signal_name(number)
}
