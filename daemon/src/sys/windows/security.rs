//! Access lists that admit only this user.

use std::io;
use std::path::Path;
use std::ptr::{null, null_mut};

use shellkeep_link::sys::account;
use shellkeep_link::sys::raw::{Allocation, check, check_code, wide};
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1, SE_FILE_OBJECT, SetNamedSecurityInfoW,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetSecurityDescriptorDacl, PROTECTED_DACL_SECURITY_INFORMATION, SECURITY_ATTRIBUTES,
};

pub(super) struct Descriptor(Allocation);

impl Descriptor {
    pub fn parse(sddl: &str) -> io::Result<Self> {
        let (sddl, mut memory) = (wide(sddl)?, Allocation::default());
        // SAFETY: the text is terminated, and the call fills the slot.
        check(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                sddl.as_ptr(),
                SDDL_REVISION_1,
                memory.slot(),
                null_mut(),
            )
        })?;
        Ok(Self(memory))
    }

    /// The owner is named because clients check it, and an administrator's pipes would belong to the group. The
    /// label keeps the user's less privileged processes from running commands through a more privileged daemon.
    pub fn for_pipe() -> io::Result<Self> {
        let (user, level) = (account::user()?, account::integrity_level()?);
        Self::parse(&format!("O:{user}D:P(A;;FA;;;{user})S:(ML;;NWNR;;;{level})"))
    }

    /// Valid for as long as `self`.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        let length = size_of::<SECURITY_ATTRIBUTES>() as u32;
        SECURITY_ATTRIBUTES { nLength: length, lpSecurityDescriptor: self.0.address(), bInheritHandle: 0 }
    }
}

/// Leaves the folder, and all that is or will be in it, to this user and the system.
pub(super) fn close_to_others(folder: &Path) -> io::Result<()> {
    let descriptor = Descriptor::parse(&format!("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)", account::user()?))?;
    let (folder, mut list, mut present, mut defaulted) = (wide(folder)?, null_mut(), 0, 0);
    let parts = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
    // SAFETY: `list` points into `descriptor`, which outlives both calls.
    unsafe {
        check(GetSecurityDescriptorDacl(descriptor.0.address(), &mut present, &mut list, &mut defaulted))?;
        check_code(SetNamedSecurityInfoW(folder.as_ptr(), SE_FILE_OBJECT, parts, null_mut(), null_mut(), list, null()))
    }
}
