//! Paths as shells spell them: `C:\x`, Git Bash's `/c/x` and WSL's `/mnt/c/x`.

use std::path::{Component, Path, PathBuf};

use super::Kind;

pub const DEFAULT_MOUNT_POINT: &str = "/mnt/";
/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// `/c/x` under the mount point `/`, or `/mnt/c/x` under `/mnt/`, as `C:\x`.
pub fn mounted_to_windows(path: &str, mount_point: &str) -> Option<String> {
    let rest = path.strip_prefix(mount_point.trim_end_matches('/'))?.strip_prefix('/')?;
    let (drive, rest) = rest.split_once('/').unwrap_or((rest, ""));
    let is_drive = drive.len() == 1 && drive.bytes().all(|letter| letter.is_ascii_alphabetic());
    is_drive.then(|| format!("{}:\\{}", drive.to_uppercase(), rest.replace('/', "\\")))
}

/// `C:\x` as `/c/x` under the mount point `/`, or `/mnt/c/x` under `/mnt/`. A network path has no such form.
pub fn windows_to_mounted(path: &str, mount_point: &str) -> Option<String> {
    let (drive, rest) = path.split_once(':')?;
    let is_drive = drive.len() == 1 && drive.bytes().all(|letter| letter.is_ascii_alphabetic());
    let mounted = format!("{}/{}{}", mount_point.trim_end_matches('/'), drive.to_lowercase(), rest.replace('\\', "/"));
    (is_drive && (rest.is_empty() || rest.starts_with(['\\', '/']))).then(|| mounted.trim_end_matches('/').to_owned())
}

/// A path that a shell of this kind was given, in the form that Windows takes. `None` for one inside WSL's own disk.
pub fn to_windows(kind: Kind, path: &str, mount_point: &str) -> Option<String> {
    match kind {
        Kind::Wsl if path.starts_with('/') => mounted_to_windows(path, mount_point),
        _ => Some(mounted_to_windows(path, "/").unwrap_or_else(|| path.replace('/', "\\"))),
    }
}

/// Where `path` leads from `base` on this machine, with links and `..` resolved as far as it exists.
pub fn resolve(kind: Kind, mount_point: &str, base: &Path, path: &str) -> Option<PathBuf> {
    if cfg!(windows) {
        Some(real(&base.join(to_windows(kind, path, mount_point)?)))
    } else {
        Some(real(&base.join(path)))
    }
}

/// Like `canonicalize`, but the end of the path need not exist.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| follow(path, &mut Vec::new()))
}

/// A path that leads through a link, which whoever can write to the link's folder can point elsewhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Detour {
    pub link: PathBuf,
    pub destination: PathBuf,
}

pub fn detours(path: &Path) -> Vec<Detour> {
    let mut links = Vec::new();
    let destination = follow(path, &mut links);
    links.into_iter().map(|link| Detour { link, destination: destination.clone() }).collect()
}

fn follow(path: &Path, links: &mut Vec<PathBuf>) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::Normal(name) => {
                let next = resolved.join(name);
                resolved = match next.read_link() {
                    Ok(target) if links.len() < MAX_LINKS => {
                        links.push(next);
                        follow(&resolved.join(target), links)
                    }
                    _ => dunce::canonicalize(&next).unwrap_or(next),
                };
            }
            root => resolved.push(root),
        }
    }
    resolved
}

/// Expands a leading `~`, as a shell would have.
pub fn with_home(path: &str, home: Option<&Path>) -> String {
    match (path.strip_prefix('~'), home) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with(std::path::is_separator) => {
            format!("{}{rest}", home.display())
        }
        _ => path.to_owned(),
    }
}

/// For a POSIX shell, which on Windows takes `C:/x`.
pub(super) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The folders that lie within both lists.
pub fn intersection(first: Vec<PathBuf>, second: Vec<PathBuf>) -> Vec<PathBuf> {
    let inside = |folders: &[PathBuf], roots: &[PathBuf]| -> Vec<PathBuf> {
        folders.iter().filter(|folder| roots.iter().any(|root| folder.starts_with(root))).cloned().collect()
    };
    let mut folders = [inside(&first, &second), inside(&second, &first)].concat();
    folders.sort();
    folders.dedup();
    folders
}

pub fn check_is_folder(directory: &Path) -> Result<(), String> {
    match directory.metadata() {
        Ok(found) if found.is_dir() => Ok(()),
        Ok(_) => Err(format!("{} is not a folder.", directory.display())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            Err(format!("The folder {} does not exist.", directory.display()))
        }
        Err(error) => Err(format!("The folder {} cannot be used: {error}.", directory.display())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_turns_into_the_others() {
        for (windows, git_bash, wsl) in [(r"C:\x\y z", "/c/x/y z", "/mnt/c/x/y z"), (r"D:\", "/d", "/mnt/d")] {
            assert_eq!(windows_to_mounted(windows, "/").unwrap(), git_bash);
            assert_eq!(windows_to_mounted(windows, "/mnt/").unwrap(), wsl);
            assert_eq!(to_windows(Kind::GitBash, git_bash, "/mnt/").unwrap(), windows);
            assert_eq!(to_windows(Kind::Wsl, wsl, "/mnt").unwrap(), windows);
            assert_eq!(to_windows(Kind::Cmd, windows, "/mnt/").unwrap(), windows);
        }
        assert_eq!(to_windows(Kind::Wsl, "/win/e/x", "/win/").unwrap(), r"E:\x");
        assert_eq!(to_windows(Kind::PowerShell, "sub/dir", "/mnt/").unwrap(), r"sub\dir");
    }

    #[test]
    fn some_paths_have_no_other_form() {
        assert_eq!(to_windows(Kind::Wsl, "/home/dev", "/mnt/"), None);
        assert_eq!(to_windows(Kind::Wsl, "/mntc/x", "/mnt/"), None);
        assert_eq!(windows_to_mounted(r"\\server\share", "/mnt/"), None);
        assert_eq!(windows_to_mounted("C:relative", "/mnt/"), None);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_dots_resolve_past_the_end_of_what_exists() {
        let folder = tempfile::tempdir().unwrap();
        let root = real(folder.path());
        std::fs::create_dir_all(root.join("a/b")).unwrap();
        std::os::unix::fs::symlink("a/b", root.join("deep")).unwrap();
        std::os::unix::fs::symlink("a/unborn", root.join("dangling")).unwrap();
        std::os::unix::fs::symlink("loop", root.join("loop")).unwrap();
        let resolved = ["deep/../new", "dangling/x", "no/../deep", "loop"].map(|path| real(&root.join(path)));
        assert_eq!(resolved, ["a/new", "a/unborn/x", "a/b", "loop"].map(|path| root.join(path)));
    }
}
