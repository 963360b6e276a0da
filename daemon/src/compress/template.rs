//! Finds lines that are the same message with other values in it.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use crate::text;

/// How many bytes of a line are compared.
const REACH: usize = 600;
/// Stands for any number, id, path or quoted name.
const VALUE: &str = "";
/// A family is the lines with the same number of words and the same first or last word. A column holds names if it has
/// this many different words, and at least one for each `LINES_PER_NAME` lines of the family.
const FAMILY_SIZE: usize = 8;
const LINES_PER_NAME: usize = 5;
/// How many words of a diagnostic give its topic.
const TOPIC_WORDS: usize = 6;

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

pub fn hash_all(values: impl Iterator<Item: Hash>) -> u64 {
    values.fold(0, |sum, value| hash((sum, value)))
}

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    // A tick, a cross or a coloured dot is often all that tells one outcome from another.
    let is_picture = |c: char| matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}');
    let joins = |c: char| matches!(c, '_' | '-' | '.' | '/' | '\\' | '@' | '+' | '~');
    let separates = move |c: char| !c.is_alphanumeric() && !joins(c) && !is_picture(c);
    let line = text::start(line, REACH);
    line.split(separates).map(|token| token.trim_matches(['.', '-'])).filter(|token| !token.is_empty())
}

/// Whether the token is a number, a time or a hash, which differs from line to line and names nothing.
fn is_serial(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
        || (token.len() >= 6 && token.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-'))
}

fn is_value(token: &str) -> bool {
    token.bytes().any(|byte| byte.is_ascii_digit() || matches!(byte, b'/' | b'\\' | b'.'))
        || is_serial(token)
        || matches!(token, "ms" | "s" | "B" | "kB" | "KB" | "MB" | "KiB" | "MiB")
}

/// The line's words, with each run of values as one `VALUE`.
fn template(line: &str) -> Vec<&str> {
    let mut words: Vec<&str> = tokens(line).map(|token| if is_value(token) { VALUE } else { token }).collect();
    words.dedup_by(|next, previous| *next == VALUE && *previous == VALUE);
    words
}

/// A key shared by lines that differ only in numbers and hashes.
pub fn without_serials(line: &str) -> u64 {
    hash_all(tokens(line).filter(|token| !is_serial(token)))
}

/// A key shared by diagnostics that differ only in values and in the names they quote.
pub fn of_message(line: &str) -> u64 {
    // In a JSON record everything is quoted.
    if line.starts_with('{') {
        return hash(template(line));
    }
    hash_all(line.split(['`', '\'', '"', '‘', '’']).step_by(2).map(template))
}

/// A key shared by findings that start with the same code of a rule, such as `F401` or `lint/style/useConst`.
pub fn of_rule(message: &str) -> u64 {
    let is_code = |(nth, word): &(usize, &str)| {
        let has_number = word.contains(|c: char| c.is_ascii_uppercase()) && word.contains(|c: char| c.is_ascii_digit());
        (has_number && !word.starts_with(['`', '\'', '"', '‘'])) || (*nth == 0 && word.contains('/'))
    };
    hash_all(message.split(' ').take(2).enumerate().filter(is_code))
}

/// A key shared by diagnostics that also differ in the identifiers they name, such as those of failed tests.
pub fn of_topic(line: &str) -> u64 {
    let is_prose = |word: &&str| {
        let is_camel_case =
            word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()) && word.contains(char::is_lowercase);
        *word != VALUE && !word.contains('_') && !is_camel_case
    };
    let parts = line.split(['`', '\'', '‘', '’', '[', ']']).step_by(2);
    hash_all(parts.flat_map(template).filter(is_prose).take(TOPIC_WORDS))
}

/// A key for each line, the same for lines that differ only in values or in a column of names, as in
/// `Installing rake` and `Installing rack`. A rare word in a column that seldom changes sets its line apart.
pub fn of_lines(lines: &[&str]) -> Vec<u64> {
    let mut keys = Vec::with_capacity(lines.len());
    let mut families: HashMap<u64, Vec<usize>> = HashMap::default();
    for (position, line) in lines.iter().enumerate() {
        let words = template(line);
        // Lines without words, such as rulers and brackets, are alike only when they are equal.
        keys.push(if words.is_empty() { hash(line) } else { hash((line.starts_with(['+', '-']), &words)) });
        if let Some(anchor) = words.iter().position(|word| *word != VALUE) {
            // The name may come first, as in `billing fee for 12`, so lines are also grouped by their last word.
            families.entry(hash((words.len(), anchor, words[anchor]))).or_default().push(position);
            if let Some(last) = words.iter().rposition(|word| *word != VALUE).filter(|&last| last > anchor + 1) {
                families.entry(hash((words.len(), last, words[last]))).or_default().push(position);
            }
        }
    }
    let mut families: Vec<Vec<usize>> = families.into_values().filter(|family| family.len() >= FAMILY_SIZE).collect();
    // A line can be in two families. The larger is merged last, so its key holds.
    families.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    for family in families {
        merge_names(&family, lines, &mut keys);
    }
    keys
}

/// Gives the lines of a family keys that ignore its columns of names, unless most columns are such.
fn merge_names(family: &[usize], lines: &[&str], keys: &mut [u64]) {
    let width = template(lines[family[0]]).len();
    let mut columns = vec![HashSet::default(); width];
    for &position in family {
        for (column, word) in columns.iter_mut().zip(template(lines[position])) {
            column.insert(word);
        }
    }
    let holds_names: Vec<bool> = columns
        .iter()
        .map(|column| column.len() >= FAMILY_SIZE && column.len() * LINES_PER_NAME >= family.len())
        .collect();
    let names = holds_names.iter().filter(|&&names| names).count();
    if names == 0 || names * 2 > width {
        return;
    }
    for &position in family {
        let words = template(lines[position]).into_iter().zip(&holds_names);
        keys[position] = hash_all(words.map(|(word, &name)| if name { VALUE } else { word }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_fold_but_a_rare_outcome_does_not() {
        let names = ["rake", "rack", "puma", "json", "thor", "mail", "racc", "erb", "irb"];
        let mut lines: Vec<String> = names.iter().map(|name| format!("Installing {name} 1.2 done")).collect();
        lines.push("Installing pg 1.5 skipped".into());
        let keys = of_lines(&lines.iter().map(String::as_str).collect::<Vec<_>>());
        assert!(keys[..9].iter().all(|key| *key == keys[0]));
        assert_ne!(keys[9], keys[0]);
    }

    #[test]
    fn messages_ignore_locations_and_quoted_names() {
        assert_eq!(of_message("a.c:3: unused ‘x’"), of_message("lib/b.c:14: unused ‘flags’"));
        assert_ne!(of_message("a.c:3: unused ‘x’"), of_message("a.c:3: undeclared ‘x’"));
    }
}
