//! What a command does to its shell's variables and functions.
//!
//! Loops, functions and traps run text out of order, so nothing here depends on order: a variable may hold any value
//! that any part of the command gives it. When an answer already given turns out too narrow, the command is judged again.

use std::collections::{HashMap, HashSet};

use super::{Argument, Shape, capped, widened};

/// Something that a part of the command does, mostly to the variable or function named.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Assigned(String),
    /// Given something other than the file names of a `for` loop.
    HoldsText(String),
    Function(String),
    Unset(String),
    Array(String),
    Associative(String),
    /// Used as an array where it may not have been declared associative.
    Indexed(String),
    FunctionsExported,
    /// Some quoted text would run a command if it were evaluated.
    QuotesSubstitution,
    FolderChanged,
    /// Some program starts with an environment other than the one we know.
    EnvironmentReplaced,
    /// stdout or stderr may be a file that was opened for reading.
    OutputReopened,
}

/// A file that an earlier part of the command writes.
pub struct WrittenFile {
    pub name: String,
    /// What is written, if the command spells it out.
    pub text: Option<String>,
}

#[derive(Default)]
pub struct State {
    values: HashMap<String, Vec<Shape>>,
    facts: HashSet<Fact>,
    /// Facts that this pass has relied on. If one of them changes, the pass is `stale` and is repeated.
    asked: HashSet<Fact>,
    /// Facts sure to hold at the point being judged, because the text that makes them has run.
    pub settled: Vec<Fact>,
    stale: bool,
    passes: usize,
}

impl State {
    pub fn note(&mut self, fact: Fact) {
        self.stale |= !self.facts.contains(&fact) && self.asked.contains(&fact);
        self.facts.insert(fact);
    }

    /// Whether any part of the command makes `fact` true.
    pub fn may_hold(&mut self, fact: Fact) -> bool {
        let holds = self.facts.contains(&fact);
        self.asked.insert(fact);
        holds
    }

    pub fn assign(&mut self, name: &str, shapes: &[Shape]) {
        self.note(Fact::HoldsText(name.into()));
        self.assign_file_names(name, shapes);
    }

    /// Makes each argument a value of `$1` and the rest, which are not told apart.
    pub fn assign_positional<'a>(&mut self, arguments: impl IntoIterator<Item = &'a Argument>) {
        arguments.into_iter().for_each(|argument| self.assign("@", &argument.shapes));
    }

    /// Assigns values that may be trusted as the names of files are: they do not count as [`Fact::HoldsText`].
    pub fn assign_file_names(&mut self, name: &str, shapes: &[Shape]) {
        let values = self.values.entry(name.into()).or_default();
        let covers = |old: &Shape, new: &Shape| {
            old == new || *old == Shape::ANYTHING || (*old == Shape::NUMBER && new.is_number())
        };
        let new: Vec<_> = shapes.iter().filter(|new| !values.iter().any(|old| covers(old, new))).cloned().collect();
        let fact = Fact::Assigned(name.into());
        if !new.is_empty() {
            values.extend(new);
            // A value that feeds on itself, such as `s="$s x"`, would otherwise grow with every pass.
            *values = if self.passes > 0 { vec![widened(values)] } else { capped(std::mem::take(values)) };
            self.stale |= self.asked.contains(&fact);
        }
        self.note(fact);
    }

    /// Every value that the command gives `name`.
    pub fn values(&mut self, name: &str) -> Vec<Shape> {
        self.asked.insert(Fact::Assigned(name.into()));
        self.values.get(name).cloned().unwrap_or_default()
    }

    /// Ends a pass, and says whether another is needed.
    pub fn needs_another_pass(&mut self) -> bool {
        self.passes += 1;
        self.asked.clear();
        self.settled.clear();
        std::mem::take(&mut self.stale)
    }
}
