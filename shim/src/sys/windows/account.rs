//! Who this process is, and who owns a pipe or folder. Accounts are given as SID text, such as `S-1-5-18`.

use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::ptr::null_mut;

use windows_sys::Win32::Security::Authorization::{ConvertSidToStringSidW, GetSecurityInfo, SE_FILE_OBJECT};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, TOKEN_DUPLICATE, TOKEN_INFORMATION_CLASS, TOKEN_QUERY,
    TokenIntegrityLevel, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::raw::{Allocation, check, check_code, from_wide, own};

pub fn token() -> io::Result<OwnedHandle> {
    let mut token = null_mut();
    // SAFETY: the call fills `token` with a handle of our own.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY | TOKEN_DUPLICATE, &mut token))?;
        own(token)
    }
}

pub fn user() -> io::Result<String> {
    token_sid(TokenUser)
}

/// Higher for a process that runs as administrator, lower for one in a sandbox.
pub fn integrity_level() -> io::Result<String> {
    token_sid(TokenIntegrityLevel)
}

pub fn owner(object: impl AsHandle) -> io::Result<String> {
    let (handle, mut owner, mut descriptor) = (object.as_handle().as_raw_handle(), null_mut(), Allocation::default());
    // SAFETY: `owner` points into `descriptor`, which outlives its use.
    unsafe {
        check_code(GetSecurityInfo(
            handle,
            SE_FILE_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            descriptor.slot(),
        ))?;
        sid_text(owner)
    }
}

/// All users share one namespace of pipes, so anyone may have taken a name first.
pub fn check_own_pipe(pipe: impl AsHandle) -> io::Result<()> {
    let owner = owner(pipe)?;
    if owner == user()? {
        return Ok(());
    }
    Err(io::Error::new(io::ErrorKind::PermissionDenied, format!("the pipe belongs to another account ({owner})")))
}

/// `class` must be one whose answer starts with a pointer to a SID.
fn token_sid(class: TOKEN_INFORMATION_CLASS) -> io::Result<String> {
    // A SID takes at most 68 bytes.
    let (token, mut answer, mut used): (_, [PSID; 32], _) = (token()?, [null_mut(); 32], 0);
    let size = size_of_val(&answer) as u32;
    // SAFETY: the SID lies within `answer`, whose size the call is told.
    unsafe {
        check(GetTokenInformation(token.as_raw_handle(), class, answer.as_mut_ptr().cast(), size, &mut used))?;
        sid_text(answer[0])
    }
}

/// # Safety
/// `sid` must be null or point to a SID.
unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut text = Allocation::default();
    // SAFETY: the call refuses null, and otherwise fills the slot with terminated text.
    unsafe {
        check(ConvertSidToStringSidW(sid, text.slot()))?;
        Ok(from_wide(text.address()).display().to_string())
    }
}
