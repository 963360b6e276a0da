//! `get_current_directory`, `set_current_directory` and `validate_directories`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::{Call, Effect, RawArguments, ToolSpec};
use crate::report::Reply;
use crate::session::{Scope, Session};
use crate::shells::Kind;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoArguments {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Destination {
    pub path: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Candidates {
    pub directories: Vec<String>,
    pub shell: Option<Kind>,
}

pub fn get_spec() -> ToolSpec {
    ToolSpec::new("get_current_directory", Effect::ReadOnly, "Show the session's folder.")
}

pub fn set_spec() -> ToolSpec {
    ToolSpec::new("set_current_directory", Effect::Harmless, "Set the folder for this session's later commands.")
        .required("path", "string", "")
}

/// The tool is offered only while some folders are off limits.
pub fn validate_spec(scope: &Scope) -> Option<ToolSpec> {
    let restricts = scope.settings.shells.keys().any(|kind| scope.policy(Some(*kind)).restricts_dirs());
    restricts.then(|| {
        ToolSpec::new("validate_directories", Effect::ReadOnly, "Check whether commands may run in these folders.")
            .required("directories", "array", "")
            .optional("shell", "string", "")
    })
}

pub(super) async fn get(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    arguments.parse::<NoArguments>()?;
    let known = |session: &Arc<Session>| session.last_good_scope().map(|scope| scope.known_path(&scope.directory));
    Ok(Reply::text(call.session.blocking(known).await?.to_string_lossy()))
}

pub(super) async fn set(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let Destination { path } = arguments.parse()?;
    Ok(call.blocking(move |call| changed(&call.session.change_directory(&path))).await)
}

/// The reply to a change of folder.
pub fn changed(outcome: &Result<PathBuf, String>) -> Reply {
    match outcome {
        Ok(directory) => Reply::text(format!("Current directory changed to: {}", directory.display())),
        Err(why) => Reply::error(format!("Failed to change directory: {why}")),
    }
}

pub(super) async fn validate(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let Candidates { directories, shell } = arguments.parse()?;
    let check = move |session: &Session| {
        let scope = session.scope()?;
        let refusal = |path: &String| match scope.resolve(shell, path) {
            Err(problem) => Some(problem),
            Ok(folder) => {
                let named = if folder == Path::new(path) { String::new() } else { format!("{path}: ") };
                scope.check_folder(shell, &folder).err().map(|refusal| format!("{named}{refusal}"))
            }
        };
        match directories.iter().filter_map(refusal).collect::<Vec<_>>() {
            refusals if refusals.is_empty() => Ok(Reply::text("All of these folders are allowed.")),
            refusals => Err(refusals.join("\n")),
        }
    };
    call.session.blocking(move |session| check(session)).await
}
