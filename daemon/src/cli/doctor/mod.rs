//! `shellkeep doctor`.

mod entries;
mod machine;
mod report;
mod state;

use std::process::ExitCode;

use shellkeep_link::Places;

use crate::config::SettingsSource;
use crate::install::Host;
use report::Report;

/// Check the installation, and say how to mend what is wrong; exits 1 if something is broken
///
/// It starts the daemon if none is running and nothing stands in its way. It mends nothing itself.
#[derive(clap::Args)]
pub struct Doctor {}

impl Doctor {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let places = Places::of_process()?;
        let (host, mut report) = (Host::of_process(&places)?, Report::default());
        machine::programs(&mut report, &host);
        let settings = state::settings(&mut report, &places, SettingsSource::new(places.clone()).settings());
        // First, since a daemon that starts may set a damaged database aside.
        let is_database_sound = state::database(&mut report, &places);
        state::daemon(&mut report, &places, is_database_sound);
        machine::shell_and_sandbox(&mut report, &host, settings.clone());
        entries::clients(&mut report, &host);
        entries::hook(&mut report, &host, settings.as_deref());
        entries::service(&mut report, &host);
        // A reader that has gone does not change the verdict.
        let _ = super::print(&report.text);
        Ok(if report.has_failure { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
