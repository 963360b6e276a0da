//! The projects in which something has run.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Serialize;

use super::{Failure, Web};
use crate::model::RunId;
use crate::shells::paths;

const MOST_PROJECTS: usize = 200;

#[derive(Serialize)]
pub(super) struct Project {
    directory: PathBuf,
    runs: u64,
    #[serde(skip)]
    newest: RunId,
}

/// The most recently used first. A project is a repository, or else the topmost folder in which something ran.
pub(super) async fn list(State(web): State<Arc<Web>>) -> Result<Json<Vec<Project>>, Failure> {
    web.daemon.runs.archiver.flush().await;
    let list = |web: &Web| {
        let runs = &web.daemon.runs;
        let mut folders = runs.store.directories()?;
        folders.extend(runs.live().iter().map(|run| (run.header.directory.clone().into(), 1, run.header.id)));
        // A folder then comes before those below it.
        folders.sort();
        // The home folder holds projects, even if it is a repository itself.
        let home = std::env::home_dir().map(|home| paths::real(&home)).unwrap_or_default();
        let mut projects = BTreeMap::<PathBuf, Project>::new();
        for (folder, count, id) in folders {
            let mut around = folder.ancestors().take_while(|it| !home.starts_with(it) && it.parent().is_some());
            let repository = around.clone().find(|it| it.join(".git").exists());
            let directory =
                repository.or(around.find(|it| projects.contains_key(*it))).map_or(folder.clone(), Path::to_owned);
            let project = projects.entry(directory.clone()).or_insert(Project { directory, runs: 0, newest: id });
            (project.runs, project.newest) = (project.runs + count, project.newest.max(id));
        }
        let mut projects: Vec<_> = projects.into_values().collect();
        projects.sort_by_key(|project| Reverse(project.newest));
        projects.truncate(MOST_PROJECTS);
        Ok(Json(projects))
    };
    web.blocking(list).await
}
