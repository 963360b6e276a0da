//! The flags of one connection.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;
use serde::{Deserialize, Serialize};

use super::{Commands, Conventions, Layer, List, RuleKeys, SandboxKeys, Seconds, SettingsFile};
use crate::environ::Variables;
use crate::policy::Rule;
use crate::shells::paths;

pub const ALLOW_VARIABLE: &str = "MCP_RUN_ALLOWED_COMMANDS";

/// What the shim, `shellkeep run` and `shellkeep check` all take.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    /// Run only these commands, such as "ls,cat,git status"
    #[arg(long, value_name = "LIST")]
    pub allow: Vec<String>,
    /// Never run these commands, such as "rm,git push"
    #[arg(long, value_name = "LIST")]
    pub deny: Vec<String>,
    /// Work only in this folder and below (repeatable)
    #[arg(long, value_name = "DIR")]
    pub allowed_dir: Vec<PathBuf>,
    /// Let commands write only in the allowed folders (Linux)
    #[arg(long)]
    pub sandbox: bool,
    /// Let commands make no TCP connection (Linux)
    #[arg(long)]
    pub no_network: bool,
    /// End a command after this long
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
    /// Do not shorten logs
    #[arg(long)]
    pub no_compress: bool,
    /// Reply with a JSON object
    #[arg(long)]
    pub json: bool,
    /// Read further settings from this file
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Show the PATH, its source, the folder and each command on stderr
    #[arg(long)]
    pub debug: bool,
}

#[derive(Parser)]
pub struct ShimFlags {
    #[command(flatten)]
    pub shared: Flags,
    #[arg(long, value_name = "SECONDS")]
    pub reply_within: Option<Seconds>,
    /// Only accepted here: the shim has already acted on it.
    #[arg(long)]
    private: bool,
}

/// What a connection adds to the owner's settings.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The file that `--config` names. It is read anew when it changes, and comes before `layers`.
    pub config: Option<PathBuf>,
    pub layers: Vec<Layer>,
    pub conventions: Conventions,
    pub json: bool,
    pub debug: bool,
}

impl Options {
    pub fn of_shim(arguments: &[OsString], cwd: &Path, home: Option<&Path>) -> Result<Self, String> {
        if arguments.is_empty() {
            return Ok(Self::default());
        }
        let flags: ShimFlags = parse_flags(arguments)?;
        flags.shared.options(flags.reply_within, cwd, home)
    }

    /// Adds the allow list in the client's variables. It holds in every dialect: its owner counts on it.
    pub fn restricted_by(mut self, variables: &Variables) -> Result<Self, String> {
        if let Some(list) = variables.get(ALLOW_VARIABLE).filter(|list| !list.is_empty()) {
            let allow = rules_of(ALLOW_VARIABLE, &[list.to_string_lossy().into_owned()])?;
            let keys = SettingsFile { rules: RuleKeys { allow, ..RuleKeys::default() }, ..SettingsFile::default() };
            self.layers.push(Layer::new(ALLOW_VARIABLE, keys, None, None)?);
        }
        Ok(self)
    }
}

/// Reads the shim's arguments. An error is one line.
pub fn parse_flags<T: Parser>(arguments: &[OsString]) -> Result<T, String> {
    let command = T::command().no_binary_name(true).disable_help_flag(true).color(clap::ColorChoice::Never);
    command.try_get_matches_from(arguments).and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        let message = error.to_string();
        let lines = message.lines().map(str::trim).take_while(|line| !line.starts_with("Usage:"));
        let said: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with("For more")).collect();
        format!("{}; see shellkeep-shim --help", said.join("; ").trim_start_matches("error: "))
    })
}

impl Flags {
    pub fn options(&self, reply_within: Option<Seconds>, cwd: &Path, home: Option<&Path>) -> Result<Options, String> {
        let rules = RuleKeys {
            allow: rules_of("--allow", &self.allow)?,
            deny: rules_of("--deny", &self.deny)?.unwrap_or_default(),
            allowed_dirs: Some(List(self.allowed_dir.clone())).filter(|list| !list.0.is_empty()),
            ..RuleKeys::default()
        };
        let compress = self.no_compress.then_some(false);
        let keys = SettingsFile {
            commands: Commands { timeout: self.timeout, reply_within, compress, ..Commands::default() },
            rules,
            sandbox: SandboxKeys { enabled: self.sandbox, network: Some(!self.no_network), ..SandboxKeys::default() },
            ..SettingsFile::default()
        };
        let layer = Layer::new("this connection's flags", keys, Some(cwd), home)?;
        if let Some(missing) = layer.keys.rules.allowed_dirs.iter().flat_map(|list| &list.0).find(|it| !it.is_dir()) {
            return Err(format!("--allowed-dir {} is not a folder", missing.display()));
        }
        let config = self.config.as_ref().map(|file| cwd.join(paths::with_home(&file.to_string_lossy(), home)));
        Ok(Options {
            config,
            layers: vec![layer],
            conventions: Conventions::default(),
            json: self.json,
            debug: self.debug,
        })
    }
}

fn rules_of(flag: &str, lists: &[String]) -> Result<Option<List<Rule>>, String> {
    match Rule::parse_list(&lists.join(",")) {
        _ if lists.is_empty() => Ok(None),
        Ok(rules) if rules.is_empty() => Err(format!("{flag} names no command")),
        Ok(rules) => Ok(Some(List(rules))),
        Err(error) => Err(format!("{flag}: {error}")),
    }
}
