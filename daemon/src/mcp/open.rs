//! From a connection's flags and variables to a session and its tools.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use shellkeep_link::Places;

use crate::compat::{self, Channel, Setup};
use crate::config::{Options, Overlay, SettingsSource};
use crate::daemon::Daemon;
use crate::environ::Variables;
use crate::session::{Client, Notice, Scope, Session};
use crate::text;
use crate::tools::{Native, Toolset};

pub struct Opened {
    pub session: Arc<Session>,
    pub toolset: Arc<dyn Toolset>,
    pub warnings: Vec<String>,
}

/// Blocks.
pub fn open(
    daemon: Arc<Daemon>,
    client: Client,
    flags: &[OsString],
    channel: Channel,
    notify: impl Fn(Notice) + Send + Sync + 'static,
) -> Result<Opened, String> {
    let limits = daemon.settings.settings()?.limits;
    let mut setup = Setup { limits, channel, ..Setup::new(&client.directory, &client.variables, &daemon.places) };
    let toolset = read_flags(flags, &mut setup)?;
    let Setup { options, directory, mut warnings, .. } = setup;
    let options = options.restricted_by(&client.variables)?;
    let session = Session::open(daemon, client, options, notify)?;
    // A session that is being resumed stays where it was.
    if let Some(directory) = directory.filter(|_| session.client.state.is_none()) {
        session.memory.start_in(directory);
    }
    warnings.extend(toolset.begin(&session)?);
    let mut said = HashSet::new();
    let warnings = warnings.iter().map(|it| text::one_line(it, 600)).filter(|it| said.insert(it.clone())).collect();
    Ok(Opened { session, toolset, warnings })
}

/// Whether a shim could start with these flags, and with the file that they name. Blocks.
pub fn check_flags(flags: &[OsString], cwd: &Path, variables: &Variables) -> Result<(), String> {
    let places = Places::of_process().map_err(|error| error.to_string())?;
    let mut setup = Setup::new(cwd, variables, &places);
    read_flags(flags, &mut setup)?;
    let source = SettingsSource::new(places.clone());
    // Broken settings are no fault of the flags, and only the client knows what its `${variables}` stand for.
    if source.settings().is_err() || flags.iter().any(|flag| flag.to_string_lossy().contains("${")) {
        return Ok(());
    }
    Scope::new(Overlay::new(setup.options).settings(&source)?, cwd, variables.clone()).check_usable()
}

fn read_flags(flags: &[OsString], setup: &mut Setup) -> Result<Arc<dyn Toolset>, String> {
    if let Some(dialect) = compat::dialect(flags, setup)? {
        return Ok(dialect);
    }
    setup.options = Options::of_shim(flags, setup.cwd, setup.variables.home().as_deref())?;
    Ok(Arc::new(Native))
}
