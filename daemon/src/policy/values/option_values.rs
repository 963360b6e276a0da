//! Tells the values of a program's options from its other arguments, where that is certain.

use super::{Argument, parse_options};
use crate::policy::values::spellings::{options_of, takes_value, with_dashes};

/// The arguments without those that can only be an option's value, as in `git commit -m "$text"`.
pub fn without_values(program: &str, mut arguments: &[Argument]) -> Vec<Argument> {
    let (mut kept, all) = (Vec::new(), arguments);
    while let Some(argument) = arguments.split_off_first() {
        kept.push(argument.clone());
        let Some(word) = argument.known() else { break };
        match (takes_value(program, word), options_of(program, Some(word))) {
            (Some(false), _) => {}
            (Some(true), _) if arguments.first().is_some_and(|value| !value.several) => arguments = &arguments[1..],
            (None, Some(table)) => return [kept, read_by(table, arguments)].concat(),
            _ => break,
        }
    }
    match options_of(program, None) {
        Some(table) if kept.len() + arguments.len() == all.len() => read_by(table, all),
        _ => [&kept, arguments].concat(),
    }
}

/// The same by a table of options, which need not be complete. Groups such as `-am` come apart.
pub fn read_by(table: &'static str, mut arguments: &[Argument]) -> Vec<Argument> {
    let mut kept = Vec::new();
    // After an option that is not known, `-m` may itself be a value.
    let mut may_be_value = false;
    while let Some(argument) = arguments.split_off_first() {
        if argument.is("--") && !may_be_value {
            return [&kept, std::slice::from_ref(argument), arguments].concat();
        }
        let trial = [argument.clone(), Argument::literal("value")];
        let read = parse_options(table, &trial).ok().filter(|read| !read.found.is_empty());
        let read = read.filter(|_| !may_be_value && !is_shortened(table, argument));
        let Some(read) = read else {
            kept.push(argument.clone());
            may_be_value = argument.may_start_with("-") || (may_be_value && argument.several);
            continue;
        };
        match argument.start().starts_with("--") {
            true => kept.push(argument.clone()),
            false => kept.extend(read.found.iter().map(|(name, _)| Argument::literal(with_dashes(name)))),
        }
        if read.operands.is_empty() {
            match arguments.first() {
                Some(value) if !value.several => arguments = &arguments[1..],
                _ => may_be_value = true,
            }
        }
    }
    kept
}

/// What looks like the start of `--header` may be `--head`, which the table need not have.
fn is_shortened(table: &str, argument: &Argument) -> bool {
    let long = argument.start().strip_prefix("--").and_then(|long| long.split('=').next());
    long.is_some_and(|long| !table.split([' ', ',', '=', '?']).any(|name| name == long))
}

/// The values given to an option, wherever it stands, for a program whose other options are not known.
pub fn option_values(spellings: &str, arguments: &[Argument]) -> Vec<Argument> {
    let mut values = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let start = argument.start();
        for spelling in spellings.split(' ') {
            let (name, attached) =
                start.split_once('=').map_or((start, None), |(name, _)| (name, Some(name.len() + 1)));
            let attached = if spelling.len() > 2 {
                (name == spelling || (name.len() > 4 && spelling.starts_with(name))).then_some(attached)
            } else {
                let group = start.strip_prefix('-').and_then(|group| group.split_once(&spelling[1..]));
                let group = group.filter(|(before, _)| before.chars().all(|c| c.is_ascii_alphabetic()));
                group.map(|(before, after)| {
                    (!after.is_empty() || argument.known().is_none()).then_some(before.len() + 2)
                })
            };
            match attached {
                Some(Some(length)) => values.push(argument.after(length)),
                Some(None) => values.extend(arguments.get(index + 1).cloned()),
                None => {}
            }
        }
    }
    values
}
