//! Reads one word as an option, the way getopt does.

use super::{Property, options_of, properties};

/// Entries such as `n,adjustment=`: an option's spellings without their dashes, then `=` if it takes a value, or `?`
/// if it takes one only when attached. An option is named by its first spelling.
pub type OptionTable = &'static str;

/// Where an option's value is.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueAt {
    Nowhere,
    NextWord,
    /// In the same word, from this byte on.
    Offset(usize),
}

/// The options in one word.
pub struct Reading {
    /// Several for a group such as `-am`.
    pub names: Vec<&'static str>,
    /// The last one's value.
    pub value: ValueAt,
    /// The table does not spell it so. What looks like the start of `--header` may be `--head`, which it need not list.
    pub is_guess: bool,
}

/// `None` if `word` is no option, or holds one that is not in `table`.
pub fn read_option(table: OptionTable, word: &str) -> Option<Reading> {
    if let Some(long) = word.strip_prefix("--") {
        let spelling = long.split('=').next().filter(|spelling| !spelling.is_empty())?;
        let exact = find(table, |known| known.len() > 1 && known == spelling);
        // A program refuses a shortening that fits several options, so any of them will do here.
        let shortened = |table| find(table, |known| known.len() > 1 && known.starts_with(spelling));
        let (name, mark) = exact.or_else(|| shortened(table)).or_else(|| shortened("help version"))?;
        let value = match mark {
            _ if spelling != long => ValueAt::Offset("--=".len() + spelling.len()),
            "=" => ValueAt::NextWord,
            _ => ValueAt::Nowhere,
        };
        return Some(Reading { names: vec![name], value, is_guess: exact.is_none() });
    }
    let mut reading = Reading { names: Vec::new(), value: ValueAt::Nowhere, is_guess: false };
    let mut letters = word.strip_prefix('-').filter(|letters| !letters.is_empty())?;
    while reading.value == ValueAt::Nowhere && !letters.is_empty() {
        let (letter, rest) = letters.split_at_checked(1)?;
        let (name, mark) = find(table, |known| known == letter)?;
        reading.names.push(name);
        reading.value = match (mark, rest) {
            ("", _) | ("?", "") => ValueAt::Nowhere,
            (_, "") => ValueAt::NextWord,
            _ => ValueAt::Offset(word.len() - rest.len()),
        };
        letters = rest;
    }
    Some(reading)
}

/// Each entry's spellings, and the mark after them.
fn entries(table: OptionTable) -> impl Iterator<Item = (std::str::Split<'static, char>, &'static str)> {
    let split = |entry: &'static str| entry.split_at(entry.trim_end_matches(['=', '?']).len());
    table.split_whitespace().map(split).map(|(spellings, mark)| (spellings.split(','), mark))
}

fn find(table: OptionTable, wanted: impl Fn(&str) -> bool) -> Option<(&'static str, &'static str)> {
    let (mut spellings, mark) = entries(table).find(|(spellings, _)| spellings.clone().any(&wanted))?;
    Some((spellings.next()?, mark))
}

/// Whether `option` takes the next word as its value, if that is known. It is looked for among the program's leading
/// options, and in `also`.
pub fn takes_value(program: &str, also: OptionTable, option: &str) -> Option<bool> {
    if (option.starts_with("--") && option.contains('=')) || (program == "cargo" && option.starts_with('+')) {
        return Some(false);
    }
    let leading =
        properties(program, None).filter_map(|it| if let Property::Leading(table) = it { Some(table) } else { None });
    let reading = leading.chain([also]).find_map(|table| read_option(table, option).filter(|it| !it.is_guess))?;
    // To npm, `-workspace` is a long option, and not `-w` with a value attached.
    (!matches!(reading.value, ValueAt::Offset(_))).then_some(reading.value == ValueAt::NextWord)
}

/// Every spelling of an option of a subcommand or its program, with dashes, if the table lists it.
pub fn spellings(program: &str, subcommand: Option<&str>, option: &str) -> impl Iterator<Item = String> {
    let tables = [subcommand, None].into_iter().filter_map(|subcommand| options_of(program, subcommand));
    let mut options = tables.flat_map(entries).map(|(spellings, _)| spellings.map(with_dashes));
    options.find(|spellings| spellings.clone().any(|spelling| spelling == option)).into_iter().flatten()
}

pub fn with_dashes(name: &str) -> String {
    [if name.len() == 1 { "-" } else { "--" }, name].concat()
}

pub fn is_option(text: &str) -> bool {
    text.len() > 1 && text.starts_with(['-', '+'])
}
