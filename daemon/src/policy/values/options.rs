//! Separates a program's options from its operands, as getopt does.

use super::Argument;

pub struct Options<'a> {
    /// Each option's first spelling in the table, and its value.
    pub found: Vec<(&'static str, Option<Argument>)>,
    pub operands: &'a [Argument],
}

impl Options<'_> {
    pub fn has(&self, names: &[&str]) -> bool {
        self.found.iter().any(|(name, _)| names.contains(name))
    }

    pub fn values<'s>(&'s self, names: &'s [&str]) -> impl Iterator<Item = &'s Argument> {
        self.found.iter().filter(|(name, _)| names.contains(name)).filter_map(|(_, value)| value.as_ref())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    AttachedValue,
}

/// Reads options up to the first operand. Returns the argument that stopped it if that is no option in `table`,
/// or may be one.
///
/// `table` holds entries such as `n,adjustment=`: spellings, then `=` for a value or `?` for one that must be attached.
pub fn parse_options<'a>(table: &'static str, mut arguments: &'a [Argument]) -> Result<Options<'a>, &'a Argument> {
    let mut found = Vec::new();
    while let Some(argument) = arguments.first().filter(|argument| argument.may_start_with("-") && !argument.is("-")) {
        arguments = &arguments[1..];
        let (start, complete) = (argument.start(), argument.known().is_some());
        if argument.is("--") {
            break;
        } else if argument.several || start.len() < 2 {
            return Err(argument);
        }
        let mut next_value = || {
            arguments
                .split_off_first()
                .map(|value| if value.several { Err(value) } else { Ok(value.clone()) })
                .transpose()
        };
        if let Some(long) = start.strip_prefix("--") {
            let (spelling, attached) = long.split_once('=').map_or((long, false), |(spelling, _)| (spelling, true));
            let (name, takes) = find_long(table, spelling).filter(|_| attached || complete).ok_or(argument)?;
            let value = match takes {
                _ if attached => Some(argument.after(spelling.len() + 3)),
                Takes::Value => next_value()?,
                _ => None,
            };
            found.push((name, value));
            continue;
        }
        for (at, letter) in start.char_indices().skip(1) {
            let end = at + letter.len_utf8();
            let (name, takes) = find(table, |spelling| spelling == &start[at..end]).ok_or(argument)?;
            let value = match takes {
                _ if end == start.len() && !complete => return Err(argument),
                Takes::Nothing => None,
                _ if end < start.len() => Some(argument.after(end)),
                Takes::Value => next_value()?,
                Takes::AttachedValue => None,
            };
            found.push((name, value));
            if takes != Takes::Nothing {
                break;
            }
        }
    }
    Ok(Options { found, operands: arguments })
}

/// Long options may be shortened. A program refuses a shortening that fits several, so any of them will do here.
fn find_long(table: &'static str, spelling: &str) -> Option<(&'static str, Takes)> {
    find(table, |known| known.len() > 1 && known == spelling)
        .or_else(|| find(table, |known| known.len() > 1 && known.starts_with(spelling)))
}

fn find(table: &'static str, wanted: impl Fn(&str) -> bool) -> Option<(&'static str, Takes)> {
    table.split(' ').chain(["help", "version"]).find_map(|entry| {
        let (spellings, takes) = match (entry.strip_suffix('='), entry.strip_suffix('?')) {
            (Some(spellings), _) => (spellings, Takes::Value),
            (_, Some(spellings)) => (spellings, Takes::AttachedValue),
            _ => (entry, Takes::Nothing),
        };
        spellings.split(',').any(&wanted).then(|| (spellings.split(',').next().unwrap_or(spellings), takes))
    })
}
