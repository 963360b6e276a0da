//! One source of settings, with its paths resolved.

use std::path::{Path, PathBuf};

use super::{RuleKeys, SettingsFile};
use crate::policy::Rules;
use crate::shells::{Kind, paths};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    /// Named in refusals.
    pub(super) origin: String,
    pub(super) keys: SettingsFile,
    /// The links through which its folders were reached.
    pub(super) detours: Vec<paths::Detour>,
}

impl Layer {
    /// Resolves the paths in `keys`. Relative ones start from `base`, and without one they are an error.
    pub fn new(origin: &str, mut keys: SettingsFile, base: Option<&Path>, home: Option<&Path>) -> Result<Self, String> {
        check_operators(origin, &keys)?;
        let mut detours = Vec::new();
        let shells = keys.shells.values_mut().map(|shell| &mut shell.rules);
        let allowed = shells.chain([&mut keys.rules]).filter_map(|rules| rules.allowed_dirs.as_mut());
        for path in allowed.chain([&mut keys.sandbox.writable]).flat_map(|list| &mut list.0) {
            let given = paths::with_home(&path.to_string_lossy(), home);
            let resolved = paths::resolve(Kind::GitBash, "/", base.unwrap_or(Path::new("")), &given);
            detours.extend(paths::detours(&base.unwrap_or(Path::new("")).join(&given)));
            let is_anchored = !given.is_empty() && (base.is_some() || Path::new(&given).has_root());
            *path = resolved
                .filter(|_| is_anchored)
                .ok_or_else(|| format!("{origin}: the folder {given:?} must be absolute or start with ~"))?;
        }
        for program in keys.shells.values_mut().filter_map(|shell| shell.program.as_mut()) {
            *program = PathBuf::from(paths::with_home(&program.to_string_lossy(), home));
        }
        for (name, profile) in &keys.profiles {
            let is_odd = |(name, value): &(&String, &String)| {
                name.is_empty() || name.contains(['=', '\0']) || value.contains('\0')
            };
            if let Some((variable, _)) = profile.env.iter().find(is_odd) {
                return Err(format!("{origin}: profile {name} cannot set the variable {variable:?}"));
            }
        }
        Ok(Self { origin: origin.to_owned(), keys, detours })
    }

    /// The rules for one shell. Its own replace this layer's general ones, except that denials add up.
    pub(super) fn rules(&self, shell: Option<Kind>) -> Rules {
        let (general, none) = (&self.keys.rules, RuleKeys::default());
        let own = shell.and_then(|kind| self.keys.shells.get(&kind)).map_or(&none, |shell| &shell.rules);
        let operators = own.blocked_operators.as_ref().or(general.blocked_operators.as_ref());
        Rules {
            allow: own.allow.as_ref().or(general.allow.as_ref()).map(|list| list.0.clone()),
            deny: [&general.deny.0[..], &own.deny.0].concat(),
            blocked_operators: operators.map(|list| list.0.clone()).unwrap_or_default(),
            blocked_arguments: [&general.blocked_arguments.0[..], &own.blocked_arguments.0].concat(),
            max_command_length: own.max_command_length.or(general.max_command_length).map(Into::into),
            allowed_dirs: own.allowed_dirs.as_ref().or(general.allowed_dirs.as_ref()).map(|list| list.0.clone()),
            origin: self.origin.clone(),
        }
    }
}

/// An entry that could never match would protect nothing.
fn check_operators(origin: &str, keys: &SettingsFile) -> Result<(), String> {
    let rules = keys.shells.values().map(|shell| &shell.rules).chain([&keys.rules]);
    let mut operators = rules.filter_map(|rules| rules.blocked_operators.as_ref()).flat_map(|list| &list.0);
    match operators.find(|operator| operator.trim().contains(char::is_whitespace)) {
        Some(several) => Err(format!("{origin}: {several:?} is more than one operator; separate them with commas")),
        None => Ok(()),
    }
}
