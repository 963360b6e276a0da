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
    let is_still_listed = folders.root.as_ref().is_some_and(|root| folders.roots.contains(root));
    // A root that is added or removed further down the list is no move.
    if earlier == folders.roots || (is_still_listed && earlier.first() == folders.roots.first()) {
        return;
    }
    let spelled = if earlier.is_empty() { first_project(listed, start) } else { &listed[0] };
    let (root, directory) = (paths::real(spelled), paths::real(folders.directory.0.as_ref()));
    // Some clients name `/` or the home folder when they have no project. Neither session nor sandbox may grow to that.
    let is_too_wide = scope.sandbox().precious_in(&root).is_some();
    // A worktree that the client started in, and has left, may lie inside the new root too.
    let is_start_root = start.starts_with(&root)
        && (is_too_wide || folders.start_root.get_or_insert_with(|| OsText(root.clone().into())).0 == root);
    let target = if is_start_root && start.is_dir() { start } else { &root };
    let known_directory = scope.known_path(&directory).to_string_lossy().into_owned();
    if target != start && scope.check_folder(None, target).is_err() {
        let root = spelled.to_string_lossy().into_owned();
        folders.news = Some(RootNews::Forbidden { root, directory: known_directory });
        return;
    }
    let project = if is_too_wide { target } else { &root };
    let has_changed = project != scope.project;
    (folders.project, folders.root) = (Some(OsText(project.into())), Some(OsText(spelled.into())));
    scope.root = Some(spelled.clone());
    let known_target = scope.known_path(target).to_string_lossy().into_owned();
    if target == directory {
        // Session and client are together again, so untold news of their parting is dropped.
        folders.news.take_if(|news| !matches!(news, RootNews::Followed { .. }));
    } else if folders.follows_root || !directory.is_dir() {
        (folders.directory, folders.follows_root) = (OsText(target.into()), true);
        folders.news = Some(RootNews::Followed { directory: known_target });
    } else if has_changed && !(earlier.is_empty() && directory.starts_with(&root)) {
        folders.news = Some(RootNews::Stayed { root: known_target, directory: known_directory });
    }
}

/// The first root, unless the client started us in another, as an editor with several folders may. That reason is void
/// if the first lies inside the folder where we were started: the client has moved there since.
fn first_project<'a>(listed: &'a [PathBuf], start: &Path) -> &'a PathBuf {
    let has_moved = paths::real(&listed[0]).starts_with(start);
    listed.iter().find(|root| !has_moved && start.starts_with(paths::real(root))).unwrap_or(&listed[0])
}
