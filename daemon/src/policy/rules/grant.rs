//! Everything that binds a run: its rules and its sandbox. Connections from inside the run inherit it.

use serde::{Deserialize, Serialize};

use crate::policy::Policy;
use crate::sys::Confinement;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grant {
    pub policy: Policy,
    pub confinements: Vec<Confinement>,
}

impl Grant {
    pub fn is_restricted(&self) -> bool {
        self.policy.is_restricted() || !self.confinements.is_empty()
    }

    /// Adds what `other` has and this lacks.
    pub fn tighten(&mut self, other: &Grant) {
        add_missing(&mut self.policy.layers, &other.policy.layers);
        add_missing(&mut self.confinements, &other.confinements);
    }

    /// Whether this forbids everything that `other` forbids.
    pub fn is_at_least_as_strict_as(&self, other: &Grant) -> bool {
        let own = || self.confinements.iter();
        let is_implied = |theirs: &Confinement| {
            let writes_within = |wide: &Vec<std::path::PathBuf>| {
                let mut own_paths = own().filter_map(|layer| layer.writable.as_ref());
                own_paths.any(|paths| paths.iter().all(|path| wide.iter().any(|root| path.starts_with(root))))
            };
            (theirs.network || own().any(|layer| !layer.network)) && theirs.writable.as_ref().is_none_or(writes_within)
        };
        self.policy.is_at_least_as_strict_as(&other.policy) && other.confinements.iter().all(is_implied)
    }
}

fn add_missing<T: Clone + PartialEq>(own: &mut Vec<T>, others: &[T]) {
    for other in others {
        if !own.contains(other) {
            own.push(other.clone());
        }
    }
}
