//! Turns wcli0's settings into a layer of shellkeep's, which like any other can only tighten the owner's rules.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::config::{Config, Shell, USUAL_RETURN_BYTES, usual_executable};
use crate::compat::setup::Setup;
use crate::config::{Commands, Layer, List, RuleKeys, SettingsFile, ShellKeys};
use crate::policy::Rule;
use crate::shells::{Kind, paths};

/// Makes the layer, and settles the folder that the session starts in.
pub fn make(config: &mut Config, setup: &mut Setup) -> Result<Layer, String> {
    let origin = config.origin().to_owned();
    settle_initial_dir(config, setup);
    warn_of_idle_settings(config, setup);
    let timeout = config.global.command_timeout.map(|seconds| setup.timeout("commandTimeout", seconds));
    let mut keys = SettingsFile {
        commands: Commands { timeout, ..Commands::default() },
        // The other rules are each shell's own, since a shell may drop a global one.
        rules: RuleKeys { allowed_dirs: folders(config, None, setup), ..RuleKeys::default() },
        profiles: config.profiles.clone(),
        ..SettingsFile::default()
    };
    for kind in Kind::ALL {
        let shell = match config.shells.get(&kind).filter(|shell| shell.enabled) {
            Some(shell) => shell_keys(config, kind, shell, setup).map_err(|problem| format!("{origin}: {problem}"))?,
            None => ShellKeys { enabled: Some(false), ..ShellKeys::default() },
        };
        keys.shells.insert(kind, shell);
    }
    Layer::new(&origin, keys, Some(setup.cwd), setup.variables.home().as_deref())
}

/// Drops overrides that allow a shell every folder. The sandbox is drawn around the allowed folders, so that shell
/// would have none.
pub fn keep_to_allowed_paths(config: &mut Config, setup: &mut Setup) {
    let is_restricted = config.effective(None).restrict_directory;
    for (kind, shell) in config.shells.iter_mut().filter(|(_, shell)| shell.enabled && is_restricted) {
        if shell.overrides.restrict_directory.take_if(|restricts| !*restricts).is_some() {
            setup.warn(format!("under --sandbox, {kind} keeps to the allowed paths despite its override"));
        }
    }
}

fn settle_initial_dir(config: &mut Config, setup: &mut Setup) {
    let Some(given) = config.initial_dir.take() else { return };
    let local = local_path(&paths::with_home(&given, setup.variables.home().as_deref()), paths::DEFAULT_MOUNT_POINT);
    let folder = local.and_then(|path| paths::resolve(Kind::GitBash, "/", setup.cwd, &path));
    setup.directory = folder.filter(|folder| folder.is_dir());
    if setup.directory.is_none() {
        return setup.warn(format!("initialDir {given} is not a folder, and has no effect"));
    }
    let is_restricted = config.effective(None).restrict_directory;
    let allowed = config.global.allowed_paths.get_or_insert_default();
    allowed.extend((is_restricted && !allowed.contains(&given)).then(|| given.clone()));
    config.initial_dir = Some(given);
}

fn warn_of_idle_settings(config: &Config, setup: &mut Setup) {
    for kind in config.enabled_shells() {
        let (own, effective) = (&config.shells[&kind].overrides, config.effective(Some(kind)));
        let operators = own.blocked_operators.as_ref().or(config.global.blocked_operators.as_ref());
        if !effective.injection_protection && operators.is_some_and(|list| !list.is_empty()) {
            let why = "enableInjectionProtection is off, by the file or by --allowedDir";
            setup.warn(format!("the blocked operators have no effect in {kind}: {why}"));
        }
        if !effective.restrict_directory && !effective.allowed_paths.is_empty() {
            setup.warn(format!("the allowed paths have no effect in {kind}: restrictWorkingDirectory is off"));
        }
    }
    let (wanted, limit) = (config.logging.max_return_bytes, setup.limits.reply_bytes.0);
    if wanted > limit && wanted != USUAL_RETURN_BYTES {
        setup.warn(format!("maxReturnBytes is {wanted}, but no reply is over {limit} bytes (limits.reply_bytes)"));
    }
}

