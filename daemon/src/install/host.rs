//! The machine and account that shellkeep is being installed for.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use shellkeep_link::Places;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Os {
    /// Linux, and the other systems that follow the XDG folder conventions.
    Linux,
    Mac,
    Windows,
}

impl Os {
    pub fn current() -> Os {
        match std::env::consts::OS {
            "macos" => Os::Mac,
            "windows" => Os::Windows,
            _ => Os::Linux,
        }
    }
}

/// The machine and account to install for. All paths are absolute.
pub struct Host {
    pub os: Os,
    pub home: PathBuf,
    pub cwd: PathBuf,
    pub environment: BTreeMap<OsString, OsString>,
    /// The `shellkeep` executable.
    pub daemon: PathBuf,
    /// The `shellkeep-shim` executable.
    pub shim: PathBuf,
    /// shellkeep's state folder.
    pub state: PathBuf,
    pub socket: PathBuf,
}

impl Host {
    pub fn of_process(places: &Places) -> Result<Host> {
        let home =
            std::env::home_dir().filter(|home| home.is_absolute()).context("no home folder is known: set HOME")?;
        let program = dunce::canonicalize(std::env::current_exe()?).context("cannot find this program's own path")?;
        let shim_beside = |daemon: &Path| daemon.with_file_name(format!("shellkeep-shim{EXE_SUFFIX}"));
        // A package manager's link on PATH outlasts the versioned folder that it leads to.
        let is_lasting = |link: &PathBuf| {
            link.is_absolute()
                && dunce::canonicalize(link).is_ok_and(|real| real == program)
                && shim_beside(link).is_file()
        };
        let daemon = which::which("shellkeep").ok().filter(is_lasting).unwrap_or(program);
        Ok(Host {
            os: Os::current(),
            home,
            cwd: std::env::current_dir().context("the current folder has gone")?,
            environment: std::env::vars_os().collect(),
            shim: shim_beside(&daemon),
            daemon,
            state: places.state.clone(),
            socket: places.socket(),
        })
    }

    /// A variable that is set and not empty.
    pub(super) fn variable(&self, name: &str) -> Option<&OsStr> {
        let is_named = |key: &OsStr| key == name || (self.os == Os::Windows && key.eq_ignore_ascii_case(name));
        self.environment.iter().find(|(key, value)| is_named(key) && !value.is_empty()).map(|(_, value)| &**value)
    }

    /// The folder that a variable names, or else `default` in the home folder.
    pub(super) fn folder(&self, variable: &str, default: &str) -> PathBuf {
        let in_home = || self.home.join(Path::new(default).components().collect::<PathBuf>());
        self.variable(variable).map_or_else(in_home, |folder| self.cwd.join(folder))
    }

    /// Where desktop programs keep their settings.
    pub(super) fn settings_folder(&self) -> PathBuf {
        match self.os {
            Os::Linux => self.folder("XDG_CONFIG_HOME", ".config"),
            Os::Mac => self.home.join("Library/Application Support"),
            Os::Windows => self.folder("APPDATA", "AppData/Roaming"),
        }
    }

    /// `SHELLKEEP_HOME`, made absolute. Clients and service managers do not pass it on unless told to.
    pub(super) fn shellkeep_home(&self) -> Result<Option<String>> {
        self.variable("SHELLKEEP_HOME").map(|folder| as_text(&self.cwd.join(folder)).map(str::to_owned)).transpose()
    }

    /// The executable that a command name or path stands for.
    pub(super) fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, Some(self.variable("PATH").unwrap_or_default()), &self.cwd).ok()
    }

    pub(super) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.environment).current_dir(&self.cwd).stdin(Stdio::null());
        command
    }

    /// Runs a system program and returns what it printed. Its complaint becomes the error.
    pub(super) fn run(&self, name: &str, args: &[&str]) -> Result<String> {
        let program = self.find_program(name).with_context(|| format!("`{name}` is not on PATH"))?;
        let output = self.command(&program).args(args).output().with_context(|| format!("cannot run `{name}`"))?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!("`{name} {}` failed ({}): {}", args.join(" "), output.status, complaint.trim());
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

/// A path as it can be written into a settings file.
pub(super) fn as_text(path: &Path) -> Result<&str> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    text.with_context(|| format!("the path {path:?} has a control character or is not UTF-8: use another folder"))
}

#[cfg(test)]
pub(super) mod tests {
    use std::fs;

    use super::*;

    /// A host in a scratch folder, which lasts as long as this does.
    pub struct Scratch {
        pub host: Host,
        _folder: tempfile::TempDir,
    }

    pub fn scratch(os: Os) -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().join("home");
        let host = Host {
            os,
            cwd: home.join("project"),
            environment: BTreeMap::new(),
            daemon: "/opt/my tools/shellkeep".into(),
            shim: "/opt/my tools/shellkeep-shim".into(),
            state: home.join("state"),
            socket: home.join("state/socket"),
            home,
        };
        fs::create_dir_all(&host.cwd).unwrap();
        fs::create_dir_all(&host.state).unwrap();
        Scratch { host, _folder: folder }
    }

    impl Host {
        pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
            self.environment.insert(name.into(), value.into());
        }
    }

    pub fn write(path: &Path, content: impl AsRef<[u8]>) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(path: &Path) -> String {
        fs::read_to_string(path).unwrap()
    }
}
