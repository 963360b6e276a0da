//! All the filters, built in and the user's, and how one is found by command, by name or by output.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use foldhash::HashMap;

use super::command::Invocation;
use super::filter::{Filter, FilterError};

macro_rules! embed {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../../../config/filters/", $name, ".toml")))),*]
    };
}

/// The built-in filters' names and texts. They are listed, since their folder also holds the fixtures.
const SOURCES: &[(&str, &str)] = embed!(
    "ansible" "answers" "apt" "biome" "brew" "cargo" "cargo-run" "cmake" "common" "composer" "conda" "configure" "cpan"
    "ctest" "curl" "docker-build" "docker-compose" "docker-run" "dotnet" "eslint" "gcc" "git-transfer"
    "github-actions" "go" "gradle" "helm" "javac" "jest" "kubectl-apply" "logs" "make" "make-targets" "mix" "mvn"
    "mypy" "nextest" "ninja" "node-test" "npm" "ping" "pio" "pip" "pnpm" "poetry" "prove" "pytest" "quarto" "rsync"
    "ruff" "runners" "scripts" "shopify" "swift" "tap" "tar" "terraform" "tsc" "uv" "vitest" "wget" "yarn" "zip"
);

static BUILTIN: LazyLock<Collection> = LazyLock::new(|| {
    let parse =
        |(name, source): &(&str, &str)| Filter::parse(Path::new(name), source, false).expect("checked by a test");
    Collection::new(SOURCES.iter().map(parse).collect())
});

/// The filters from one source, built in or the user's, indexed for look-up.
#[derive(Debug)]
struct Collection {
    filters: Vec<Filter>,
    /// Every entry of `commands`, and the filter that it belongs to.
    by_program: HashMap<String, Vec<(Invocation, usize)>>,
    /// Every `recognise` text, and the filter that each belongs to.
    signatures: OnceLock<Option<(AhoCorasick, Vec<usize>)>>,
}

impl Collection {
    fn new(filters: Vec<Filter>) -> Self {
        let mut by_program: HashMap<String, Vec<_>> = HashMap::default();
        for (number, filter) in filters.iter().enumerate() {
            for command in &filter.spec.commands {
                let words: Vec<String> = command.get_ref().split_whitespace().map(str::to_owned).collect();
                if let Some(pattern) = Invocation::new(&words) {
                    by_program.entry(pattern.program.clone()).or_default().push((pattern, number));
                }
            }
        }
        Self { filters, by_program, signatures: OnceLock::new() }
    }

    /// The filter that names most of the invocation's words.
    fn for_command(&self, invocation: &Invocation) -> Option<&Filter> {
        let matching = self.by_program.get(&invocation.program)?.iter().filter(|(it, _)| invocation.matches(it));
        matching.max_by_key(|(pattern, _)| pattern.arguments.len()).map(|(_, number)| &self.filters[*number])
    }

    fn recognised<'a>(&self, lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &Filter> {
        let signatures = self.signatures.get_or_init(|| {
            let numbered = self.filters.iter().enumerate();
            let (texts, owners): (Vec<_>, Vec<_>) = numbered
                .flat_map(|(number, filter)| filter.spec.recognise.iter().map(move |text| (text.get_ref(), number)))
                .unzip();
            Some((AhoCorasick::new(texts).ok()?, owners))
        });
        let mut seen = vec![false; self.filters.len()];
        if let Some((searcher, owners)) = signatures {
            lines.flat_map(|line| searcher.find_iter(line)).for_each(|found| seen[owners[found.pattern()]] = true);
        }
        self.filters.iter().zip(seen).filter_map(|(filter, seen)| seen.then_some(filter))
    }
}

/// The built-in filters behind the user's own. Cheap to clone.
#[derive(Debug, Clone, Default)]
pub struct Filters {
    user: Option<Arc<Collection>>,
}

impl Filters {
    /// The built-in filters alone. Nothing is parsed or compiled until some output needs it.
    pub fn builtin() -> Self {
        Self::default()
    }

    /// Adds the user's filters, each given as its path and text. One with a built-in filter's name takes its place.
    pub fn with_user(files: &[(PathBuf, String)]) -> Result<Self, FilterError> {
        let sources = || files.iter().map(|(file, source)| (file, source.trim_start_matches('\u{feff}')));
        let filters =
            sources().map(|(file, source)| Filter::parse(file, source, true)).collect::<Result<Vec<_>, _>>()?;
        let names = || filters.iter().map(|filter| filter.name.as_str()).chain(SOURCES.iter().map(|(name, _)| *name));
        for (filter, (file, source)) in filters.iter().zip(sources()) {
            filter.check(file, source, |wanted| names().any(|name| name.eq_ignore_ascii_case(wanted.trim())))?;
        }
        Ok(Self { user: (!filters.is_empty()).then(|| Arc::new(Collection::new(filters))) })
    }

    /// A user's filter whose patterns have not been checked.
    #[cfg(test)]
    pub fn unchecked(filter: Filter) -> Self {
        Self { user: Some(Arc::new(Collection::new(vec![filter]))) }
    }

    pub(in crate::compress) fn named(&self, name: &str) -> Option<&Filter> {
        self.own().chain(&BUILTIN.filters).find(|filter| filter.name.eq_ignore_ascii_case(name.trim()))
    }

    pub(super) fn for_command(&self, invocation: &Invocation) -> Option<&Filter> {
        let own = self.user.as_ref().and_then(|own| own.for_command(invocation));
        own.or_else(|| BUILTIN.for_command(invocation).filter(|filter| !self.is_replaced(filter)))
    }

    /// The filters whose `recognise` texts occur in these lines.
    pub(super) fn recognised<'a>(&self, lines: impl Iterator<Item = &'a str> + Clone) -> Vec<&Filter> {
        let own = self.user.iter().flat_map(|own| own.recognised(lines.clone()));
        own.chain(BUILTIN.recognised(lines.clone()).filter(|filter| !self.is_replaced(filter))).collect()
    }

    fn own(&self) -> impl Iterator<Item = &Filter> {
        self.user.iter().flat_map(|own| &own.filters)
    }

    fn is_replaced(&self, builtin: &Filter) -> bool {
        self.own().any(|filter| filter.name == builtin.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_in_the_folder_is_embedded_and_sound() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/config/filters")).unwrap();
        let files = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = files.filter_map(|file| file.strip_suffix(".toml").map(str::to_owned)).collect();
        names.sort();
        assert_eq!(names, SOURCES.iter().map(|(name, _)| *name).collect::<Vec<_>>());
        for (filter, (name, source)) in BUILTIN.filters.iter().zip(SOURCES) {
            filter.check(Path::new(name), source, |used| names.iter().any(|name| name == used)).unwrap();
        }
    }

    #[test]
    fn no_command_is_claimed_twice() {
        let mut claimed = std::collections::HashSet::new();
        for command in BUILTIN.filters.iter().flat_map(|filter| &filter.spec.commands) {
            assert!(claimed.insert(command.get_ref()), "{command:?}");
        }
    }
}
