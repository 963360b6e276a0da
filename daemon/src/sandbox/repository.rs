//! Finds the git repository that a project belongs to.

use std::fs;
use std::path::{Path, PathBuf};

use crate::shells::paths;

/// The repository's own folder, to which git writes. It may lie outside the project: above it,
/// or behind the `.git` file of a linked worktree or a submodule.
pub(super) fn git_folder(project: &Path) -> Option<PathBuf> {
    let (top, dot_git) = project.ancestors().find_map(|top| Some((top, top.join(".git").symlink_metadata().ok()?)))?;
    if dot_git.is_dir() {
        return Some(top.join(".git"));
    }
    // A command can write this file, so it is believed only if the repository that it names points back.
    let named = paths::real(&top.join(read(&top.join(".git"))?.strip_prefix("gitdir: ")?));
    let repository = of_linked_worktree(&named, top).or_else(|| of_submodule(&named, top))?;
    (repository.join("HEAD").is_file() && repository.join("objects").is_dir()).then(|| repository.to_owned())
}

fn of_linked_worktree<'a>(named: &'a Path, top: &Path) -> Option<&'a Path> {
    let repository = named.parent().filter(|parent| parent.ends_with("worktrees"))?.parent()?;
    (paths::real(&named.join(read(&named.join("gitdir"))?)) == top.join(".git")).then_some(repository)
}

fn of_submodule<'a>(named: &'a Path, top: &Path) -> Option<&'a Path> {
    // A sparse checkout moves the setting to the first of these.
    let worktree = ["config.worktree", "config"].iter().find_map(|file| core_worktree(&read(&named.join(file))?))?;
    (paths::real(&named.join(worktree)) == top).then_some(named)
}

/// The value of `core.worktree`, as git itself writes it.
fn core_worktree(config: &str) -> Option<String> {
    let (mut is_core, mut found) = (false, None);
    for line in config.lines().map(str::trim) {
        if line.starts_with('[') {
            is_core = line == "[core]";
        } else if is_core {
            found = line.strip_prefix("worktree = ").or(found);
        }
    }
    let value = found?;
    let unquoted = value.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(value);
    Some(unquoted.replace("\\\"", "\"").replace(r"\\", r"\"))
}

/// The text of a plain file. Reading a pipe that a command has put in its place would never end.
fn read(file: &Path) -> Option<String> {
    Some(fs::read_to_string(Some(file).filter(|file| file.is_file())?).ok()?.trim().to_owned())
}
