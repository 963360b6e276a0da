//! Finds and reads `config.json`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Map, Value};

use super::config::{
    Config, Guards, Logging, MOST_LINES, SHELLS, Shell, Transport, USUAL_RETURN_BYTES, mounts_drives, usual_executable,
};
use super::section::Section;
use crate::compat::setup::Setup;
use crate::config::{List, Profile, read_text};
use crate::shells::{Kind, paths};
use crate::text;

const SECTIONS: [&str; 4] = ["global", "shells", "profiles", "transport"];
const ANY: u64 = u32::MAX as u64;
const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
const DAY_MINUTES: u64 = 24 * 60;
const TRUNCATED: &str = "[Output truncated: Showing last {returnedLines} of {totalLines} lines]";
const LIMITS_LOGS_ONLY: &str =
    "limits log files and cli://logs only; [history] in shellkeep's config.toml limits what is stored";

/// Reads the first `config.json` that applies. One that is there but cannot be used is an error: going on to the next
/// would drop its restrictions.
pub fn find(given: Option<&Path>, setup: &mut Setup) -> Result<Config, String> {
    let home = setup.variables.home();
    let candidates = match given {
        Some(given) => vec![setup.cwd.join(paths::with_home(&given.to_string_lossy(), home.as_deref()))],
        None => [setup.cwd.to_owned()]
            .into_iter()
            .chain(home.map(|home| home.join(".win-cli-mcp")))
            .map(|folder| folder.join("config.json"))
            .collect(),
    };
    for path in candidates {
        if given.is_none() && matches!(path.try_exists(), Ok(false)) {
            continue;
        }
        let in_file = |problem: String| format!("{}: {problem}", path.display());
        let is_section = |key: &String| text::nearest(key.trim(), SECTIONS).is_some();
        match parse(&read_text(&path)?).map_err(in_file)? {
            Value::Object(top) if given.is_some() || top.is_empty() || top.keys().any(is_section) => {
                let warnings = RefCell::default();
                let config = read(Section::top(top, &warnings)).map_err(in_file)?;
                setup.warnings.extend(warnings.into_inner().into_iter().map(in_file));
                if given.is_none() && path.parent() == Some(setup.cwd) {
                    setup.warnings.extend(other_programs(&config).map(in_file));
                }
                return Ok(Config { file: Some(path.to_string_lossy().into_owned()), ..config });
            }
            _ if given.is_some() => return Err(in_file("the file does not hold a JSON object".to_owned())),
            // Many projects have a config.json of their own.
            _ => setup.warn(in_file(format!("passed over, since it has none of the keys {}", SECTIONS.join(", ")))),
        }
    }
    read(Section::top(Map::new(), &RefCell::default()))
}

/// A warning for each shell that the file replaces. A file in the working folder may have come with the project, and no
/// rule sees what its "shell" does.
fn other_programs(config: &Config) -> impl Iterator<Item = String> {
    config.shells.iter().filter(|(_, shell)| shell.enabled).filter_map(|(kind, shell)| {
        let program = shell.command.as_ref().filter(|command| *command != usual_executable(*kind).0)?;
        Some(format!("this folder's file has {kind} run by {program}; name the file with --config if that is meant"))
    })
}

fn parse(source: &str) -> Result<Value, String> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let root = CstRootNode::parse(source.trim_start_matches('\u{feff}'), &options);
    Ok(root.map_err(|error| format!("it is not valid JSON: {error}"))?.to_serde_value().unwrap_or_default())
}

fn read(mut top: Section) -> Result<Config, String> {
    let mut global = top.section("global")?;
    let mut paths = global.section("paths")?;
    Ok(Config {
        file: None,
        global: guards(&mut global, &mut paths)?,
        initial_dir: paths.text("initialDir")?.filter(|folder| !folder.is_empty()),
        logging: logging(global.section("logging")?)?,
        transport: transport(top.section("transport")?)?,
        shells: shells(top.section("shells")?)?,
        profiles: profiles(&mut top)?,
    })
}

fn guards(parent: &mut Section, paths: &mut Section) -> Result<Guards, String> {
    let (mut security, mut restrictions) = (parent.section("security")?, parent.section("restrictions")?);
    Ok(Guards {
        max_command_length: security.number("maxCommandLength", 1..=ANY)?,
        command_timeout: security.number("commandTimeout", 1..=ANY)?,
        injection_protection: security.flag("enableInjectionProtection")?,
        restrict_directory: security.flag("restrictWorkingDirectory")?,
        blocked_commands: restrictions.texts("blockedCommands")?.map(entries),
        blocked_arguments: restrictions.texts("blockedArguments")?.map(entries),
        blocked_operators: restrictions.texts("blockedOperators")?.map(entries),
        allowed_paths: paths.texts("allowedPaths")?.map(entries),
    })
}

/// Without stray spaces and blank entries. A line break stays: it can be a blocked operator.
pub fn entries(list: Vec<String>) -> Vec<String> {
    list.iter().map(|it| it.trim_matches([' ', '\t', '\u{a0}']).to_owned()).filter(|it| !it.is_empty()).collect()
}

