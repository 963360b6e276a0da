//! Finds the command that a wrapper or launcher runs.

use std::collections::BTreeSet;

use super::Property::*;
use super::names::{SHELL_SYNTAX, package_name};
use super::property::rows;
use super::{Program, Runner, ValueAt, is_listed, program_name, read_option, subcommand_names, takes_value};

/// How many launchers in a row [`innermost`] looks behind. Each costs a pass over the words.
const MOST_LAUNCHERS: usize = 16;

/// A word of a command, of which only the start may be known.
pub trait Word: Clone + From<String> {
    fn start(&self) -> &str;
    fn known(&self) -> Option<&str>;
}

impl Word for String {
    fn start(&self) -> &str {
        self
    }

    fn known(&self) -> Option<&str> {
        Some(self)
    }
}

/// A program's arguments, read by one row of the table. A launcher's options are not all known, so there may be
/// several readings.
pub struct Launch<'w, W> {
    pub program: &'static Program,
    /// Each argument at which the command may start, the likeliest first.
    pub starts: Vec<usize>,
    arguments: &'w [W],
}

/// Each row of a program whose subcommand `arguments` may name.
pub fn launches<'w, W: Word>(name: &str, arguments: &'w [W]) -> impl Iterator<Item = Launch<'w, W>> {
    rows(name).iter().filter_map(move |program| {
        let launch = Launch { program, starts: Vec::new(), arguments };
        Some(Launch { starts: launch.command_starts(launch.after_subcommand()?), ..launch })
    })
}

/// The command that `words` most likely run in the end, behind each launcher that `looks_behind` accepts.
pub fn innermost(words: &[String], looks_behind: fn(&Program) -> bool) -> Vec<String> {
    let inner = |words: &Vec<String>| {
        let (first, arguments) = words.split_first()?;
        launches(&program_name(first), arguments).filter(|it| looks_behind(it.program)).find_map(|launch| {
            // A number after an option that is not listed is its value, and one before the command is a version.
            let is_name = |at: &&usize| !arguments[**at].trim_start_matches('v').starts_with(char::is_numeric);
            launch.starts.iter().find(is_name).or(launch.starts.last()).map(|at| launch.command(*at))
        })
    };
    std::iter::successors(Some(words.to_vec()), inner).take(1 + MOST_LAUNCHERS).last().unwrap_or_default()
}

