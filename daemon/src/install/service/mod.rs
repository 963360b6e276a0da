//! Starts the daemon at login, through systemd, launchd or Windows' Run key.

mod launchd;
mod run_key;
mod systemd;

use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;

use super::host::as_text;
use super::{Host, Os};

/// Stops any daemon that a shim started and returns the daemon's lock. While that is held, connected shims cannot
/// start another.
pub type TakeOver<'a> = &'a dyn Fn() -> Result<File>;

/// A file or registry value that tells the system about the daemon.
pub struct Definition {
    pub place: PathBuf,
    pub text: String,
}

/// One system's way of running the daemon.
pub trait Manager {
    fn definitions(&self, host: &Host) -> Result<Vec<Definition>>;

    fn is_installed(&self, host: &Host) -> bool;

    /// Whether installing again would change nothing.
    fn is_current(&self, host: &Host) -> bool {
        let is_stored = |file: &Definition| std::fs::read(&file.place).is_ok_and(|bytes| bytes == file.text.as_bytes());
        self.definitions(host).is_ok_and(|files| files.iter().all(is_stored))
    }

    /// Fails if the definitions are stored, but the system is not using them.
    fn check_started(&self, host: &Host) -> Result<()>;

    /// Stores the definitions, and starts nothing.
    fn write(&self, host: &Host) -> Result<()> {
        self.definitions(host)?.iter().try_for_each(|file| super::files::write(&file.place, &file.text).map(drop))
    }

    /// Runs the daemon from the stored definitions, now and at every login.
    fn start(&self, host: &Host, take_over: TakeOver) -> Result<()>;

    /// Stops the daemon if this manager runs it. Running commands go on.
    fn stop(&self, host: &Host) -> Result<()>;

    fn remove(&self, host: &Host) -> Result<()>;
}

pub fn manager(os: Os) -> &'static dyn Manager {
    match os {
        Os::Linux => &systemd::Systemd,
        Os::Mac => &launchd::Launchd,
        Os::Windows => &run_key::RunKey,
    }
}

/// The installer's variables that the daemon must have too.
fn variables(host: &Host) -> Result<Vec<(&'static str, String)>> {
    let http = host.variable("SHELLKEEP_HTTP").map(|address| as_text(address.as_ref())).transpose()?;
    let variables = [("SHELLKEEP_HOME", host.shellkeep_home()?), ("SHELLKEEP_HTTP", http.map(str::to_owned))];
    Ok(variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}
