//! What a session may do at this moment, and with which shell and folder. It needs no daemon.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::refusal::Refusal;
use crate::config::Settings;
use crate::environ::Variables;
use crate::policy::{Context, Grant, Policy};
use crate::shells::{Kind, Shell, paths};
use crate::{sandbox, sys};

/// The variable that carries a run's rules to any shellkeep started inside it, even one with another daemon.
/// It can only tighten.
pub(super) const GRANT_VARIABLE: &str = "SHELLKEEP_RULES";

/// The rules that these variables carry from an enclosing run.
pub fn grant_in(variables: &Variables) -> Result<Grant, String> {
    let parsed = variables.get(GRANT_VARIABLE).map(|json| serde_json::from_slice(json.as_encoded_bytes()));
    parsed.unwrap_or(Ok(Grant::default())).map_err(|error| format!("{GRANT_VARIABLE} is damaged: {error}"))
}

#[derive(Clone)]
pub struct Scope {
    pub settings: Arc<Settings>,
    /// The rules of the run that the session was started in.
    pub inherited: Grant,
    /// The client's root, or else where the session began. The sandbox is drawn around this, since the agent can move
    /// `directory`.
    pub project: PathBuf,
    /// That root as the client spells it, which may be through a link.
    pub root: Option<PathBuf>,
    pub directory: PathBuf,
    pub variables: Variables,
}

impl Scope {
    /// As a session would begin in this folder, outside any run.
    pub fn new(settings: Arc<Settings>, directory: &Path, variables: Variables) -> Self {
        let (project, directory) = (directory.to_owned(), directory.to_owned());
        Self { settings, inherited: Grant::default(), project, root: None, directory, variables }
    }

    pub fn check_usable(&self) -> Result<(), String> {
        if self.inherited.is_restricted() && self.settings.shells.values().any(|it| !it.is_owners) {
            return Err("inside a run that has rules, only the owner's settings can say how a shell is run".to_owned());
        }
        self.grant(None).confinements.iter().try_for_each(sys::sandbox::check)
    }

    /// The enabled shells that exist here, the default first.
    pub fn shells(&self) -> Vec<Shell> {
        let default = self.shell(None).ok();
        let others = Kind::ALL.into_iter().filter(|kind| default.as_ref().is_none_or(|shell| shell.kind != *kind));
        let others: Vec<_> = others.filter_map(|kind| self.locate(kind)).collect();
        default.into_iter().chain(others).collect()
    }

    pub fn shell(&self, wanted: Option<Kind>) -> Result<Shell, String> {
        let Some(kind) = wanted.or(self.settings.default_shell) else {
            // Passing over a shell whose program was chosen would pass over its rules too.
            let candidate = |kind: &Kind| match self.chosen_program(*kind) {
                Some(_) => Some(self.shell(Some(*kind))),
                None => self.locate(*kind).map(Ok),
            };
            let found = Kind::PREFERRED.iter().chain(&Kind::ALL).find_map(candidate);
            return found.unwrap_or_else(|| Err("No shell is both installed and enabled in the settings.".to_owned()));
        };
        self.locate(kind).ok_or_else(|| {
            let why = match self.chosen_program(kind) {
                Some(program) => format!("is set to run {}, which is not a program here", program.display()),
                None if self.settings.shells.contains_key(&kind) => "was not found here".to_owned(),
                None => "is turned off".to_owned(),
            };
            let others: Vec<_> =
                Kind::ALL.into_iter().filter(|it| self.locate(*it).is_some()).map(Kind::name).collect();
            format!("The shell {kind} {why}. Available: {}.", others.join(", "))
        })
    }

    pub fn chosen_program(&self, kind: Kind) -> Option<&Path> {
        self.settings.shells.get(&kind)?.program.as_deref()
    }

    fn locate(&self, kind: Kind) -> Option<Shell> {
        let settings = self.settings.shells.get(&kind)?;
        let program = kind.locate(settings.program.as_deref(), self.variables.get("PATH").unwrap_or_default())?;
        Some(Shell { kind, program, arguments: settings.arguments.clone() })
    }

    /// The rules for one shell, or with `None` the general ones.
    pub fn policy(&self, shell: Option<Kind>) -> Policy {
        let own = shell.and_then(|kind| self.settings.shells.get(&kind)).map_or(&self.settings.policy, |it| &it.policy);
        Policy { layers: [&own.layers[..], &self.inherited.policy.layers].concat() }
    }

