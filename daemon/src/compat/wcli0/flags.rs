//! wcli0's flags and variables, laid over its `config.json`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, CommandFactory, Parser, value_parser};

use super::config::{Config, Guards, MOST_LINES, SHELLS, Shell, mounts_drives};
use super::file::entries;
use crate::compat::setup::Setup;
use crate::config::{ShimFlags, parse_flags};
use crate::shells::Kind;

#[derive(Parser)]
#[command(rename_all = "camelCase", args_override_self = true)]
#[group(skip)]
pub struct Flags {
    #[command(flatten)]
    pub ours: ShimFlags,
    #[arg(short = 'c', value_name = "FILE", conflicts_with = "config")]
    short_config: Option<PathBuf>,
    #[arg(long)]
    initial_dir: Option<String>,
    #[arg(long, value_parser = shell_named)]
    shell: Option<Kind>,
    #[arg(long = "allowedDir", value_name = "DIR", num_args = 1..)]
    allowed_dirs: Vec<String>,
    #[arg(long, num_args = 0..=1, default_missing_value = "true")]
    allow_all_dirs: Option<bool>,
    #[arg(long, value_parser = value_parser!(u64).range(1..=u32::MAX.into()))]
    max_command_length: Option<u64>,
    #[arg(long, value_parser = value_parser!(u64).range(1..=u32::MAX.into()))]
    command_timeout: Option<u64>,
    #[arg(long)]
    wsl_mount_point: Option<String>,
    #[arg(long, num_args = 1..)]
    blocked_command: Option<Vec<String>>,
    #[arg(long, num_args = 1..)]
    blocked_argument: Option<Vec<String>>,
    #[arg(long, num_args = 1..)]
    blocked_operator: Option<Vec<String>>,
    #[arg(long, conflicts_with = "is_unsafe")]
    yolo: bool,
    #[arg(long = "unsafe")]
    is_unsafe: bool,
    #[arg(long, value_parser = value_parser!(u64).range(1..=MOST_LINES))]
    max_output_lines: Option<u64>,
    #[arg(long, num_args = 0..=1, default_missing_value = "true")]
    enable_truncation: Option<bool>,
    #[arg(long, num_args = 0..=1, default_missing_value = "true")]
    enable_log_resources: Option<bool>,
    #[arg(long, value_parser = value_parser!(u64).range(1..=MOST_LINES))]
    max_return_lines: Option<u64>,
    #[arg(long)]
    log_directory: Option<String>,
    #[arg(long)]
    transport: Option<String>,
    #[arg(long = "sse-host")]
    sse_host: Option<String>,
    #[arg(long = "sse-port")]
    sse_port: Option<u16>,
    #[arg(long = "sse-allowed-origins", value_delimiter = ',')]
    sse_allowed_origins: Vec<String>,
    #[arg(long = "http-host")]
    http_host: Option<String>,
    #[arg(long = "http-port")]
    http_port: Option<u16>,
    #[arg(long = "http-allowed-origins", value_delimiter = ',')]
    http_allowed_origins: Vec<String>,
}

impl Flags {
    pub fn read(arguments: &[OsString]) -> Result<Self, String> {
        let flags: Self = parse_flags(&respelled(arguments))?;
        if flags.ours.shared.json {
            return Err("--json does not go with --compat wcli0, which has one layout".to_owned());
        }
        Ok(flags)
    }

    /// Here `--config` names a `config.json`, not a file of shellkeep's settings.
    pub fn take_config(&mut self) -> Option<PathBuf> {
        self.ours.shared.config.take().or(self.short_config.take())
    }

    pub fn apply(&self, config: &mut Config, setup: &mut Setup) -> Result<(), String> {
        self.choose_shells(config, setup)?;
        self.apply_folders(config, setup);
        self.apply_guards(config, setup);
        let Config { logging, transport, .. } = config;
        logging.max_output_lines = self.max_output_lines.unwrap_or(logging.max_output_lines);
        logging.enable_truncation = self.enable_truncation.unwrap_or(logging.enable_truncation);
        logging.enable_log_resources = self.enable_log_resources.unwrap_or(logging.enable_log_resources);
        logging.max_return_lines = self.max_return_lines.unwrap_or(logging.max_return_lines);
        logging.directory = self.log_directory.clone().or(logging.directory.take());
        transport.mode = self.transport.as_ref().unwrap_or(&transport.mode).trim().to_lowercase();
        transport.sse_host = self.sse_host.as_ref().unwrap_or(&transport.sse_host).clone();
        transport.sse_port = self.sse_port.map_or(transport.sse_port, u64::from);
        transport.http_host = self.http_host.as_ref().unwrap_or(&transport.http_host).clone();
        transport.http_port = self.http_port.map_or(transport.http_port, u64::from);
        transport.allowed_origins.extend(self.sse_allowed_origins.iter().chain(&self.http_allowed_origins).cloned());
        Ok(())
    }

