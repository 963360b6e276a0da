//! Tells a program's options, their values and its operands apart, in arguments that are only partly known.

use super::Argument;
use crate::programs::{OptionTable, Reading, ValueAt, is_listed, options_of, read_option, takes_value, with_dashes};

/// Dashes and three letters. A shorter start of a long option is likely to be another one, which is not listed.
const SHORTEST_PREFIX: usize = 5;

pub struct Options<'a> {
    /// Each option's name in the table, and its value.
    pub found: Vec<(&'static str, Option<Argument>)>,
    pub operands: &'a [Argument],
}

impl Options<'_> {
    pub fn has(&self, names: &str) -> bool {
        self.found.iter().any(|(name, _)| is_listed(names, name))
    }

    pub fn values<'s>(&'s self, wanted: &'s str) -> impl Iterator<Item = &'s Argument> {
        self.found.iter().filter(move |(name, _)| *name == wanted).filter_map(|(_, value)| value.as_ref())
    }
}

/// Reads options up to the first operand, by a complete table. The error is the argument that is an option outside
/// the table, or may be one.
pub fn parse_options(table: OptionTable, mut arguments: &[Argument]) -> Result<Options<'_>, &Argument> {
    let mut found = Vec::new();
    while let Some(argument) = arguments.first().filter(|argument| argument.may_start_with("-") && !argument.is("-")) {
        arguments = &arguments[1..];
        if argument.is("--") {
            break;
        }
        let reading = read(table, argument).ok_or(argument)?;
        let value = match (reading.value, arguments.first()) {
            (ValueAt::Nowhere, _) => None,
            (ValueAt::Offset(start), _) => Some(argument.after(start)),
            (ValueAt::NextWord, Some(value)) if value.several => return Err(value),
            (ValueAt::NextWord, _) => arguments.split_off_first().cloned(),
        };
        found.extend(reading.names.iter().map(|name| (*name, None)));
        if let Some(last) = found.last_mut() {
            last.1 = value;
        }
    }
    Ok(Options { found, operands: arguments })
}

/// The options in an argument, if no more of it than an attached value is computed.
fn read(table: OptionTable, argument: &Argument) -> Option<Reading> {
    let is_whole = |reading: &Reading| argument.known().is_some() || matches!(reading.value, ValueAt::Offset(_));
    read_option(table, argument.start()).filter(|reading| !argument.several && is_whole(reading))
}

/// Moves past an option's value if it is sure to be one word, and says whether it was.
pub fn skip_value(arguments: &mut &[Argument]) -> bool {
    arguments.first().is_some_and(|value| !value.several) && arguments.split_off_first().is_some()
}

/// The arguments without those that can only be an option's value, as in `git commit -m "$text"`.
pub fn without_values(program: &str, mut arguments: &[Argument]) -> Vec<Argument> {
    let (mut kept, all) = (Vec::new(), arguments);
    while let Some(argument) = arguments.split_off_first() {
        kept.push(argument.clone());
        let Some(word) = argument.known() else { break };
        match (takes_value(program, "", word), options_of(program, Some(word))) {
            (Some(false), _) => {}
            (Some(true), _) if skip_value(&mut arguments) => {}
            (None, Some(table)) => return [kept, without_values_by(table, arguments)].concat(),
            _ => break,
        }
    }
    match options_of(program, None) {
        Some(table) if kept.len() + arguments.len() == all.len() => without_values_by(table, all),
        _ => [&kept, arguments].concat(),
    }
}

/// The arguments without the values of the options in `table`, which may be incomplete. `-am` becomes `-a -m`.
fn without_values_by(table: OptionTable, mut arguments: &[Argument]) -> Vec<Argument> {
    let mut kept = Vec::new();
    // After an option that is not known, `-m` may itself be a value.
    let mut may_be_value = false;
    while let Some(argument) = arguments.split_off_first() {
        if argument.is("--") && !may_be_value {
            return [&kept, std::slice::from_ref(argument), arguments].concat();
        }
        let Some(reading) = read(table, argument).filter(|reading| !may_be_value && !reading.is_guess) else {
            kept.push(argument.clone());
            may_be_value = argument.may_start_with("-") || (may_be_value && argument.several);
            continue;
        };
        match argument.start().starts_with("--") {
            true => kept.push(argument.clone()),
            false => kept.extend(reading.names.iter().map(|name| Argument::literal(with_dashes(name)))),
        }
        may_be_value = reading.value == ValueAt::NextWord && !skip_value(&mut arguments);
    }
    kept
}

/// A program's options and its operands, in any order. What may be either counts as an operand.
pub fn options_and_operands(program: &str, arguments: &[Argument]) -> (Vec<Argument>, Vec<Argument>) {
    let mut before = without_values_by(options_of(program, None).unwrap_or_default(), arguments);
    let after = before.split_off(before.iter().position(|argument| argument.is("--")).unwrap_or(before.len()));
    let (options, mut operands): (Vec<_>, Vec<_>) =
        before.into_iter().partition(|argument| argument.start().starts_with('-') && !argument.is("-"));
    operands.extend(after.into_iter().skip(1));
    (options, operands)
}

/// The values given to an option, wherever it stands, for a program whose other options are not known.
pub fn option_values(spellings: &str, arguments: &[Argument]) -> Vec<Argument> {
    let uses = arguments.iter().enumerate().flat_map(|it| spellings.split(' ').map(move |spelling| (it, spelling)));
    let values = uses.filter_map(|((index, argument), spelling)| match value_of(spelling, argument)? {
        ValueAt::Offset(start) => Some(argument.after(start)),
        _ => arguments.get(index + 1).cloned(),
    });
    values.collect()
}

/// Where the value is, if `argument` may be this option: shortened, or in a group of letters.
fn value_of(spelling: &str, argument: &Argument) -> Option<ValueAt> {
    let start = argument.start();
    if spelling.len() > "-x".len() {
        let name = start.split('=').next()?;
        let value = if name == start { ValueAt::NextWord } else { ValueAt::Offset(name.len() + "=".len()) };
        return (name == spelling || (name.len() >= SHORTEST_PREFIX && spelling.starts_with(name))).then_some(value);
    }
    let (before, after) = start.strip_prefix('-')?.split_once(&spelling[1..])?;
    let is_attached = !after.is_empty() || argument.known().is_none();
    let value = if is_attached { ValueAt::Offset(start.len() - after.len()) } else { ValueAt::NextWord };
    before.chars().all(|c| c.is_ascii_alphabetic()).then_some(value)
}
