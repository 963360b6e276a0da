//! wcli0's `get_current_directory`, `set_current_directory` and `validate_directories`. Every call blocks.

use serde_json::json;

use super::state::Wcli0;
use super::wording::with_metadata;
use crate::report::Reply;
use crate::session::{Scope, Session, list_folders};
use crate::shells::paths;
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
    let outcome = session.change_directory(&dialect.local_path(None, &path));
    let metadata = match &outcome {
        Ok(folder) => json!({"previousDirectory": current(&scope), "newDirectory": folder.to_string_lossy()}),
        Err(_) => json!({"requestedDirectory": path}),
    };
    Ok(with_metadata(directory::changed(&outcome), metadata))
}

pub fn validate(dialect: &Wcli0, session: &Session, arguments: RawArguments) -> Result<Reply, RpcError> {
    let scope = session.scope().map_err(RpcError::internal)?;
    let check = || {
        let Candidates { directories: mut outside, shell } = arguments.parse::<Candidates>()?;
        shell.map(|kind| scope.shell(Some(kind))).transpose()?;
        let resolve = |path: &str| scope.resolve(shell, &dialect.local_path(shell, path));
        outside.retain(|path| !resolve(path).is_ok_and(|folder| scope.check_folder(shell, &folder).is_ok()));
        if outside.is_empty() {
            return Ok((Reply::text("All specified directories are valid and within allowed paths."), json!({})));
        }
        let (named, allowed) = (outside.join(", "), list_folders(&scope.allowed_folders(shell).unwrap_or_default()));
        let text = format!("These directories are outside the allowed paths: {named}. Allowed paths: {allowed}.");
        Ok((Reply::error(text), json!({"invalidDirectories": outside, "shell": shell})))
    };
    let (reply, metadata) = check().unwrap_or_else(|problem: String| (Reply::error(problem), json!({})));
    Ok(with_metadata(reply, metadata))
}