    fn choose_shells(&self, config: &mut Config, setup: &mut Setup) -> Result<(), String> {
        let loaded = match self.shell {
            Some(kind) => Some(vec![kind]),
            None => loaded_shells(setup)?,
        };
        if let Some(other) = loaded.iter().flatten().find(|kind| !SHELLS.contains(kind)) {
            return Err(format!("wcli0 has no shell {other}; its shells are {}", SHELLS.map(Kind::name).join(", ")));
        }
        for kind in SHELLS {
            let is_turned_off = config.shells.get(&kind).is_some_and(|shell| !shell.enabled) && self.shell.is_none();
            let shell = config.shells.entry(kind).or_insert_with(|| Shell::usual(kind));
            shell.enabled = loaded.as_ref().map_or(shell.enabled, |loaded| loaded.contains(&kind) && !is_turned_off);
            if mounts_drives(kind) {
                shell.mount_point = self.wsl_mount_point.clone().or(shell.mount_point.take());
            }
        }
        if setup.variables.text("BUILD_VERBOSE") == Some("true") {
            setup.warn(format!("shells: {}", config.enabled_shells().map(Kind::name).collect::<Vec<_>>().join(", ")));
        }
        Ok(())
    }

    fn apply_folders(&self, config: &mut Config, setup: &mut Setup) {
        config.initial_dir = self.initial_dir.clone().or(config.initial_dir.take());
        let global = &mut config.global;
        if !self.allowed_dirs.is_empty() {
            global.allowed_paths = Some(entries(self.allowed_dirs.clone()));
            (global.restrict_directory, global.injection_protection) = (Some(true), Some(false));
            if let Some(shell) = self.shell.and_then(|kind| config.shells.get_mut(&kind)) {
                (shell.overrides.allowed_paths, shell.overrides.restrict_directory) = (None, None);
            }
            for (kind, _) in config.shells.iter().filter(|(_, it)| it.enabled && it.overrides.allowed_paths.is_some()) {
                setup.warn(format!("--allowedDir does not hold for {kind}, whose own allowedPaths replace it"));
            }
        }
        if self.allow_all_dirs == Some(true) {
            if self.yolo || config.initial_dir.is_some() || global.allowed_paths.iter().flatten().next().is_some() {
                setup.warn("--allowAllDirs has no effect beside allowed paths, an initial folder or --yolo".to_owned());
            } else {
                global.restrict_directory = Some(false);
            }
        }
    }

    fn apply_guards(&self, config: &mut Config, setup: &mut Setup) {
        let global = &mut config.global;
        global.max_command_length = self.max_command_length.or(global.max_command_length);
        global.command_timeout = self.command_timeout.or(global.command_timeout);
        let lists = [
            (&self.blocked_command, &mut global.blocked_commands),
            (&self.blocked_argument, &mut global.blocked_arguments),
            (&self.blocked_operator, &mut global.blocked_operators),
        ];
        let mut blocks_more = false;
        for (given, list) in lists.into_iter().filter(|(given, _)| given.is_some()) {
            *list = given.clone().map(entries);
            blocks_more |= list.iter().flatten().next().is_some();
        }
        if !(self.yolo || self.is_unsafe) {
            return;
        }
        if blocks_more {
            setup.warn("the --blocked… flags have no effect: --yolo and --unsafe clear every blocked list".to_owned());
        }
        if self.is_unsafe && !self.allowed_dirs.is_empty() {
            setup.warn("--allowedDir has no effect: --unsafe allows every folder".to_owned());
        }
        global.restrict_directory = Some(self.yolo);
        for guards in config.shells.values_mut().map(|shell| &mut shell.overrides).chain([global]) {
            *guards = Guards {
                injection_protection: Some(false),
                restrict_directory: self.yolo.then_some(true).or(guards.restrict_directory),
                blocked_commands: Some(Vec::new()),
                blocked_arguments: Some(Vec::new()),
                blocked_operators: Some(Vec::new()),
                ..guards.clone()
            };
        }
    }
}

fn shell_named(name: &str) -> Result<Kind, String> {
    name.trim_end_matches("_auto").parse()
}

