//! Follows the client's roots: the folders that it has open, the first of which is taken for the project.

use std::path::{Path, PathBuf};

use shellkeep_link::hello::OsText;

use super::folders::{Folders, RootNews};
use super::scope::Scope;
use super::state::Session;
use crate::shells::paths;

impl Session {
    /// Whether there is nothing to follow in these roots. Does not block.
    pub fn knows_roots(&self, listed: &[PathBuf]) -> bool {
        listed.is_empty() || self.memory.folders().roots.iter().map(|root| &root.0).eq(listed)
    }

    /// Takes the client's present roots. Those that are no folder on this machine are passed over. Blocks.
    pub fn follow_roots(&self, mut listed: Vec<PathBuf>) {
        listed.retain(|root| root.is_dir());
        // Under broken settings no command runs, and the roots are taken when they are mended.
        let Some(scope) = self.scope().ok().filter(|_| !listed.is_empty()) else { return };
        self.memory.change_folders(|folders| follow(folders, &listed, &paths::real(&self.client.directory), scope));
    }
}

fn follow(folders: &mut Folders, listed: &[PathBuf], start: &Path, mut scope: Scope) {
    let earlier = std::mem::replace(&mut folders.roots, listed.iter().map(|root| OsText(root.into())).collect());
    if earlier == folders.roots {
        return;
    }
    let has_new_first = !earlier.is_empty() && !earlier.contains(&folders.roots[0]);
    let spelled = project_among(listed, start, has_new_first);
    let (root, directory) = (paths::real(spelled), paths::real(folders.directory.0.as_ref()));
    let target = if start.starts_with(&root) { start } else { &root };
    let known_directory = scope.known_path(&directory).to_string_lossy().into_owned();
    if target != start && scope.check_folder(None, target).is_err() {
        let root = spelled.to_string_lossy().into_owned();
        folders.news = Some(RootNews::Forbidden { root, directory: known_directory });
        return;
    }
    // Some clients name `/` or the home folder when they have no project. The sandbox must not grow to that.
    let project = if scope.sandbox().precious_in(&root).is_some() { target } else { &root };
    let has_changed = project != scope.project;
    (folders.project, folders.root) = (Some(OsText(project.into())), Some(OsText(spelled.into())));
    scope.root = Some(spelled.clone());
    let known_target = scope.known_path(target).to_string_lossy().into_owned();
    if target == directory {
        // Any news that is still untold is no longer true.
        folders.news.take_if(|news| !matches!(news, RootNews::Followed { .. }));
    } else if folders.follows_root || !directory.is_dir() {
        (folders.directory, folders.follows_root) = (OsText(target.into()), true);
        folders.news = Some(RootNews::Followed { directory: known_target });
    } else if has_changed && !(earlier.is_empty() && directory.starts_with(&root)) {
        folders.news = Some(RootNews::Stayed { root: known_target, directory: known_directory });
    }
}

/// The first root, unless the client started us in another, as an editor with several folders may. That reason is void
/// once the client has moved: into a new first root, or one that lies inside the folder where it started us.
fn project_among<'a>(listed: &'a [PathBuf], start: &Path, has_new_first: bool) -> &'a PathBuf {
    let has_moved = has_new_first || paths::real(&listed[0]).starts_with(start);
    listed.iter().find(|root| !has_moved && start.starts_with(paths::real(root))).unwrap_or(&listed[0])
}
