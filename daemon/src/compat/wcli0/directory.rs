//! wcli0's `get_current_directory`, `set_current_directory` and `validate_directories`. Every call blocks.

use std::path::PathBuf;

use serde_json::json;

use super::state::Wcli0;
use super::wording::with_metadata;
use crate::report::Reply;
use crate::session::{Scope, Session, list_folders};
use crate::shells::{Kind, paths};
use crate::tools::directory::{self, Candidates, Destination, NoArguments};
use crate::tools::{RawArguments, RpcError, ToolSpec};

pub fn specs(scope: &Scope) -> Vec<ToolSpec> {
    [directory::get_spec(), directory::set_spec()].into_iter().chain(directory::validate_spec(scope)).collect()
}

/// The session's folder. One that was started outside the allowed paths has none yet.
fn current(scope: &Scope) -> Option<String> {
    scope.can_see(&paths::real(&scope.directory)).then(|| scope.directory.to_string_lossy().into_owned())
}

pub fn get(_: &Wcli0, session: &Session, arguments: RawArguments) -> Result<Reply, RpcError> {
    arguments.parse::<NoArguments>().map_err(RpcError::bad_argument)?;
    let current = current(&session.scope().map_err(RpcError::internal)?);
    let unset = "The working directory is not set. Use set_current_directory, or pass workingDir.";
    Ok(with_metadata(Reply::text(current.as_deref().unwrap_or(unset)), json!({})))
}

pub fn set(dialect: &Wcli0, session: &Session, arguments: RawArguments) -> Result<Reply, RpcError> {
    let Destination { path } = arguments.parse().map_err(RpcError::bad_argument)?;
    let scope = session.scope().map_err(RpcError::internal)?;
    Ok(
        match allowed(dialect, &scope, None, &path).and_then(|folder| paths::check_is_folder(&folder).map(|()| folder))
        {
            Ok(folder) => {
                let metadata = json!({"previousDirectory": current(&scope), "newDirectory": folder.to_string_lossy()});
                let reply = Reply::text(format!("Current directory changed to: {}", folder.display()));
                session.memory.set_directory(folder);
                with_metadata(reply, metadata)
            }
            Err(why) => with_metadata(
                Reply::error(format!("Failed to change directory: {why}")),
                json!({"requestedDirectory": path}),
            ),
        },
    )
}

pub fn validate(dialect: &Wcli0, session: &Session, arguments: RawArguments) -> Result<Reply, RpcError> {
    let scope = session.scope().map_err(RpcError::internal)?;
    let check = || {
        let Candidates { directories, shell } = arguments.parse()?;
        if directories.is_empty() {
            return Err("`directories` must name at least one folder.".to_owned());
        }
        shell.map(|kind| scope.shell(Some(kind))).transpose()?;
        let outside: Vec<_> =
            directories.into_iter().filter(|it| allowed(dialect, &scope, shell, it).is_err()).collect();
        if outside.is_empty() {
            return Ok(with_metadata(
                Reply::text("All specified directories are valid and within allowed paths."),
                json!({}),
            ));
        }
        let folders = list_folders(&scope.allowed_folders(shell).unwrap_or_default());
        let text = format!(
            "These directories are outside the allowed paths: {}. Allowed paths: {folders}.",
            outside.join(", ")
        );
        Ok(with_metadata(Reply::error(text), json!({"invalidDirectories": outside, "shell": shell})))
    };
    Ok(check().unwrap_or_else(|problem| with_metadata(Reply::error(problem), json!({}))))
}

fn allowed(dialect: &Wcli0, scope: &Scope, shell: Option<Kind>, path: &str) -> Result<PathBuf, String> {
    let folder = scope.resolve(shell, &dialect.local_path(shell, path))?;
    scope.check_folder(shell, &folder)?;
    Ok(folder)
}
