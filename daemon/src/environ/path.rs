//! Puts PATHs together.

use std::collections::{BTreeSet, HashSet};
use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The folders that any process has on its PATH, so that finding one in a client's says nothing of the user's wishes.
const SYSTEM_FOLDERS: &[&str] = &[
    "/usr/local/sbin",
    "/usr/local/bin",
    "/usr/sbin",
    "/usr/bin",
    "/sbin",
    "/bin",
    "/usr/games",
    "/usr/local/games",
    "/snap/bin",
];

/// Where installers put programs, for when no shell tells us.
const COMMON_IN_HOME: &[&str] = &[
    ".local/bin",
    "bin",
    ".cargo/bin",
    ".bun/bin",
    ".deno/bin",
    "go/bin",
    ".volta/bin",
    ".pyenv/shims",
    ".asdf/shims",
    ".local/share/mise/shims",
    ".nix-profile/bin",
];
const COMMON: &[&str] = &[
    "/opt/homebrew/bin",
    "/opt/homebrew/sbin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/opt/local/bin",
    "/usr/local/go/bin",
];

fn is_system(folder: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|system| folder == Path::new(system))
}

fn entries(path: &OsStr) -> impl Iterator<Item = PathBuf> {
    // An empty entry means the working folder, which nobody intends.
    split_paths(path).filter(|folder| !folder.as_os_str().is_empty())
}

fn join(folders: impl Iterator<Item = PathBuf>) -> OsString {
    let mut seen = HashSet::new();
    let mut is_new = |folder: &Path| {
        seen.insert(if cfg!(windows) { folder.as_os_str().to_ascii_lowercase().into() } else { folder.to_owned() })
    };
    join_paths(folders.filter(|folder| join_paths([folder]).is_ok() && is_new(folder))).unwrap_or_default()
}

/// A command's PATH: the client's own entries first, so that its venv wins; then the login shell's; then the rest.
pub(super) fn merged(client: &OsStr, login: &OsStr) -> OsString {
    join(entries(client).filter(|folder| !is_system(folder)).chain(entries(login)).chain(entries(client)))
}

pub(super) fn of_common_folders(home: &Path) -> String {
    let in_home = COMMON_IN_HOME.iter().map(|folder| home.join(folder));
    let folders = in_home.chain(COMMON.iter().chain(SYSTEM_FOLDERS).map(PathBuf::from));
    join(folders.filter(|folder| folder.is_dir())).to_string_lossy().into_owned()
}

/// The names of the files in a PATH's folders.
pub fn programs_on(path: &OsStr) -> BTreeSet<String> {
    let files = entries(path).filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    names.filter_map(|name| if cfg!(windows) { without_program_extension(&name) } else { Some(name) }).collect()
}

fn without_program_extension(file: &str) -> Option<String> {
    let (name, extension) = file.rsplit_once('.')?;
    ["exe", "com", "cmd", "bat"].iter().any(|known| extension.eq_ignore_ascii_case(known)).then(|| name.to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_project_beats_the_login_shell_which_beats_the_system() {
        let path = merged("/usr/bin:/p/.venv/bin::/bin".as_ref(), "/h/.cargo/bin:/usr/bin/:/opt/late".as_ref());
        assert_eq!(path, "/p/.venv/bin:/h/.cargo/bin:/usr/bin/:/opt/late:/bin");
    }
}
