//! Job Objects. A keeper's job holds its command and all that it starts, and nothing can leave it.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use shellkeep_link::sys::raw::{check, has_code, own, wide};
use windows_sys::Win32::Foundation::{ERROR_ALREADY_EXISTS, FALSE, HANDLE};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation, OpenJobObjectW, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::SystemServices::{JOB_OBJECT_QUERY, JOB_OBJECT_TERMINATE};

/// The exit code that KILL gives on Unix.
pub(super) const KILLED: u32 = 128 + 9;

pub(super) struct Job(OwnedHandle);

/// Named, so that the daemon can ask which run a process belongs to.
fn name(keeper: u32) -> io::Result<Vec<u16>> {
    wide(format!("shellkeep-keeper-{keeper}"))
}

impl Job {
    /// The one job of this process. If the keeper is killed, its command goes too.
    pub fn create() -> io::Result<Self> {
        let name = name(std::process::id())?;
        // SAFETY: the name is terminated, and the new handle is ours.
        let job = unsafe { own(CreateJobObjectW(null(), name.as_ptr()))? };
        if has_code(&io::Error::last_os_error(), ERROR_ALREADY_EXISTS) {
            return Err(io::Error::other("another process holds this keeper's Job Object"));
        }
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // The second makes a program that crashes end, instead of waiting behind a dialog.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the class and the size are those of `limits`.
        check(unsafe { SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size) })?;
        Ok(Self(job))
    }

    /// Fails unless that process is a keeper with a command.
    pub fn of_keeper(keeper: u32) -> io::Result<Self> {
        let name = name(keeper)?;
        // SAFETY: the name is terminated, and the new handle is ours.
        unsafe { own(OpenJobObjectW(JOB_OBJECT_QUERY | JOB_OBJECT_TERMINATE, FALSE, name.as_ptr())).map(Self) }
    }

    pub fn add(&self, process: &OwnedHandle) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process.as_raw_handle()) })
    }

    pub fn holds(&self, process: &OwnedHandle) -> bool {
        let mut inside = FALSE;
        // SAFETY: both handles are open, and the call fills `inside`.
        unsafe { IsProcessInJob(process.as_raw_handle(), self.0.as_raw_handle(), &mut inside) };
        inside != FALSE
    }

    pub fn is_empty(&self) -> bool {
        let counts: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION =
            query(self.0.as_raw_handle(), JobObjectBasicAccountingInformation);
        counts.ActiveProcesses == 0
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), KILLED) };
    }
}

/// Whether this process is in a job that its children may leave. Asking to leave any other makes the start fail.
pub(super) fn own_allows_leaving() -> bool {
    let limits: JOBOBJECT_EXTENDED_LIMIT_INFORMATION = query(null_mut(), JobObjectExtendedLimitInformation);
    limits.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0
}

/// All zeros where there is no such job.
fn query<T: Default>(job: HANDLE, class: JOBOBJECTINFOCLASS) -> T {
    let mut answer = T::default();
    // SAFETY: callers ask for plain structures of numbers, and the call is told the size.
    unsafe { QueryInformationJobObject(job, class, (&raw mut answer).cast(), size_of::<T>() as u32, null_mut()) };
    answer
}