    /// All that binds a run of this shell: the rules that restrict anything, and the sandbox.
    pub fn grant(&self, shell: Option<Kind>) -> Grant {
        let policy = self.policy(shell);
        let confinements = self.sandbox().confinement(&policy).into_iter().collect();
        let mut grant = self.inherited.clone();
        let restricting = policy.layers.into_iter().filter(|it| Policy { layers: vec![it.clone()] }.is_restricted());
        grant.tighten(&Grant { policy: Policy { layers: restricting.collect() }, confinements });
        grant
    }

    pub(super) fn sandbox(&self) -> sandbox::Plan<'_> {
        let Self { settings, project, variables, inherited, .. } = self;
        sandbox::Plan { settings, project, variables, inherited }
    }

    /// Where a path that was given for this shell leads from the session's folder.
    pub fn resolve(&self, shell: Option<Kind>, path: &str) -> Result<PathBuf, String> {
        let resolved =
            self.resolve_from(shell, &self.directory, &paths::with_home(path, self.variables.home().as_deref()));
        resolved.ok_or_else(|| format!("{path} is inside WSL; use a folder on a Windows drive."))
    }

    pub(super) fn resolve_from(&self, shell: Option<Kind>, base: &Path, path: &str) -> Option<PathBuf> {
        let settings = shell.and_then(|kind| self.settings.shells.get(&kind));
        let mount_point = settings.map_or(paths::DEFAULT_MOUNT_POINT, |it| &it.mount_point);
        paths::resolve(shell.unwrap_or(Kind::GitBash), mount_point, base, path)
    }

    /// A resolved folder as the user knows it: through the link by which the client or its shell opened the project.
    /// A shell keeps to that spelling when `PWD` has it. Windows has no such variable.
    pub fn known_path(&self, directory: &Path) -> PathBuf {
        let spellings = self.variables.get("PWD").map(Path::new).into_iter().chain(self.root.as_deref());
        let is_plain = |path: &Path| path.is_absolute() && !path.components().any(|it| it == Component::ParentDir);
        let mut links = spellings.filter(|path| cfg!(unix) && is_plain(path) && !directory.starts_with(path));
        let through = |link: &Path| Some(link.join(directory.strip_prefix(paths::real(link)).ok()?));
        links.find_map(through).map_or_else(|| directory.to_owned(), |path| path.components().collect())
    }

    /// `directory` must be resolved.
    pub fn check_folder(&self, shell: Option<Kind>, directory: &Path) -> Result<(), Refusal> {
        if self.policy(shell).allows_dir(directory) {
            return Ok(());
        }
        let allowed = self.allowed_folders(shell).unwrap_or_default();
        Err(Refusal::OutsideFolders { directory: directory.to_owned(), allowed })
    }

    /// `None` when folders are not restricted.
    pub fn allowed_folders(&self, shell: Option<Kind>) -> Option<Vec<PathBuf>> {
        self.policy(shell).layers.into_iter().filter_map(|rules| rules.allowed_dirs).reduce(paths::intersection)
    }

    /// The folders whose runs this session may see: those in which it could run something itself.
    pub fn visible_folders(&self) -> Option<Vec<PathBuf>> {
        let mut folders = self.allowed_folders(None)?;
        folders.extend(self.settings.shells.keys().filter_map(|kind| self.allowed_folders(Some(*kind))).flatten());
        folders.sort();
        folders.dedup();
        Some(folders)
    }

    pub fn can_see(&self, directory: &Path) -> bool {
        self.visible_folders().is_none_or(|roots| roots.iter().any(|root| directory.starts_with(root)))
    }

    /// The whole verdict on running `command` in `directory` with this scope's variables.
    pub fn judge(&self, shell: Kind, command: &str, directory: &Path, interactive: bool) -> Result<(), Refusal> {
        let limit = self.settings.limits.command_bytes.count();
        if command.len() > limit {
            return Err(Refusal::TooLong { bytes: command.len(), limit });
        }
        self.check_folder(Some(shell), directory)?;
        let home = std::env::home_dir();
        let context = Context {
            grammar: shell.grammar(),
            cwd: directory,
            pwd: &self.known_path(directory),
            home: home.as_deref(),
            variable: &|name| self.variables.get(name).map(|value| value.to_string_lossy().into_owned()),
            resolve: &|base, path| self.resolve_from(Some(shell), base, path),
            is_dir: &Path::is_dir,
            windows: shell.has_windows_names(),
            interactive,
            max_nesting: self.settings.limits.nesting,
        };
        self.policy(Some(shell)).judge(command, &context).map_err(Refusal::Rule)
    }
}
