//! Whose login shell to ask, and the start-up files that decide its answer.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::Variables;

/// The variables by which shells find their start-up files.
const LOCATING: [&str; 2] = ["ZDOTDIR", "XDG_CONFIG_HOME"];
const PASSED_ON: [&str; 3] = ["USER", "LOGNAME", "LANG"];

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
        let passed_on = LOCATING.iter().chain(&PASSED_ON);
        let mut variables: Variables =
            passed_on.filter_map(|name| Some((std::ffi::OsString::from(name), client.get(name)?.to_owned()))).collect();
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

    fn startup_files(&self) -> Vec<PathBuf> {
        let folder = |name: &str, usual: &Path| self.variables.get(name).map_or(usual.to_owned(), PathBuf::from);
        let (folder, own, system): (PathBuf, &[&str], &[&str]) = match self.shell.file_name().and_then(|it| it.to_str())
        {
            Some("zsh") => (
                folder("ZDOTDIR", &self.home),
                &[".zshenv", ".zprofile", ".zshrc", ".zlogin"],
                &["/etc/zprofile", "/etc/zsh/zprofile", "/etc/paths", "/etc/paths.d"],
            ),
            Some("fish") => (
                folder("XDG_CONFIG_HOME", &self.home.join(".config")).join("fish"),
                &["config.fish", "conf.d", "fish_variables"],
                &["/etc/fish/config.fish"],
            ),
            Some("csh" | "tcsh") => (self.home.clone(), &[".tcshrc", ".cshrc", ".login"], &["/etc/csh.login"]),
            _ => (
                self.home.clone(),
                &[".bash_profile", ".bash_login", ".profile", ".bashrc"],
                &["/etc/profile", "/etc/profile.d", "/etc/paths", "/etc/paths.d"],
            ),
        };
        own.iter().map(|name| folder.join(name)).chain(system.iter().map(PathBuf::from)).collect()
    }
}
