//! Knows the programs whose exit 1 is an answer: no match, or a difference.

use super::{Property, Runner, innermost, launches, program_name};

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// Such as `rg` or `git diff`.
    pub name: String,
    /// What its exit 1 says, in words that follow the name.
    pub answer: &'static str,
}

/// The query that `words` run, perhaps behind wrappers such as `sudo` or `xargs`.
pub fn query(words: &[String]) -> Option<Query> {
    let words = innermost(words, |program| program.runner == Some(Runner::Wrapper));
    let (first, arguments) = words.split_first()?;
    let program = program_name(first);
    launches(&program, arguments).find_map(|launch| {
        let mut properties = launch.program.properties.iter();
        let answer = properties.find_map(|it| if let Property::ExitOne(answer) = *it { Some(answer) } else { None })?;
        let subcommand = launch.program.subcommand.iter().filter_map(|names| names.split('|').next());
        Some(Query { name: Vec::from_iter([program.as_str()].into_iter().chain(subcommand)).join(" "), answer })
    })
}
