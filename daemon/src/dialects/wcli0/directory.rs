//! wcli0's `get_current_directory`, `set_current_directory` and `validate_directories`. Every call blocks.

use std::path::PathBuf;

use serde_json::json;

use super::config::Shell;
use super::{Wcli0, layer, with_metadata};
use crate::dialects::Fault;
use crate::session::{Session, Standing, check_exists};
use crate::shells::{Kind, paths};
use crate::tools::directory::{self, Candidates, Destination, Nothing};
use crate::tools::{Arguments, Reply, ToolSpec};

pub fn specs(standing: &Standing) -> Vec<ToolSpec> {
    [directory::get_spec(), directory::set_spec()].into_iter().chain(directory::validate_spec(standing)).collect()
}

/// A session that was started outside the allowed paths has no folder yet.
fn current(standing: &Standing) -> Option<String> {
    standing.can_see(&paths::real(&standing.directory)).then(|| standing.directory.to_string_lossy().into_owned())
}

pub fn get(_: &Wcli0, session: &Session, arguments: Arguments) -> Result<Reply, Fault> {
    arguments.parse::<Nothing>().map_err(Fault::bad_argument)?;
    let current = current(&session.standing().map_err(Fault::internal)?);
    let unset = "The working directory is not set. Use set_current_directory, or pass workingDir.";
    Ok(with_metadata(Reply::text(current.as_deref().unwrap_or(unset)), json!({})))
}

pub fn set(dialect: &Wcli0, session: &Session, arguments: Arguments) -> Result<Reply, Fault> {
    let Destination { path } = arguments.parse().map_err(Fault::bad_argument)?;
    let standing = session.standing().map_err(Fault::internal)?;
    Ok(match allowed(dialect, &standing, None, &path).and_then(|folder| check_exists(&folder).map(|()| folder)) {
        Ok(folder) => {
            let metadata = json!({"previousDirectory": current(&standing), "newDirectory": folder.to_string_lossy()});
            let reply = Reply::text(format!("Current directory changed to: {}", folder.display()));
            session.set_directory(folder);
            with_metadata(reply, metadata)
        }
        Err(why) => with_metadata(
            Reply::error(format!("Failed to change directory: {why}")),
            json!({"requestedDirectory": path}),
        ),
    })
}

pub fn validate(dialect: &Wcli0, session: &Session, arguments: Arguments) -> Result<Reply, Fault> {
    let standing = session.standing().map_err(Fault::internal)?;
    let check = || {
        let Candidates { directories, shell } = arguments.parse()?;
        if directories.is_empty() {
            return Err("`directories` must name at least one folder.".to_owned());
        }
        shell.map(|kind| standing.shell(Some(kind))).transpose()?;
        let outside: Vec<_> =
            directories.into_iter().filter(|it| allowed(dialect, &standing, shell, it).is_err()).collect();
        if outside.is_empty() {
            return Ok(with_metadata(
                Reply::text("All specified directories are valid and within allowed paths."),
                json!({}),
            ));
        }
        let folders = standing.allowed_folders(shell).unwrap_or_default();
        let folders: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
        let folders = if folders.is_empty() { "none".to_owned() } else { folders.join(", ") };
        let text = format!(
            "These directories are outside the allowed paths: {}. Allowed paths: {folders}.",
            outside.join(", ")
        );
        Ok(with_metadata(Reply::error(text), json!({"invalidDirectories": outside, "shell": shell})))
    };
    Ok(check().unwrap_or_else(|problem| with_metadata(Reply::error(problem), json!({}))))
}

fn allowed(dialect: &Wcli0, standing: &Standing, shell: Option<Kind>, path: &str) -> Result<PathBuf, String> {
    let folder = standing.resolve(shell, &dialect.local_path(shell, path))?;
    standing.check_folder(shell, &folder).map(|()| folder)
}

impl Wcli0 {
    pub(super) fn local_path(&self, shell: Option<Kind>, path: &str) -> String {
        let shell = self.config.shells.get(&shell.unwrap_or(Kind::Bash));
        let mount_point = shell.map_or(paths::DEFAULT_MOUNT_POINT, Shell::mount_point);
        layer::local_path(path, mount_point).unwrap_or_else(|| path.to_owned())
    }
}