impl<W: Word> Launch<'_, W> {
    /// The words of the command, if it starts at `at`.
    pub fn command(&self, at: usize) -> Vec<W> {
        let (mut command, first) = (self.arguments[at..].to_vec(), self.arguments[at].start());
        // In `jest@$version` the name is known, though the word is not.
        let has_name = command[0].known().is_some() || first.ends_with('@');
        let name = match self.program.runner {
            Some(Runner::Module) if first.starts_with('-') => first.split_once('m').map(|(_, attached)| attached),
            _ => package_name(first).filter(|_| has_name && self.program.has(Package)),
        };
        if let Some(name) = name {
            command[0] = name.to_owned().into();
        }
        let dashes = self.own().len();
        if self.program.has(OptionsAnywhere) && (at..self.arguments.len()).contains(&dashes) {
            command.remove(dashes - at);
        }
        command
    }

    /// Whether a shell reads the command that starts with `first` as text.
    pub fn is_text(&self, first: &W) -> bool {
        self.program.properties.iter().any(|property| match *property {
            JoinsText => true,
            JoinsTextWith(options) => self.own().iter().filter_map(W::known).any(|word| is_listed(options, word)),
            TakesText => first.start().contains(SHELL_SYNTAX),
            _ => false,
        })
    }

    /// The arguments that the program may read as its own options.
    pub fn own(&self) -> &[W] {
        let end = self.starts.last().filter(|at| !self.program.has(OptionsAnywhere) && !self.may_be_value(**at));
        let own = &self.arguments[..end.map_or(self.arguments.len(), |at| *at)];
        own.split(|word| word.known() == Some("--")).next().unwrap_or(own)
    }

    /// Each position that may follow the row's subcommand and the operand that it skips. `None` if there is none.
    fn after_subcommand(&self) -> Option<Vec<usize>> {
        let skipped = self.program.has(SkipsOperand).then_some(&"*");
        self.program.subcommand.iter().chain(skipped).try_fold(vec![0], |from, &names| {
            let fits =
                |at: &usize| names.split('|').any(|name| name == "*" || self.arguments[*at].known() == Some(name));
            // A computed word before a subcommand may be options.
            let operands = self.operands(&from, |word| names != "*" && word.known().is_none());
            Some(operands.into_iter().filter(fits).map(|at| at + 1).collect()).filter(|next: &Vec<_>| !next.is_empty())
        })
    }

    fn command_starts(&self, from: Vec<usize>) -> Vec<usize> {
        let is_at = |at: usize, words| self.arguments[at].known().is_some_and(|word| is_listed(words, word));
        let marker =
            self.program.properties.iter().find_map(|it| if let After(words) = *it { Some(words) } else { None });
        match (self.program.runner, marker) {
            (None, _) => Vec::new(),
            (Some(Runner::Module), _) => Vec::from_iter(self.module().filter(|at| *at < self.arguments.len())),
            (_, Some(words)) => Vec::from_iter((from[0] + 1..self.arguments.len()).find(|at| is_at(at - 1, words))),
            _ => self.commands_among_operands(&from),
        }
    }

    fn commands_among_operands(&self, from: &[usize]) -> Vec<usize> {
        let known = |at: &usize| self.arguments[*at].known();
        let is_assignment = |word: &W| self.program.has(Assigns) && word.start().contains('=');
        let mut starts = self.operands(from, is_assignment);
        if self.program.has(MaySkipOperand) {
            let after = self.operands(&Vec::from_iter(starts.iter().map(|at| at + 1)), is_assignment);
            starts = starts.into_iter().filter(|at| known(at).is_some()).chain(after).collect();
        }
        // In `pnpm rm` the word is pnpm's own subcommand, and what follows is no command either.
        let expects_subcommand = self.program.subcommand.last().is_none_or(|names| *names == "*");
        let is_own = |word| expects_subcommand && subcommand_names(self.program.name, word).next().is_some();
        let starts = starts.into_iter().take_while(|at| !known(at).is_some_and(is_own));
        // A computed word that may be an option's value is taken for one.
        starts
            .filter(|at| !is_assignment(&self.arguments[*at]) && (known(at).is_some() || !self.may_be_value(*at)))
            .collect()
    }

    /// Where the next operand may be, from any of `from` on. The search goes on after one that `passes`.
    fn operands(&self, from: &[usize], passes: impl Fn(&W) -> bool) -> Vec<usize> {
        let (mut reached, mut operands) = (BTreeSet::from_iter(from.iter().copied()), Vec::new());
        while let Some(at) = reached.pop_first().filter(|at| *at < self.arguments.len()) {
            let is_option = self.arguments[at].start().starts_with(['-', '+']);
            operands.extend((!is_option).then_some(at));
            if is_option || passes(&self.arguments[at]) || self.may_be_value(at) {
                reached.insert(at + 1 + usize::from(self.takes_value(at) == Some(true)));
            }
        }
        operands
    }

    fn takes_value(&self, at: usize) -> Option<bool> {
        let word = &self.arguments[at];
        if !word.start().starts_with('-') || word.start().contains('=') || word.known() == Some("--") {
            return Some(false);
        }
        takes_value(self.program.name, self.program.options, word.known()?)
    }

    /// Whether the word follows an option that is not listed.
    fn may_be_value(&self, at: usize) -> bool {
        at > 0 && self.takes_value(at - 1).is_none()
    }

    /// The word that holds the value of `-m`. Python's own options end there, as they do at `-c` or a script's name.
    fn module(&self) -> Option<usize> {
        let mut at = 0;
        loop {
            let word = self.arguments.get(at)?;
            let reading = read_option(self.program.options, word.start())?;
            at += usize::from(reading.value == ValueAt::NextWord && word.known().is_some());
            match *reading.names.last()? {
                "m" => return word.known().map(|_| at),
                "c" => return None,
                _ => at += 1,
            }
        }
    }
}
