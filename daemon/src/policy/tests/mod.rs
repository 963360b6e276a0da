//! The rules against tables of spellings, and against real shells.

#[cfg(unix)]
mod differential;
mod hostile;
mod settings;
mod tables;

use std::path::{Component, Path, PathBuf};

use super::*;
use crate::syntax::DEFAULT_MAX_NESTING;

/// A project folder with `a.txt`, `sub/deep`, `other`, and on Unix links: `out` leaves it and `in` is `sub/deep`.
struct Project {
    _scratch: tempfile::TempDir,
    root: PathBuf,
}

impl Project {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap().join("project");
        for folder in ["sub/deep", "other", "../outside"] {
            std::fs::create_dir_all(root.join(folder)).unwrap();
        }
        std::fs::write(root.join("a.txt"), "one\ntwo\n").unwrap();
        #[cfg(unix)]
        for (target, link) in [("../outside", "out"), ("sub/deep", "in")] {
            std::os::unix::fs::symlink(target, root.join(link)).unwrap();
        }
        Self { _scratch: scratch, root }
    }

    fn judge(&self, policy: &Policy, grammar: Grammar, command: &str) -> Result<(), Refusal> {
        self.judge_with(policy, command, |context| context.grammar = grammar)
    }

    fn judge_with(&self, policy: &Policy, command: &str, adjust: impl Fn(&mut Context)) -> Result<(), Refusal> {
        let variable = |name: &str| match name {
            "HOME" => Some("/home/dev".to_owned()),
            "TOOLS" => Some("/opt/tools".to_owned()),
            "PATH" => Some("/usr/bin:/bin".to_owned()),
            _ => None,
        };
        let mut context = Context {
            grammar: Grammar::Bash,
            cwd: &self.root,
            pwd: &self.root,
            home: None,
            variable: &variable,
            resolve: &resolve,
            is_dir: &Path::is_dir,
            windows: false,
            interactive: false,
            max_nesting: DEFAULT_MAX_NESTING,
        };
        adjust(&mut context);
        policy.judge(command, &context)
    }
}

fn resolve(base: &Path, path: &str) -> Option<PathBuf> {
    let mut real = PathBuf::new();
    for component in base.join(path).components() {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
            real = dunce::canonicalize(&real).unwrap_or(real);
        }
    }
    Some(real)
}

/// How many scripts a generated test makes, and from which seed. Set the variables for a longer search.
fn count_and_seed(count: u64) -> (u64, u64) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    (setting("SHELLKEEP_TEST_SCRIPTS", count), setting("SHELLKEEP_TEST_SEED", 4))
}

fn list(text: &str) -> Vec<Rule> {
    Rule::parse_list(text).unwrap()
}

fn allowing(text: &str) -> Rules {
    Rules { allow: Some(list(text)), origin: "--allow".into(), ..Rules::default() }
}

fn denying(text: &str) -> Rules {
    Rules { deny: list(text), origin: "--deny".into(), ..Rules::default() }
}

fn policy<const N: usize>(layers: [Rules; N]) -> Policy {
    Policy { layers: layers.into() }
}