fn shell_keys(config: &Config, kind: Kind, shell: &Shell, setup: &mut Setup) -> Result<ShellKeys, String> {
    let effective = config.effective(Some(kind));
    let mut deny = Vec::new();
    for entry in &effective.blocked_commands {
        // wcli0 compared these with a program's name, so they stopped nothing there either.
        match entry.parse::<Rule>() {
            Ok(rule) => deny.push(rule),
            Err(problem) => setup.warn(format!("a blocked command has no effect: {problem}")),
        }
    }
    let patterns: Result<_, _> = effective.blocked_arguments.iter().map(|entry| entry.parse()).collect();
    let is_globally_restricted = config.effective(None).restrict_directory;
    let rules = RuleKeys {
        allow: None,
        deny: List(deny),
        blocked_operators: Some(List(effective.blocked_operators)),
        blocked_arguments: List(patterns.map_err(|problem| format!("the blocked argument {problem}"))?),
        max_command_length: usize::try_from(effective.max_command_length).ok().and_then(NonZeroUsize::new),
        allowed_dirs: folders(config, Some(kind), setup).or(is_globally_restricted.then(every_folder)),
    };
    let (usual_command, usual_arguments) = usual_executable(kind);
    let arguments = shell.arguments.clone().filter(|arguments| arguments != usual_arguments);
    Ok(ShellKeys {
        enabled: None,
        program: shell.command.as_ref().filter(|command| *command != usual_command).map(PathBuf::from),
        arguments: arguments.map(|arguments| if kind == Kind::Wsl { through_bash(arguments) } else { arguments }),
        timeout: shell
            .overrides
            .command_timeout
            .map(|seconds| setup.timeout(&format!("{kind}'s commandTimeout"), seconds)),
        mount_point: shell.mount_point.clone(),
        rules,
    })
}

/// wcli0 gave `wsl.exe` the command's words. We give it bash and the text that the rules have judged.
fn through_bash(mut arguments: Vec<String>) -> Vec<String> {
    if arguments.last().is_none_or(|last| !last.starts_with('-') || last.starts_with("--") || !last.ends_with('c')) {
        arguments.pop_if(|last| ["-e", "--exec", "--"].contains(&last.as_str()));
        arguments.extend(["-e", "bash", "--norc", "-c"].map(str::to_owned));
    }
    arguments
}

fn folders(config: &Config, kind: Option<Kind>, setup: &mut Setup) -> Option<List<PathBuf>> {
    let effective = Some(config.effective(kind)).filter(|effective| effective.restrict_directory)?;
    let shell = config.shells.get(&kind.unwrap_or(Kind::Bash));
    let mount_point = shell.map_or(paths::DEFAULT_MOUNT_POINT, Shell::mount_point);
    let local = effective.allowed_paths.iter().filter_map(|path| {
        let local = local_path(path, mount_point).map(PathBuf::from);
        setup
            .warnings
            .extend(local.is_none().then(|| format!("the allowed path {path} is inside WSL, and has no effect")));
        local
    });
    Some(List(local.collect()))
}

/// A drive's path as this system spells it: `/mnt/c/x` inside WSL, `C:\x` on Windows.
pub fn local_path(path: &str, mount_point: &str) -> Option<String> {
    match cfg!(windows) {
        true if path.starts_with('/') && !path.starts_with("//") => {
            paths::mounted_to_windows(path, mount_point).or_else(|| paths::mounted_to_windows(path, "/"))
        }
        true => Some(path.to_owned()),
        false => paths::windows_to_mounted(path, mount_point).or_else(|| Some(path.replace('\\', "/"))),
    }
}

fn every_folder() -> List<PathBuf> {
    List(if cfg!(windows) { ('A'..='Z').map(|drive| format!("{drive}:\\").into()).collect() } else { vec!["/".into()] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wsl_always_ends_in_a_shell() {
        let through = |line: &str| through_bash(line.split_whitespace().map(str::to_owned).collect()).join(" ");
        assert_eq!(through("-d Debian -e"), "-d Debian -e bash --norc -c");
        assert_eq!(through("-d Debian --exec"), "-d Debian -e bash --norc -c");
        assert_eq!(through("-u dev"), "-u dev -e bash --norc -c");
        assert_eq!(through("-e bash -lc"), "-e bash -lc");
    }
}
