//! The daemon's and the keepers' own processes, and helpers that they start.

use std::fs::File;
use std::io;
use std::os::windows::io::IntoRawHandle;
use std::os::windows::process::CommandExt;
use std::process::Command;
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use shellkeep_link::sys::raw::{check, own};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{FALSE, HANDLE_FLAG_INHERIT, SetHandleInformation, TRUE};
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, GetStdHandle, STD_ERROR_HANDLE, SetConsoleCP, SetConsoleCtrlHandler,
    SetConsoleOutputCP, SetStdHandle,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW, DETACHED_PROCESS, PROCESS_CREATION_FLAGS,
};
use windows_sys::core::BOOL;

use super::{job, table};

const UTF8_CODE_PAGE: u32 = 65001;
/// Handles are small multiples of four, and no documented call lists them.
const HIGHEST_HANDLE: usize = 1 << 16;
/// About what Windows allows a process whose console or session is closing.
const TIME_TO_END: Duration = Duration::from_secs(5);

static TERMINATIONS: OnceLock<mpsc::Sender<()>> = OnceLock::new();

pub fn own_program() -> io::Result<Command> {
    std::env::current_exe().map(Command::new)
}

/// The program for a keeper, which must outlive the daemon. Its command shares its hidden console.
pub fn keeper_program() -> io::Result<Command> {
    let mut command = own_program()?;
    command.env_clear();
    // Some system libraries do not load without it.
    if let Some(windows) = std::env::var_os("SystemRoot") {
        command.current_dir(&windows).env("SystemRoot", windows);
    }
    command.creation_flags(CREATE_NO_WINDOW | leave_job());
    Ok(command)
}

/// Has the command start with no console, and so with no window.
pub fn detach(command: &mut Command) {
    command.creation_flags(DETACHED_PROCESS | leave_job());
}

/// Clients put their servers in a job that ends with them. Most let the servers' children leave it.
fn leave_job() -> PROCESS_CREATION_FLAGS {
    if job::own_allows_leaving() { CREATE_BREAKAWAY_FROM_JOB } else { 0 }
}

/// Kills the run that `leader` leads. Ids are soon reused here, so a process that leads no run is left alone.
pub fn kill_group(leader: u32) {
    if let Some(job) = table::job_led_by(leader) {
        job.kill();
    }
}

/// Has a living keeper end its run, without a link to it.
pub fn stop_through_keeper(keeper: u32) {
    job::Job::of_keeper(keeper).iter().for_each(job::Job::kill);
}

/// Lets other threads and processes go before this thread, for the rest of its life.
pub fn give_way() {
    use windows_sys::Win32::System::Threading::{GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_BELOW_NORMAL};
    // SAFETY: the handle stands for this thread, and needs no closing.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL) };
}

pub fn become_daemon() {
    hide_inherited_descriptors();
}

/// A client's pipes would otherwise pass on to the daemon, and the client would wait for ever for them to close.
pub fn hide_inherited_descriptors() {
    for handle in (4..=HIGHEST_HANDLE).step_by(4) {
        // SAFETY: clearing a flag touches no memory, and fails harmlessly on a number that is no handle.
        unsafe { SetHandleInformation(std::ptr::without_provenance_mut(handle), HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Lets go of the pipe on which `serve --detach` waits for a start-up error.
pub fn release_stderr() -> io::Result<()> {
    let nowhere = File::options().write(true).open("NUL")?;
    let _no_writer = io::stderr().lock();
    // SAFETY: the standard library asks for the handle anew for each write, so nothing uses the old one again.
    unsafe {
        let old = own(GetStdHandle(STD_ERROR_HANDLE));
        check(SetStdHandle(STD_ERROR_HANDLE, nowhere.into_raw_handle()))?;
        drop(old);
    }
    Ok(())
}

/// Prepares the console that the command will share. Shells take their encoding from it.
pub fn become_keeper() -> io::Result<()> {
    // SAFETY: plain calls, and the handler is a function that lasts.
    unsafe {
        SetConsoleCP(UTF8_CODE_PAGE);
        SetConsoleOutputCP(UTF8_CODE_PAGE);
        // Ignoring Ctrl-C is inherited, and a shell does not take it back.
        SetConsoleCtrlHandler(None, FALSE);
        check(SetConsoleCtrlHandler(Some(on_console_event), TRUE))
    }
}

extern "system" fn on_console_event(event: u32) -> BOOL {
    // Those two are meant for the command. After any other, the process ends when this returns.
    if ![CTRL_C_EVENT, CTRL_BREAK_EVENT].contains(&event)
        && TERMINATIONS.get().is_some_and(|terminations| terminations.send(()).is_ok())
    {
        std::thread::sleep(TIME_TO_END);
    }
    TRUE
}

/// Calls `handler`, on a thread of its own, each time this keeper is asked to end.
pub fn on_termination(mut handler: impl FnMut() + Send + 'static) -> io::Result<()> {
    let (sender, terminations) = mpsc::channel();
    TERMINATIONS.set(sender).map_err(|_| io::Error::other("this process has a termination handler already"))?;
    std::thread::Builder::new().spawn(move || terminations.iter().for_each(|()| handler())).map(drop)
}

/// Resolves when this process is asked to end.
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut abort, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = abort.recv() => {}
            _ = close.recv() => {}
        }
    })
}

/// The system's allocator does this by itself.
pub fn release_free_memory() {}

/// No process is ended by a signal here.
pub fn signal_name(_: i32) -> Option<&'static str> {
    None
}
