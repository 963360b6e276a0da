//! Decides where a sandboxed command may write.

use std::fs;
use std::path::{Path, PathBuf};

use super::Scope;
use super::repository::git_folder;
use crate::policy::Policy;
use crate::shells::{Kind, paths};
use crate::sys::Confinement;

const DEVICES: &[&str] = &[
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/shm",
];

/// Downloads and locks, but not `~/.cargo/bin` or cargo's settings, which would run code outside the sandbox.
const CARGO_FOLDERS: &[&str] = &["registry", "git"];
const CARGO_FILES: &[&str] = &[".package-cache", ".package-cache-mutate", ".global-cache"];
const CACHES_IN_HOME: &[&str] = &[".cache", ".npm"];

pub(super) fn confinement(scope: &Scope, policy: &Policy) -> Option<Confinement> {
    let sandbox = &scope.settings.sandbox;
    let writable = sandbox.confines_writes.then(|| {
        let projects = projects(scope, policy);
        let mut writable: Vec<_> = projects.iter().flat_map(|project| git_folder(project)).collect();
        let scratch = scratch_places(scope);
        writable.extend(projects.into_iter().chain(sandbox.writable.iter().cloned()));
        writable.extend(scratch.iter().map(|place| paths::real(place)));
        let detours = scratch.iter().flat_map(|place| paths::detours(place)).chain(sandbox.detours.iter().cloned());
        immovable(writable, &detours.collect::<Vec<_>>())
    });
    (writable.is_some() || !sandbox.network).then_some(Confinement { writable, network: sandbox.network })
}

/// Refuses to draw the sandbox, by default, around a folder so wide that it would protect nothing.
pub(super) fn check_default_folder(scope: &Scope, shell: impl FnOnce() -> Option<Kind>) -> Result<(), String> {
    let is_confined_already = scope.inherited.confinements.iter().any(|it| it.writable.is_some());
    if !scope.settings.sandbox.confines_writes || is_confined_already {
        return Ok(());
    }
    let folder = paths::real(&scope.first_directory);
    let homes = [scope.variables.home(), std::env::home_dir()].into_iter().flatten();
    let own = scope.settings.own_folders.iter().map(|own| (own.clone(), "shellkeep's settings or history"));
    let mut precious = homes.map(|home| (home, "your home folder")).chain(own);
    match precious.find(|(place, _)| paths::real(place).starts_with(&folder)) {
        Some((_, what)) if !scope.policy(shell()).restricts_dirs() => Err(format!(
            "the session starts in {}, so the sandbox would leave {what} writable; name the project's folder with \
             --allowed-dir DIR",
            folder.display()
        )),
        _ => Ok(()),
    }
}

/// Without the places that a command could move with a link: those inside another, or reached through a link there.
fn immovable(mut places: Vec<PathBuf>, detours: &[paths::Detour]) -> Vec<PathBuf> {
    let is_writable = |path: &Path| places.iter().any(|place| path.starts_with(place));
    let moved: Vec<_> = detours.iter().filter(|detour| is_writable(&detour.link)).map(|it| &it.destination).collect();
    places.retain(|place| !moved.contains(&place));
    places.sort();
    places.dedup_by(|inner, outer| inner.starts_with(outer));
    places
}

/// Rules cannot name a folder that does not exist, and a tool cannot create its own cache from inside.
pub(super) fn create_caches(scope: &Scope) {
    // From inside a run, HOME is whatever that run says.
    let is_wanted = scope.settings.sandbox.confines_writes && !scope.inherited.is_restricted();
    let Some(home) = scope.variables.home().filter(|_| is_wanted) else { return };
    let cargo = cargo_home(scope).filter(|cargo| cargo.is_dir());
    let in_cargo = cargo.iter().flat_map(|cargo| CARGO_FOLDERS.iter().map(|name| cargo.join(name)));
    for folder in CACHES_IN_HOME.iter().map(|name| home.join(name)).chain(in_cargo) {
        let _ = fs::create_dir(folder);
    }
}

/// The folders that lie within both lists.
pub(super) fn common(first: Vec<PathBuf>, second: Vec<PathBuf>) -> Vec<PathBuf> {
    let inside = |folders: &[PathBuf], roots: &[PathBuf]| -> Vec<PathBuf> {
        folders.iter().filter(|folder| roots.iter().any(|root| folder.starts_with(root))).cloned().collect()
    };
    let mut folders = [inside(&first, &second), inside(&second, &first)].concat();
    folders.sort();
    folders.dedup();
    folders
}

fn projects(scope: &Scope, policy: &Policy) -> Vec<PathBuf> {
    let lists = || policy.layers.iter().map(|rules| rules.allowed_dirs.clone());
    let decisive = if scope.settings.sandbox.is_owners { lists().next().flatten() } else { lists().flatten().next() };
    lists().flatten().fold(decisive.unwrap_or_else(|| vec![scope.first_directory.clone()]), common)
}

fn cargo_home(scope: &Scope) -> Option<PathBuf> {
    scope.variables.get("CARGO_HOME").map(PathBuf::from).or_else(|| Some(scope.variables.home()?.join(".cargo")))
}

fn scratch_places(scope: &Scope) -> Vec<PathBuf> {
    let temp = scope.variables.get("TMPDIR").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let mut places = vec![temp.unwrap_or_else(|| "/tmp".into())];
    places.extend(DEVICES.iter().map(PathBuf::from));
    places.extend(scope.variables.home().iter().flat_map(|home| CACHES_IN_HOME.iter().map(|name| home.join(name))));
    let in_cargo = CARGO_FOLDERS.iter().chain(CARGO_FILES);
    places.extend(cargo_home(scope).iter().flat_map(|cargo| in_cargo.clone().map(|name| cargo.join(name))));
    places
}
