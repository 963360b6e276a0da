//! Decides where a sandboxed command may write.

use std::fs;
use std::path::{Path, PathBuf};

use super::repository::git_folder;
use crate::config::Settings;
use crate::environ::Variables;
use crate::policy::{Grant, Policy};
use crate::shells::paths;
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

/// What a session's sandbox is drawn from.
pub struct Plan<'a> {
    pub settings: &'a Settings,
    /// The client's root, or else the folder in which the session began.
    pub project: &'a Path,
    pub variables: &'a Variables,
    /// The rules of the run that the session was started in.
    pub inherited: &'a Grant,
}

impl Plan<'_> {
    /// What to enforce on a run under `policy`. `None` if the settings ask for no sandbox.
    pub fn confinement(&self, policy: &Policy) -> Option<Confinement> {
        let sandbox = &self.settings.sandbox;
        let writable = sandbox.confines_writes.then(|| {
            let (projects, scratch) = (self.projects(policy), self.scratch_places());
            let mut writable: Vec<_> = projects.iter().flat_map(|project| git_folder(project)).collect();
            writable.extend(projects.into_iter().chain(sandbox.writable.iter().cloned()));
            writable.extend(scratch.iter().map(|place| paths::real(place)));
            let detours = scratch.iter().flat_map(|place| paths::detours(place)).chain(sandbox.detours.iter().cloned());
            immovable(writable, &detours.collect::<Vec<_>>())
        });
        (writable.is_some() || !sandbox.network).then_some(Confinement { writable, network: sandbox.network })
    }

    /// Refuses to draw the sandbox, by default, around a folder so wide that it would protect nothing.
    pub fn check_default_folder(&self, policy: impl FnOnce() -> Policy) -> Result<(), String> {
        let is_confined_already = self.inherited.confinements.iter().any(|it| it.writable.is_some());
        if !self.settings.sandbox.confines_writes || is_confined_already {
            return Ok(());
        }
        let folder = paths::real(self.project);
        match self.precious_in(&folder) {
            Some(what) if !policy().restricts_dirs() => Err(format!(
                "The session's project is {}, so the sandbox would leave {what} writable. The user must open a \
                 project's folder, or name one with --allowed-dir DIR.",
                folder.display()
            )),
            _ => Ok(()),
        }
    }

    /// What a resolved folder holds that no sandbox should leave writable, in words.
    pub fn precious_in(&self, folder: &Path) -> Option<&'static str> {
        let homes = [self.variables.home(), std::env::home_dir()].into_iter().flatten();
        let own = self.settings.own_folders.iter().map(|own| (own.clone(), "shellkeep's settings or history"));
        let mut precious = homes.map(|home| (home, "your home folder")).chain(own);
        precious.find(|(place, _)| paths::real(place).starts_with(folder)).map(|(_, what)| what)
    }

    /// Makes the tools' cache folders. The sandbox cannot allow a folder that does not exist, and a tool cannot create
    /// its own cache from inside.
    pub fn create_caches(&self) {
        // From inside a run, HOME is whatever that run says.
        let is_wanted = self.settings.sandbox.confines_writes && !self.inherited.is_restricted();
        let Some(home) = self.variables.home().filter(|_| is_wanted) else { return };
        let cargo = self.cargo_home().filter(|cargo| cargo.is_dir());
        let in_cargo = cargo.iter().flat_map(|cargo| CARGO_FOLDERS.iter().map(|name| cargo.join(name)));
        for folder in CACHES_IN_HOME.iter().map(|name| home.join(name)).chain(in_cargo) {
            let _ = fs::create_dir(folder);
        }
    }

    /// The allowed folders, or else the session's own. If the owner asked for the sandbox, a connection only narrows it.
    fn projects(&self, policy: &Policy) -> Vec<PathBuf> {
        let lists = || policy.layers.iter().map(|rules| rules.allowed_dirs.clone());
        let widest = if self.settings.sandbox.is_owners { lists().next().flatten() } else { lists().flatten().next() };
        lists().flatten().fold(widest.unwrap_or_else(|| vec![self.project.to_owned()]), paths::intersection)
    }

    fn cargo_home(&self) -> Option<PathBuf> {
        self.variables.get("CARGO_HOME").map(PathBuf::from).or_else(|| Some(self.variables.home()?.join(".cargo")))
    }

    fn scratch_places(&self) -> Vec<PathBuf> {
        let temp = self.variables.get("TMPDIR").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let mut places = vec![temp.unwrap_or_else(|| "/tmp".into())];
        places.extend(DEVICES.iter().map(PathBuf::from));
        places.extend(self.variables.home().iter().flat_map(|home| CACHES_IN_HOME.iter().map(|name| home.join(name))));
        let in_cargo = CARGO_FOLDERS.iter().chain(CARGO_FILES);
        places.extend(self.cargo_home().iter().flat_map(|cargo| in_cargo.clone().map(|name| cargo.join(name))));
        places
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