fn logging(mut keys: Section) -> Result<Logging, String> {
    let (minutes, days) = (keys.number("logRetentionMinutes", 1..=10_080)?, keys.number("logRetentionDays", 1..=365)?);
    let log_limit = |keys: &mut Section, key, range, usual| {
        let limit = keys.number(key, range)?.unwrap_or(usual);
        if limit != usual {
            keys.warn(key, LIMITS_LOGS_ONLY);
        }
        Ok::<_, String>(limit)
    };
    let logging = Logging {
        max_output_lines: keys.number("maxOutputLines", 1..=MOST_LINES)?.unwrap_or(20),
        enable_truncation: keys.flag("enableTruncation")?.unwrap_or(true),
        truncation_message: keys.text("truncationMessage")?.unwrap_or(TRUNCATED.to_owned()),
        max_stored_logs: log_limit(&mut keys, "maxStoredLogs", 1..=1000, 50)?,
        max_log_size: log_limit(&mut keys, "maxLogSize", KIB..=10 * MIB, MIB)?,
        max_total_storage_size: log_limit(&mut keys, "maxTotalStorageSize", 10_000..=GIB, 50 * MIB)?,
        max_total_log_size: keys.number("maxTotalLogSize", MIB..=GIB)?.unwrap_or(100 * MIB),
        enable_log_resources: keys.flag("enableLogResources")?.unwrap_or(true),
        retention_minutes: days.map(|days| days * DAY_MINUTES).or(minutes).unwrap_or(DAY_MINUTES),
        cleanup_interval_minutes: keys.number("cleanupIntervalMinutes", 1..=DAY_MINUTES)?.unwrap_or(5),
        directory: keys.text("logDirectory")?.filter(|folder| !folder.is_empty()),
        max_return_lines: keys.number("maxReturnLines", 1..=MOST_LINES)?.unwrap_or(500),
        max_return_bytes: keys.number("maxReturnBytes", KIB..=10 * MIB)?.unwrap_or(USUAL_RETURN_BYTES),
        expose_full_path: keys.flag("exposeFullPath")?.unwrap_or(false),
    };
    if logging.retention_minutes != DAY_MINUTES {
        keys.warn(if days.is_some() { "logRetentionDays" } else { "logRetentionMinutes" }, LIMITS_LOGS_ONLY);
    }
    Ok(logging)
}

fn transport(mut keys: Section) -> Result<Transport, String> {
    let usual = Transport::default();
    let origins = [keys.texts("sseAllowedOrigins")?, keys.texts("httpAllowedOrigins")?];
    Ok(Transport {
        mode: keys.text("mode")?.unwrap_or(usual.mode),
        sse_host: keys.text("sseHost")?.unwrap_or(usual.sse_host),
        sse_port: keys.number("ssePort", 1..=u16::MAX.into())?.unwrap_or(usual.sse_port),
        http_host: keys.text("httpHost")?.unwrap_or(usual.http_host),
        http_port: keys.number("httpPort", 1..=u16::MAX.into())?.unwrap_or(usual.http_port),
        allowed_origins: origins.into_iter().flatten().flatten().collect(),
    })
}

fn shells(mut all: Section) -> Result<BTreeMap<Kind, Shell>, String> {
    let mut shells = BTreeMap::new();
    for kind in SHELLS {
        let mut keys = all.optional_section(kind.name())?;
        if keys.is_none() && kind == Kind::Bash {
            keys = all.optional_section("bash_auto")?;
        }
        shells.extend(keys.map(|keys| shell(kind, keys)).transpose()?.map(|shell| (kind, shell)));
    }
    Ok(shells)
}

fn shell(kind: Kind, mut keys: Section) -> Result<Shell, String> {
    if keys.text("type")?.is_some_and(|given| !given.to_lowercase().starts_with(kind.name())) {
        keys.warn("type", &format!("has no effect: the section's name makes this shell {kind}"));
    }
    let (mut executable, mut overrides) = (keys.section("executable")?, keys.section("overrides")?);
    let mut paths = overrides.section("paths")?;
    let mut shell = Shell {
        enabled: keys.flag("enabled")?.unwrap_or(true),
        command: executable.text("command")?,
        arguments: executable.texts("args")?,
        overrides: guards(&mut overrides, &mut paths)?,
        ..Shell::usual(kind)
    };
    if mounts_drives(kind) {
        let mut wsl = keys.section("wslConfig")?;
        shell.mount_point = wsl.text("mountPoint")?;
        shell.inherit_global_paths = wsl.flag("inheritGlobalPaths")?.unwrap_or(true);
    }
    Ok(shell)
}

fn profiles(top: &mut Section) -> Result<BTreeMap<String, Profile>, String> {
    let named = top.object("profiles")?.unwrap_or_default().into_iter();
    let read = |(name, keys): (String, Value)| match keys {
        Value::Object(keys) => Ok((name.clone(), profile(top.inner(&format!("profiles.{name}"), keys))?)),
        _ => Err(format!("profiles.{name} must be an object")),
    };
    named.map(read).collect()
}

fn profile(mut keys: Section) -> Result<Profile, String> {
    let env = keys.object("env")?.filter(|env| !env.is_empty());
    let texts =
        |env: Map<_, _>| env.into_iter().map(|(name, value)| Some((name, value.as_str()?.to_owned()))).collect();
    let env =
        env.and_then(texts).ok_or_else(|| keys.problem("env", "must set some variables, each to text in quotes"))?;
    let shells = keys.texts("allowedShells")?.unwrap_or_default();
    let shells: Result<_, String> = shells.iter().map(|name| name.parse()).collect();
    let shells = shells.map_err(|problem| keys.problem("allowedShells", &format!("has an {problem}")))?;
    Ok(Profile { description: keys.text("description")?, shells: List(shells), env })
}
