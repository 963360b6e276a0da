//! The entries of the lists, read from text and written back to it.

use std::fmt;
use std::str::FromStr;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} {problem}")]
pub struct InvalidRule {
    pub text: String,
    pub problem: String,
}

impl InvalidRule {
    fn new(text: &str, problem: impl Into<String>) -> Self {
        Self { text: text.into(), problem: problem.into() }
    }
}

/// The first words of a command, such as `git push`; or `>`, which stands for writing a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Rule {
    pub(in crate::policy) program: String,
    pub(in crate::policy) arguments: Vec<String>,
}

impl Rule {
    /// Reads rules separated by commas or line breaks. Blank entries are skipped.
    pub fn parse_list(list: &str) -> Result<Vec<Rule>, InvalidRule> {
        list.split([',', '\n']).filter(|entry| !entry.trim().is_empty()).map(str::parse).collect()
    }

    /// Whether every command that `other` names is one that this names.
    pub(super) fn covers(&self, other: &Rule) -> bool {
        self.program == other.program && other.arguments.starts_with(&self.arguments)
    }
}

impl FromStr for Rule {
    type Err = InvalidRule;

    /// Reads one rule. One that could never match is an error: in a deny list it would protect nothing.
    fn from_str(text: &str) -> Result<Self, InvalidRule> {
        let mut words = split_words(text).ok_or_else(|| InvalidRule::new(text, "has a quote that is not closed"))?;
        if words.first().is_none_or(String::is_empty) {
            return Err(InvalidRule::new(text, "is empty: a rule names a command, such as \"git push\""));
        }
        let program = words.remove(0);
        // The whole rule is in quotes, as when `'git push'` is copied from a shell into a client's JSON.
        if words.is_empty() && program.contains(char::is_whitespace) && !is_path_with_spaces(&program, text) {
            return program.parse();
        }
        if program.contains(['*', '?']) || words.last().is_some_and(|word| word.ends_with('*') && !word.contains('/')) {
            return Err(InvalidRule::new(
                text,
                "has a wildcard: a rule is a command's first words and covers all that follow",
            ));
        }
        if text.contains([',', ';', '|']) || words.iter().any(|word| word.starts_with('&')) {
            return Err(InvalidRule::new(text, "holds more than one command: give each a rule of its own"));
        }
        Ok(Self { program, arguments: words })
    }
}

/// Whether quoted text is one path, as `"/opt/my tools/x"` is, unlike `'./gradlew publish'` and `'rm -rf /'`.
fn is_path_with_spaces(word: &str, as_written: &str) -> bool {
    let has_folder = |piece: Option<&str>| piece.is_some_and(|piece| piece.contains(['/', '\\']));
    let mut pieces = word.split_whitespace();
    has_folder(pieces.next())
        && !pieces.clone().any(|piece| piece.starts_with(['/', '~']) || (piece.starts_with('-') && piece != "-"))
        && (has_folder(pieces.next_back()) || as_written.trim_start().starts_with('"'))
}

/// Splits at spaces outside quotes. A backslash is plain text, as in a Windows path.
fn split_words(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in text.chars() {
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '"' || c == '\'' => quote = Some(c),
            None if c.is_whitespace() || c == '\u{feff}' => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quote = |word: &String| match word.contains(|c: char| c.is_whitespace() || c == '"' || c == '\'') {
            true => format!("\"{}\"", word.replace('"', "\"'\"'\"")),
            false => word.clone(),
        };
        f.write_str(&[&self.program].into_iter().chain(&self.arguments).map(quote).collect::<Vec<_>>().join(" "))
    }
}

/// A regular expression that must match a whole argument, in any case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ArgumentPattern {
    text: String,
    regex: Regex,
}

impl ArgumentPattern {
    /// Reads patterns separated by commas. Blank entries are skipped.
    pub fn parse_list(list: &str) -> Result<Vec<ArgumentPattern>, InvalidRule> {
        list.split([',', '\n']).filter(|entry| !entry.trim().is_empty()).map(str::parse).collect()
    }

    pub fn matches(&self, argument: &str) -> bool {
        self.regex.is_match(argument)
    }
}

impl FromStr for ArgumentPattern {
    type Err = InvalidRule;

    fn from_str(text: &str) -> Result<Self, InvalidRule> {
        let text = text.trim();
        if text.is_empty() {
            return Err(InvalidRule::new(text, "is empty: a pattern names an argument, such as \"--force\""));
        }
        // Checked alone first, since `a)(b` would pass once wrapped.
        let anchored =
            Regex::new(text).and_then(|_| RegexBuilder::new(&format!("^(?:{text})$")).case_insensitive(true).build());
        let regex = anchored.map_err(|error| {
            let message = error.to_string();
            let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
            InvalidRule::new(text, format!("is not a regular expression: {cause}"))
        })?;
        Ok(Self { text: text.into(), regex })
    }
}

impl PartialEq for ArgumentPattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for ArgumentPattern {}

impl fmt::Display for ArgumentPattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

macro_rules! stored_as_text {
    ($($name:ty),*) => {$(
        impl TryFrom<String> for $name {
            type Error = InvalidRule;

            fn try_from(text: String) -> Result<Self, InvalidRule> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> String {
                value.to_string()
            }
        }
    )*};
}

stored_as_text!(Rule, ArgumentPattern);
