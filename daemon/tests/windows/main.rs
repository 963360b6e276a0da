//! The real programs on Windows, or under Wine. PowerShell's tests also run wherever else it is installed.
//! Tests whose names start with `natively` need what Wine does not have.
#![cfg(test)]

#[allow(dead_code, reason = "the client is shared with the Unix tests")]
mod home;
mod powershell;

#[cfg(windows)]
mod cmd;
#[cfg(windows)]
mod daemon;
#[cfg(windows)]
mod gate;
#[cfg(windows)]
mod git_bash;
#[cfg(windows)]
mod registry;
#[cfg(windows)]
mod rules;
#[cfg(windows)]
mod runs;
