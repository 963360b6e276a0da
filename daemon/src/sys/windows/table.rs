//! Who is whose parent. Windows keeps a dead parent's id, and may give it to a younger process.

use std::collections::HashMap;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};

use shellkeep_link::sys::raw::{check, own};
use windows_sys::Win32::Foundation::{FALSE, FILETIME};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION};

use super::job::Job;

/// Each living process, and the id that its parent had.
struct Table(HashMap<u32, u32>);

pub fn is_running(process: u32) -> bool {
    Table::read().0.contains_key(&process)
}

impl Table {
    fn read() -> Self {
        let mut parents = HashMap::new();
        let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
        // SAFETY: the snapshot is ours, and `entry` states its size.
        unsafe {
            if let Ok(snapshot) = own(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)) {
                let mut found = Process32FirstW(snapshot.as_raw_handle(), &mut entry);
                while found != FALSE {
                    parents.insert(entry.th32ProcessID, entry.th32ParentProcessID);
                    found = Process32NextW(snapshot.as_raw_handle(), &mut entry);
                }
            }
        }
        Self(parents)
    }

    fn ancestors(&self, process: u32) -> impl Iterator<Item = u32> {
        let parent = |&child: &u32| {
            let parent = *self.0.get(&child)?;
            (started(parent).ok()? <= started(child).ok()?).then_some(parent)
        };
        std::iter::successors(parent(&process), parent).take(self.0.len())
    }
}

fn open(process: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the new handle is ours.
    unsafe { own(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, process)) }
}

fn started(process: u32) -> io::Result<(u32, u32)> {
    let process = open(process)?;
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and the call fills the four times.
    check(unsafe { GetProcessTimes(process.as_raw_handle(), &mut start, &mut end, &mut kernel, &mut user) })?;
    Ok((start.dwHighDateTime, start.dwLowDateTime))
}

/// The ancestors of a process, nearest first.
pub fn ancestors(process: u32) -> Vec<u32> {
    let table = Table::read();
    let mut found: Vec<u32> = table.ancestors(process).collect();
    if let Ok(process) = open(process) {
        for &keeper in table.0.keys() {
            if !found.contains(&keeper) && Job::of_keeper(keeper).is_ok_and(|job| job.holds(&process)) {
                found.push(keeper);
            }
        }
    }
    found
}

/// The job of the keeper that started `leader`.
pub(super) fn job_led_by(leader: u32) -> Option<Job> {
    Job::of_keeper(Table::read().ancestors(leader).next()?).ok()
}
