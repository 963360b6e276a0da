//! `cd`, `pushd` and `popd` under allowed folders.

use std::path::{Path, PathBuf};

use crate::policy::rules::{brief, listed};
use crate::policy::values::{Argument, Fact, Place, Places, Shape, without_leading};
use crate::policy::{Judge, Refusal, Verdict};

/// Resolving a path asks the file system, which costs far more than judging a word.
const STEPS_PER_LOOKUP: usize = 50;

impl Judge<'_> {
    pub fn change_folder(&mut self, builtin: &str, arguments: &[Argument]) -> Verdict {
        self.state.note(Fact::FolderChanged);
        if !self.policy.restricts_dirs() {
            return Ok(());
        }
        let is_flag =
            |text: &str| text.len() > 1 && text.starts_with('-') && text[1..].chars().all(|c| "LPe".contains(c));
        let flags = arguments.iter().map_while(Argument::known).take_while(|text| is_flag(text)).count();
        let operands = without_leading("--", &arguments[flags..]);
        let edited =
            ["PWD", "OLDPWD", "DIRSTACK"].into_iter().any(|name| self.state.may_hold(Fact::Assigned(name.into())));
        let targets = match (builtin, operands) {
            _ if edited => vec![Shape::ANYTHING],
            ("popd", []) => return self.pop_folder(),
            ("cd" | "chdir", []) => self.variable("HOME"),
            ("cd" | "chdir" | "pushd", [target]) if !target.several => target.shapes.clone(),
            _ => vec![Shape::ANYTHING],
        };
        self.move_to(&targets, builtin == "pushd", true)
    }

    /// Judges the folder that a program such as `env -C` starts its command in.
    pub fn start_in(&mut self, folder: &Argument) -> Verdict {
        self.state.note(Fact::FolderChanged);
        if self.policy.restricts_dirs() {
            self.move_to(&folder.shapes, false, false)?;
            self.folders.failed = None;
        }
        Ok(())
    }

    /// Moves to one of `targets`. `pushes` is true of `pushd`, and `searches` of whatever looks in CDPATH.
    pub fn move_to(&mut self, targets: &[Shape], pushes: bool, searches: bool) -> Verdict {
        let (mut reached, mut failed) = (Places::new(), Places::new());
        for mut place in self.folders.current() {
            if self.folders.moves_any_time {
                place = Place::default();
            }
            for target in targets {
                self.spend(place.stack.len())?;
                let target = match target.exact() {
                    Some("-") => place.previous.as_deref().map(|previous| (Some("."), previous)),
                    Some(path) if !path.starts_with(['-', '+']) => Some((place.folder.as_deref(), path)),
                    _ => None,
                };
                let Some((from, path)) = target else { return Err(self.unknown_folder("the folder is computed")) };
                for (folder, is_certain) in self.arrivals(from, path, searches)? {
                    if !is_certain {
                        failed.insert(place.clone());
                    }
                    let mut stack = place.stack.clone();
                    stack.extend(pushes.then(|| place.folder.clone()));
                    reached.insert(Place { folder: Some(folder), previous: place.folder.clone(), stack });
                }
            }
        }
        // Code after `cd x ||` is judged even when the `cd` looks certain.
        (self.folders.places, self.folders.failed) =
            (reached.clone(), Some(if failed.is_empty() { reached } else { failed }));
        Ok(())
    }

    pub fn pop_folder(&mut self) -> Verdict {
        let popped = self.folders.current().into_iter().map(|mut place| match place.stack.pop() {
            Some(folder) => Place { folder, previous: place.folder, stack: place.stack },
            None => place,
        });
        self.folders.places = popped.collect();
        self.folders.moves_any_time |= self.deferred;
        Ok(())
    }

    /// Each folder that `cd path` may reach, and whether it is certain not to fail.
    fn arrivals(&mut self, from: Option<&str>, path: &str, searches: bool) -> Result<Vec<(String, bool)>, Refusal> {
        let Some(from) = from.or(is_absolute(path).then_some(".")) else {
            return Err(self.unknown_folder("the folder that it starts from is not known"));
        };
        let mut arrivals = self.arrivals_at(from, path)?;
        if searches && !is_absolute(path) && !matches!(path.split('/').next(), Some("." | "..")) {
            for search_path in self.variable("CDPATH") {
                let Some(entries) = search_path.exact() else { return Err(self.unknown_folder("CDPATH is computed")) };
                for candidate in
                    entries.split(':').filter(|entry| !entry.is_empty()).map(|entry| format!("{entry}/{path}"))
                {
                    if candidate.starts_with('~') {
                        return Err(self.unknown_folder("CDPATH is computed"));
                    } else if self.resolved(&join_paths(from, &candidate)).is_some_and(|real| self.exists(&real)) {
                        arrivals.extend(self.arrivals_at(from, &candidate)?);
                    }
                }
            }
        }
        Ok(arrivals)
    }

    /// Where `cd path` leads. The shell takes `link/..` as text and falls back to the link, so both must be allowed.
    fn arrivals_at(&mut self, from: &str, path: &str) -> Result<Vec<(String, bool)>, Refusal> {
        self.spend(from.len() + STEPS_PER_LOOKUP)?;
        let folder = join_paths(from, path);
        let followed = self
            .resolved(from)
            .and_then(|base| (self.context.resolve)(&base, if path.is_empty() { "." } else { path }));
        let (Some(real), Some(followed)) = (self.resolved(&folder), followed) else {
            return Err(self.unknown_folder(&format!("`{}` is not a path here", brief(path))));
        };
        for reached in [&real, &followed] {
            if let Some(rules) = self.layer(|rules| !rules.allows_dir(reached)) {
                let allowed = listed(rules.allowed_dirs.iter().flatten().map(|dir| dir.display()));
                let advice = format!("It can lead to {}. Allowed: {allowed}.", brief(&reached.to_string_lossy()));
                return Err(Refusal::new("the allowed folders", rules, &self.part).advise(advice));
            }
        }
        if self.folders.links && (self.folders.removes || !self.exists(&real)) {
            return Err(self.unknown_folder("the same command makes links"));
        }
        // `cd missing/../a` fails, even though `a` exists.
        let steps_back = path.trim_start_matches(['.', '/', '\\']).contains("..");
        let certain = self.exists(&real) && !self.folders.removes && !steps_back;
        let parents_differ = || self.resolved(&format!("{folder}/..")) != self.resolved(&join_paths(&folder, ".."));
        let is_behind_link = followed != real || parents_differ();
        let mut arrivals = vec![(folder, certain)];
        arrivals.extend(is_behind_link.then(|| (followed.to_string_lossy().into(), certain)));
        Ok(arrivals)
    }

    fn resolved(&self, folder: &str) -> Option<PathBuf> {
        (self.context.resolve)(self.context.cwd, folder)
    }

    fn exists(&self, real: &Path) -> bool {
        (self.context.is_dir)(real) || self.folders.made.iter().any(|made| made.starts_with(real))
    }

    fn unknown_folder(&self, why: &str) -> Refusal {
        match self.layer(|rules| rules.allowed_dirs.is_some()) {
            Some(rules) => {
                self.cannot_know("the allowed folders", rules, why, "write out the full path, or pass workingDir")
            }
            None => self.unreadable(why),
        }
    }

    /// The values that `$PWD` may have.
    pub fn current_folders(&mut self) -> Vec<Shape> {
        let mut places = self.folders.current();
        if !self.policy.restricts_dirs() && !self.state.may_hold(Fact::FolderChanged) {
            places.insert(Place { folder: Some(".".into()), ..Place::default() });
        }
        let spelled = |place: &Place| {
            let folder = place.folder.as_ref().filter(|_| !self.folders.moves_any_time)?;
            Some(Shape::exactly(join_paths(self.context.pwd.to_str().filter(|pwd| pwd.starts_with('/'))?, folder)))
        };
        let shapes: Option<Vec<_>> = places.iter().map(spelled).collect();
        shapes.filter(|shapes| !shapes.is_empty()).unwrap_or_else(|| vec![Shape::starting("/")])
    }

    /// Notes what a program does to folders that a later `cd` may count on.
    pub fn note_folder_changes(&mut self, program: &str, arguments: &[Argument]) {
        let removes_folders = |it: &Argument| it.may_start_with("-") && it.may_contain(&['r', 'R', 'd']);
        self.folders.removes |=
            matches!(program, "rmdir" | "mv") || (program == "rm" && arguments.iter().any(removes_folders));
        self.folders.links |= matches!(program, "ln" | "mklink");
        if program == "mkdir"
            && self.folders.places.len() == 1
            && let Some(Place { folder: Some(folder), .. }) = self.folders.places.first()
        {
            let parents = arguments.iter().any(|argument| argument.is("-p"));
            let paths = arguments.iter().filter_map(Argument::known).filter(|path| !path.starts_with('-'));
            let made = paths.filter_map(|path| self.resolved(&join_paths(folder, path)));
            let made: Vec<_> =
                made.filter(|real| parents || real.parent().is_some_and(|parent| self.exists(parent))).collect();
            self.folders.made.extend(made);
        }
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.as_bytes().get(1) == Some(&b':')
}

/// Joins two paths and takes `..` away as text, the way `cd` does.
fn join_paths(from: &str, path: &str) -> String {
    let whole = if is_absolute(path) { path.into() } else { format!("{from}/{path}") };
    let mut names: Vec<&str> = Vec::new();
    for (index, name) in whole.split('/').enumerate() {
        match name {
            "" | "." if index > 0 => {}
            ".." if names.len() > 1 && names.last().is_some_and(|last| *last != ".." && !last.contains('\\')) => {
                names.pop();
            }
            _ => names.push(name),
        }
    }
    if names == [""] { "/".into() } else { names.join("/") }
}
