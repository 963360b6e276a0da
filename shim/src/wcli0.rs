//! The flags of `--compat wcli0` that need no daemon: `--help` and `--init-config`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub const HELP: &str = r#"
With --compat wcli0 there are also these, and --config (-c) names a config.json:

  --init-config FILE        Write wcli0's default settings to a new file, and exit
  --shell NAME              Offer only this shell: powershell, cmd, gitbash, bash or wsl
  --initialDir DIR          Start in this folder, and allow it
  --allowedDir DIR          Allow only these folders; turns the blocked operators off (repeatable)
  --allowAllDirs            Allow every folder, unless some are named
  --wslMountPoint DIR       Where WSL mounts Windows drives [/mnt/]
  --maxCommandLength N      [2000]
  --commandTimeout SECONDS  [30]
  --blockedCommand NAME     Replace the global list; '' clears it (repeatable)
  --blockedArgument REGEX   The same for arguments
  --blockedOperator TEXT    The same for operators
  --yolo                    Block nothing, but keep to the allowed folders
  --unsafe                  Block nothing, and allow every folder
  --maxOutputLines N        Reply with this many last lines [20]
  --enableTruncation BOOL   [true]
  --enableLogResources BOOL [true]
  --maxReturnLines N        The most that get_command_output returns [500]
  --logDirectory DIR        Save each command's output here as well
  --transport http          Say how to reach these settings over HTTP; with --http-host, --http-port and
                            --http-allowed-origins. sse, with --sse-host, --sse-port and --sse-allowed-origins, is gone.
"#;

const DEFAULTS: &str = include_str!("wcli0-config.json");

/// The value of `--name VALUE` or `--name=VALUE`.
fn value_of(flags: &[OsString], name: &str) -> Option<OsString> {
    flags.iter().enumerate().find_map(|(index, flag)| match flag.to_str()?.strip_prefix(name)? {
        "" => flags.get(index + 1).cloned(),
        rest => rest.strip_prefix('=').map(Into::into),
    })
}

pub(crate) fn is_asked_for(flags: &[OsString]) -> bool {
    value_of(flags, "--compat").is_some_and(|name| name.eq_ignore_ascii_case("wcli0"))
}

pub(crate) fn file_to_init(flags: &[OsString]) -> Option<PathBuf> {
    value_of(flags, "--init-config").or_else(|| value_of(flags, "--initConfig")).map(Into::into)
}

/// Writes the default settings, but never over an existing file, whose restrictions would be lost.
pub(crate) fn init_config(path: &Path) -> io::Result<()> {
    let write = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        File::create_new(path)?.write_all(DEFAULTS.as_bytes())
    };
    write().map_err(|error| io::Error::other(format!("cannot create {}: {error}", path.display())))?;
    writeln!(io::stderr(), "Created {}. Name the folders to work in under global.paths.allowedPaths.", path.display())
}
