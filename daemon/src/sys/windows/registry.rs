//! The variables that a program would get if the user signed in now.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::AsRawHandle;

use shellkeep_link::sys::account;
use shellkeep_link::sys::raw::{check, from_wide};
use windows_registry::{CURRENT_USER, LOCAL_MACHINE};
use windows_sys::Win32::Foundation::FALSE;
use windows_sys::Win32::System::Environment::{CreateEnvironmentBlock, DestroyEnvironmentBlock};

const MACHINE_VARIABLES: &str = r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment";

/// Many MCP clients pass on only a dozen variables. Without these, PowerShell takes programs for documents, and
/// compilers and package managers do not find the system's folders.
const ESSENTIAL: [&str; 11] = [
    "PATHEXT",
    "ComSpec",
    "SystemRoot",
    "SystemDrive",
    "windir",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "OS",
    "TEMP",
    "TMP",
];

/// PATH is the machine's registry value and then the user's. Variables in them are expanded from the registry too, so
/// one that an installer set after the daemon started is known.
pub fn system_variables() -> Option<BTreeMap<String, String>> {
    let keys = [LOCAL_MACHINE.open(MACHINE_VARIABLES), CURRENT_USER.open("Environment")];
    let values: Vec<String> = keys.iter().flatten().filter_map(|key| key.get_string("Path").ok()).collect();
    let variables = at_logon();
    let path = values.join(";").split(';').map(|entry| expanded(entry, &variables)).collect::<Vec<_>>().join(";");
    let texts = variables.into_iter().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let others = texts.filter(|(name, _)| !name.is_empty() && !name.eq_ignore_ascii_case("PATH"));
    Some(others.chain([("PATH".to_owned(), path)]).collect())
}

/// An unknown `%NAME%` stays as it is, as it does in Windows.
pub(super) fn expanded(text: &str, variables: &[(OsString, OsString)]) -> String {
    let Some((before, (name, after))) =
        text.split_once('%').and_then(|(before, rest)| Some((before, rest.split_once('%')?)))
    else {
        return text.to_owned();
    };
    let value = variables.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let value = value.map_or_else(|| format!("%{name}%"), |(_, value)| value.display().to_string());
    format!("{before}{value}{}", expanded(after, variables))
}

pub(super) fn add_essential_variables(variables: &mut Vec<(OsString, OsString)>) {
    let is_missing = |wanted: &&str| !variables.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted));
    let missing: Vec<&str> = ESSENTIAL.into_iter().filter(is_missing).collect();
    if !missing.is_empty() {
        variables
            .extend(at_logon().into_iter().filter(|(name, _)| missing.iter().any(|it| name.eq_ignore_ascii_case(it))));
    }
}

fn at_logon() -> Vec<(OsString, OsString)> {
    let split = |entry: OsString| {
        let units: Vec<u16> = entry.encode_wide().collect();
        let at = units.iter().position(|&unit| unit == u16::from(b'='))?;
        Some((OsString::from_wide(&units[..at]), OsString::from_wide(&units[at + 1..])))
    };
    logon_entries().unwrap_or_default().into_iter().filter_map(split).collect()
}

fn logon_entries() -> Option<Vec<OsString>> {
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
