//! From a connection's flags and variables to a session and its dialect.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shellkeep_link::Places;

use super::{Dialect, bun_terminal, mcp_run, wcli0};
use crate::config::{Limits, Options, Overlay, Seconds, SettingsSource, ShimFlags};
use crate::daemon::Daemon;
use crate::environ::Variables;
use crate::session::{Client, Notice, Scope, Session};
use crate::text;

const NAMES: &str = "bun-terminal, wcli0 or mcp-run";
/// What `bunx`, `bun` and `npx` took before the tool's own flags.
const LAUNCHER_WORDS: [&str; 5] = ["--bun", "-y", "--yes", "run", "x"];

pub struct Opened {
    pub session: Arc<Session>,
    pub dialect: Dialect,
    /// A line for each flag, variable or key that does less than it says.
    pub warnings: Vec<String>,
}

/// How a client reaches the daemon.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Shim,
    Http,
}

/// What a dialect reads its settings from, and what it makes of them.
pub(super) struct Setup<'a> {
    pub cwd: &'a Path,
    pub variables: &'a Variables,
    pub limits: Limits,
    pub places: &'a Places,
    pub channel: Channel,
    pub options: Options,
    /// Where the session starts, if not in `cwd`.
    pub directory: Option<PathBuf>,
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
    let dialect = setup.read(flags)?;
    let Setup { options, directory, mut warnings, .. } = setup;
    let options = options.restricted_by(&client.variables)?;
    let session = Session::open(daemon, client, options, notify)?;
    // A session that is being resumed stays where it was.
    if let Some(directory) = directory.filter(|_| session.client.state.is_none()) {
        session.memory.start_in(directory);
    }
    if let Dialect::Wcli0(dialect) = &dialect {
        warnings.extend(dialect.begin(&session)?);
    }
    let mut said = HashSet::new();
    let warnings = warnings.iter().map(|it| text::one_line(it, 600)).filter(|it| said.insert(it.clone())).collect();
    Ok(Opened { session, dialect, warnings })
}

/// Whether a shim could start with these flags, and with the file that they name. Blocks.
pub fn check_flags(flags: &[OsString], cwd: &Path, variables: &Variables) -> Result<(), String> {
    let places = Places::of_process().map_err(|error| error.to_string())?;
    let mut setup = Setup::new(cwd, variables, &places);
    setup.read(flags)?;
    let source = SettingsSource::new(places.clone());
    // Broken settings are no fault of the flags, and only the client knows what its `${variables}` stand for.
    if source.settings().is_err() || flags.iter().any(|flag| flag.to_string_lossy().contains("${")) {
        return Ok(());
    }
    Scope::new(Overlay::new(setup.options).settings(&source)?, cwd, variables.clone()).check_usable()
}

impl<'a> Setup<'a> {
    fn new(cwd: &'a Path, variables: &'a Variables, places: &'a Places) -> Self {
        let (limits, channel) = (Limits::default(), Channel::Shim);
        Self {
            cwd,
            variables,
            limits,
            places,
            channel,
            options: Options::default(),
            directory: None,
            warnings: Vec::new(),
        }
    }

    fn read(&mut self, flags: &[OsString]) -> Result<Dialect, String> {
        let (name, flags) = take_name(flags)?;
        let name = name.map(|name| name.trim().to_lowercase());
        let dialect = match name.as_deref() {
            None => {
                self.options = Options::of_shim(&flags, self.cwd, self.variables.home().as_deref())?;
                Dialect::Native
            }
            Some("bun-terminal" | "bun-terminal-mcp") => {
                bun_terminal::set_up(&self.without_launcher(flags, "bun-terminal-mcp"), self)?
            }
            Some("mcp-run" | "mcp-run-bash") => mcp_run::set_up(&flags, self)?,
            Some("wcli0") => wcli0::set_up(&self.without_launcher(flags, "wcli0"), self)?,
            Some(other) => return Err(format!("--compat takes {NAMES}, not {other:.40?}")),
        };
        self.warnings.extend(mcp_run::unused_variables(self.variables, matches!(dialect, Dialect::McpRun(_))));
        Ok(dialect)
    }

    /// Lets a client's entry keep its arguments as they were.
    fn without_launcher(&mut self, mut flags: Vec<OsString>, package: &str) -> Vec<OsString> {
        let is_launchers = |flag: &&OsString| {
            let flag = flag.to_string_lossy();
            LAUNCHER_WORDS.contains(&&*flag)
                || flag.split('@').next() == Some(package)
                || (!flag.starts_with('-') && ["index.ts", "index.js"].iter().any(|script| flag.ends_with(script)))
        };
        let words: Vec<_> = flags.drain(..flags.iter().take_while(is_launchers).count()).collect();
        if !words.is_empty() {
            let words = words.join(" ".as_ref());
            self.warn(format!("`{}` was for the old launcher, and can be removed", words.display()));
        }
        flags
    }

    /// shellkeep's own flags work in every dialect, and have the last word.
    pub fn take_flags(&mut self, flags: &ShimFlags) -> Result<(), String> {
        let mut options = flags.shared.options(flags.reply_within, self.cwd, self.variables.home().as_deref())?;
        options.layers.splice(..0, self.options.layers.drain(..));
        self.options = options;
        Ok(())
    }

    pub fn timeout(&mut self, name: &str, seconds: u64) -> Seconds {
        let (wanted, limit) = (Seconds::whole(seconds), self.limits.timeout);
        if wanted > limit {
            self.warn(format!("{name} is {wanted} s, but no command runs longer than {limit} s (limits.timeout)"));
            return limit;
        }
        wanted
    }

    pub fn warn(&mut self, text: String) {
        self.warnings.push(text);
    }
}

/// The value of `--compat`, and the other arguments.
fn take_name(flags: &[OsString]) -> Result<(Option<String>, Vec<OsString>), String> {
    let (mut flags, mut name, mut others) = (flags.iter(), None, Vec::new());
    while let Some(flag) = flags.next() {
        let given = match flag.to_string_lossy().strip_prefix("--compat") {
            Some("") => flags.next().ok_or(format!("--compat takes {NAMES}"))?.to_string_lossy().into_owned(),
            Some(rest) if rest.starts_with('=') => rest[1..].to_owned(),
            _ => {
                others.push(flag.clone());
                continue;
            }
        };
        if name.replace(given).is_some() {
            return Err("--compat is given twice; a connection speaks one dialect".to_owned());
        }
    }
    Ok((name, others))
}
