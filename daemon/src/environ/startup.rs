//! Whose login shell to ask, and the start-up files that decide its answer.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::Variables;

/// The variables by which shells find their start-up files.
const LOCATING: [&str; 2] = ["ZDOTDIR", "XDG_CONFIG_HOME"];
/// What logging in sets, and start-up files build on. They are the same for all of a user's clients.
const PASSED_ON: [&str; 3] = ["USER", "LOGNAME", "XDG_RUNTIME_DIR"];
/// A login bash reads the first of these that exists.
const BASH_PROFILES: [&str; 3] = [".bash_profile", ".bash_login", ".profile"];

#[derive(Clone)]
pub(super) struct Account {
    pub shell: PathBuf,
    pub home: PathBuf,
    /// The only variables that the shell gets: with one client's PATH it would hand that PATH to every other.
    pub variables: Variables,
}

impl Account {
    pub fn of(client: &Variables) -> Self {
        let usual = if cfg!(target_os = "macos") { "/bin/zsh" } else { "/bin/bash" };
        let shell = client.get("SHELL").filter(|shell| !shell.is_empty()).map_or(usual.into(), PathBuf::from);
        let home = client.home().unwrap_or_else(|| "/".into());
        let mut variables: Variables =
            PASSED_ON.iter().filter_map(|name| Some((OsString::from(name), std::env::var_os(name)?))).collect();
        for name in LOCATING.iter().chain(&PASSED_ON) {
            client.get(name).filter(|value| !value.is_empty()).into_iter().for_each(|value| variables.set(name, value));
        }
        variables.set("HOME", &home);
        variables.set("SHELL", &shell);
        variables.set("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin");
        variables.set("TERM", "dumb");
        Self { shell, home, variables }
    }

    pub fn key(&self) -> String {
        let [zsh, xdg] = LOCATING.map(|name| self.variables.text(name).unwrap_or_default());
        format!("{}|{}|{zsh}|{xdg}", self.shell.display(), self.home.display())
    }

    pub fn fingerprint(&self) -> String {
        let stamp = |file: &PathBuf| {
            let file = file.metadata().ok();
            let changed = file.as_ref().and_then(|file| file.modified().ok()?.duration_since(UNIX_EPOCH).ok());
            format!("{:x}.{:x} ", changed.unwrap_or_default().as_nanos(), file.map_or(0, |it| it.len()))
        };
        self.startup_files().iter().map(stamp).collect()
    }

    pub fn shell_name(&self) -> &str {
        self.shell.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// A login bash reads `.bashrc` only if its profile says so. A terminal on a desktop reads it all the same, after
    /// the profile, and that is where installers such as nvm's write.
    pub fn login_skips_bashrc(&self) -> bool {
        if self.shell_name() != "bash" {
            return false;
        }
        let read =
            |name: &&str| std::fs::read(self.home.join(name)).ok().map(|it| String::from_utf8_lossy(&it).into_owned());
        let names =
            |text: &str, file| text.lines().any(|line| line.contains(file) && !line.trim_start().starts_with('#'));
        let mut profile = BASH_PROFILES.iter().find_map(read).unwrap_or_default();
        if names(&profile, ".profile") {
            profile.extend(read(&".profile"));
        }
        !names(&profile, "bashrc")
    }

    pub fn is_bash_profile(&self, file: &Path) -> bool {
        BASH_PROFILES.iter().any(|name| file == self.home.join(name))
    }

    /// Whether a command could get a function by sourcing this file. A start-up file mostly does nothing there.
    pub fn can_source(&self, file: &Path) -> bool {
        file.is_absolute() && !self.startup_files().iter().any(|startup| startup == file)
    }

    fn startup_files(&self) -> Vec<PathBuf> {
        let folder = |name: &str, usual: &Path| self.variables.get(name).map_or(usual.to_owned(), PathBuf::from);
        let (folder, own, system): (PathBuf, &[&str], &[&str]) = match self.shell_name() {
            "zsh" => (
                folder("ZDOTDIR", &self.home),
                &[".zshenv", ".zprofile", ".zshrc", ".zlogin"],
                &["/etc/zprofile", "/etc/zsh/zprofile", "/etc/paths", "/etc/paths.d"],
            ),
            "fish" => (
                folder("XDG_CONFIG_HOME", &self.home.join(".config")).join("fish"),
                &["config.fish", "conf.d", "fish_variables"],
                &["/etc/fish/config.fish"],
            ),
            "csh" | "tcsh" => (self.home.clone(), &[".tcshrc", ".cshrc", ".login"], &["/etc/csh.login"]),
            _ => (
                self.home.clone(),
                &[".bash_profile", ".bash_login", ".profile", ".bashrc"],
                &["/etc/profile", "/etc/profile.d", "/etc/paths", "/etc/paths.d"],
            ),
        };
        own.iter().map(|name| folder.join(name)).chain(system.iter().map(PathBuf::from)).collect()
    }
}