/// The shells that wcli0's variables name, if they name any.
fn loaded_shells(setup: &Setup) -> Result<Option<Vec<Kind>>, String> {
    let value = |name| Some(setup.variables.text(name)?.trim().to_lowercase()).filter(|value| !value.is_empty());
    let Some(preset) = value("SHELL_BUILD_PRESET") else {
        let parse = |list: String| {
            let names = list.split(',').map(str::trim).filter(|it| !it.is_empty());
            names.map(shell_named).collect::<Result<_, _>>().map_err(|problem| format!("INCLUDED_SHELLS: {problem}"))
        };
        return value("INCLUDED_SHELLS").map(parse).transpose();
    };
    Ok(Some(match preset.as_str() {
        "full" => SHELLS.to_vec(),
        "windows" => vec![Kind::PowerShell, Kind::Cmd, Kind::GitBash],
        "unix" => vec![Kind::Bash],
        "gitbash-only" => vec![Kind::GitBash],
        "cmd-only" => vec![Kind::Cmd],
        "powershell-only" => vec![Kind::PowerShell],
        _ => {
            let presets = "full, windows, unix, gitbash-only, cmd-only or powershell-only";
            return Err(format!("SHELL_BUILD_PRESET must be {presets}, not {preset:.40?}"));
        }
    }))
}

/// wcli0's parser takes `--max-output-lines` for `--maxOutputLines`, and `--no-X` for `--X=false`.
fn respelled(arguments: &[OsString]) -> Vec<OsString> {
    let command = Flags::command();
    let folded = |name: &str| name.replace('-', "").to_lowercase();
    let known =
        |name: &str| command.get_arguments().find(|it| it.get_long().is_some_and(|it| folded(it) == folded(name)));
    let is_plain_switch = |flag: &Arg| matches!(flag.get_action(), ArgAction::SetTrue);
    let is_switch = |flag: &Arg| is_plain_switch(flag) || flag.get_num_args().is_some_and(|it| it.min_values() == 0);
    let names_plain_switch = |flag: &str| flag.strip_prefix("--").and_then(known).is_some_and(is_plain_switch);
    let respell = |argument: &OsString| {
        let flag = argument.to_str()?.strip_prefix("--")?;
        let (name, value) = flag.split_at(flag.find('=').unwrap_or(flag.len()));
        match known(name) {
            // Rather than shellkeep's own --allowed-dir, which could only narrow an empty list.
            Some(_) if folded(name) == "alloweddir" => Some(format!("--allowedDir{value}")),
            Some(known) => Some(format!("--{}{value}", known.get_long()?)),
            None => {
                let switch = known(name.strip_prefix("no-")?).filter(|it| is_switch(it))?;
                Some(format!("--{}=false", switch.get_long()?))
            }
        }
    };
    // Values that clap would not give to the flag before them. One that is worth blocking mostly starts with a dash.
    let must_attach = |flag: &OsString, value: &OsString| {
        (flag == "--blockedArgument" && value.as_encoded_bytes().starts_with(b"-"))
            || ((value == "true" || value == "false") && flag.to_str().is_some_and(names_plain_switch))
    };
    let mut respelled: Vec<OsString> = Vec::new();
    for argument in arguments {
        match (respell(argument), respelled.last_mut()) {
            (Some(flag), _) => respelled.push(flag.into()),
            (None, Some(last)) if must_attach(last, argument) => last.extend(["=".as_ref(), argument.as_os_str()]),
            (None, _) => respelled.push(argument.clone()),
        }
    }
    // For clap a plain switch takes no value: it is there or it is not.
    let without_value = |argument: OsString| match argument.to_str().and_then(|it| it.split_once('=')) {
        Some((flag, "true")) if names_plain_switch(flag) => Some(flag.into()),
        Some((flag, "false")) if names_plain_switch(flag) => None,
        _ => Some(argument),
    };
    respelled.into_iter().filter_map(without_value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_switch_takes_the_forms_of_wcli0s_parser() {
        let read = |line: &str| Flags::read(&line.split(' ').map(OsString::from).collect::<Vec<_>>());
        let flags = read("--yolo true --unsafe=false --no-debug --no-enable-truncation --shell bash_auto").unwrap();
        assert_eq!((flags.yolo, flags.is_unsafe, flags.ours.shared.debug), (true, false, false));
        assert_eq!((flags.enable_truncation, flags.shell), (Some(false), Some(Kind::Bash)));
        assert!(read("--no-network").unwrap().ours.shared.no_network);
        assert!(read("--no-logDirectory").is_err());
    }

    #[test]
    fn the_help_names_every_flag() {
        let help = [shellkeep_link::HELP, shellkeep_link::wcli0::HELP].concat();
        for flag in Flags::command().get_arguments().filter_map(clap::Arg::get_long) {
            assert!(help.contains(&format!("--{flag}")), "{flag}");
        }
    }
}
