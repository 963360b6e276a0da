//! The user's account.

use std::ffi::{CStr, OsString, c_char};
use std::mem::MaybeUninit;

use super::os_text;

/// What logging in would set, for a session that has no client to take variables from.
pub fn login_variables() -> Vec<(OsString, OsString)> {
    let mut variables = vec![("PATH".into(), "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin".into())];
    let (mut entry, mut found) = (MaybeUninit::<libc::passwd>::uninit(), std::ptr::null_mut());
    let mut texts = vec![0 as c_char; 16 << 10];
    // SAFETY: every pointer is to writable memory of the size given. `found` is left null or points at `entry`.
    let entry = unsafe {
        libc::getpwuid_r(libc::geteuid(), entry.as_mut_ptr(), texts.as_mut_ptr(), texts.len(), &mut found);
        found.as_ref()
    };
    let fields = entry
        .into_iter()
        .flat_map(|it| [("USER", it.pw_name), ("LOGNAME", it.pw_name), ("HOME", it.pw_dir), ("SHELL", it.pw_shell)]);
    for (name, field) in fields.filter(|(_, field)| !field.is_null()) {
        // SAFETY: the field points at a C string in `texts`, which is still alive.
        variables.push((name.into(), os_text(unsafe { CStr::from_ptr(field) }.to_bytes().to_vec())));
    }
    variables
}
