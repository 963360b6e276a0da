//! The kernel's sandbox: Landlock on Linux, nothing elsewhere.

use std::io;
use std::process::{Child, Command};

use crate::sys::Confinement;

/// Says why this machine cannot enforce the confinement, if it cannot.
pub fn check(confinement: &Confinement) -> Result<(), String> {
    platform::check(confinement)
}

/// Starts the command under its confinements. Landlock binds a thread and what it starts, so a thread of its own leaves
/// the keeper free to write its records.
pub(super) fn spawn_within(confinements: &[Confinement], command: &mut Command) -> io::Result<Child> {
    if confinements.is_empty() {
        return command.spawn();
    }
    std::thread::scope(|scope| {
        let spawning = scope.spawn(|| {
            confinements.iter().try_for_each(platform::enter).map_err(io::Error::other)?;
            command.spawn()
        });
        spawning.join().unwrap_or_else(|_| Err(io::Error::other("the sandbox could not be set up")))
    })
}

#[cfg(target_os = "linux")]
mod platform {
    use landlock::{
        ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
        RulesetCreatedAttr, RulesetError, path_beneath_rules,
    };

    use super::Confinement;

    /// The oldest Landlock that will do: the first that governs truncation. Under an earlier one any file could be
    /// emptied.
    const FILES: ABI = ABI::V3;
    const NETWORK: ABI = ABI::V4;

    fn ruleset(confinement: &Confinement) -> Result<RulesetCreated, RulesetError> {
        let mut ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        // Every layer forbids renames across folders unless it grants them, even one that is only about TCP.
        let writes = if confinement.writable.is_some() { AccessFs::from_write(FILES) } else { AccessFs::Refer.into() };
        ruleset = ruleset.handle_access(writes)?;
        if !confinement.network {
            ruleset = ruleset.handle_access(AccessNet::from_all(NETWORK))?;
        }
        let everywhere = vec!["/".into()];
        ruleset.create()?.add_rules(path_beneath_rules(confinement.writable.as_ref().unwrap_or(&everywhere), writes))
    }

    fn explain(confinement: &Confinement, error: &RulesetError) -> String {
        let (flag, linux) = if confinement.network { ("--sandbox", "6.2") } else { ("--no-network", "6.7") };
        format!("this kernel cannot enforce {flag}, which needs Linux {linux} or later with Landlock enabled ({error})")
    }

    pub fn check(confinement: &Confinement) -> Result<(), String> {
        ruleset(confinement).map(drop).map_err(|error| explain(confinement, &error))
    }

    pub fn enter(confinement: &Confinement) -> Result<(), String> {
        let entered = ruleset(confinement).and_then(RulesetCreated::restrict_self);
        entered.map(drop).map_err(|error| explain(confinement, &error))
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub use check as enter;

    pub fn check(_: &super::Confinement) -> Result<(), String> {
        Err("--sandbox and --no-network need Linux's Landlock, which this system does not have".to_owned())
    }
}
