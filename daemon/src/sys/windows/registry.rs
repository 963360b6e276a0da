//! The PATH that a program would get if the user signed in now.

use std::ffi::OsString;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::AsRawHandle;

use shellkeep_link::sys::account;
use shellkeep_link::sys::raw::{check, from_wide};
use windows_sys::Win32::Foundation::FALSE;
use windows_sys::Win32::System::Environment::{CreateEnvironmentBlock, DestroyEnvironmentBlock};

/// The machine's registry value and then the user's. Variables in them are expanded from the registry too, so one
/// that an installer set after the daemon started is known.
pub fn system_path() -> Option<OsString> {
    logon_environment()?.into_iter().find_map(|entry| {
        let units: Vec<u16> = entry.encode_wide().collect();
        let (name, value) = units.split_at_checked("PATH=".len())?;
        OsString::from_wide(name).eq_ignore_ascii_case("PATH=").then(|| OsString::from_wide(value))
    })
}

fn logon_environment() -> Option<Vec<OsString>> {
    let (token, mut block, mut entries) = (account::token().ok()?, std::ptr::null_mut(), Vec::new());
    // SAFETY: the block is a row of terminated texts that ends with an empty one, and is not used once destroyed.
    unsafe {
        check(CreateEnvironmentBlock(&mut block, token.as_raw_handle(), FALSE)).ok()?;
        let mut next: *const u16 = block.cast();
        while *next != 0 {
            let entry = from_wide(next);
            next = next.add(entry.encode_wide().count() + 1);
            entries.push(entry);
        }
        DestroyEnvironmentBlock(block);
    }
    Some(entries)
}
