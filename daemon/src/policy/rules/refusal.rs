//! Why a command was refused, in words that an agent can act on.

use std::fmt;

use crate::policy::Rules;
use crate::text::one_line;

/// Characters of a command and of a list that a refusal quotes: enough to recognise them, and cheap to read.
const LONGEST_PART: usize = 120;
const LONGEST_LIST: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The rule and where it came from: "the deny rule `git tag` (--deny)".
    pub rule: String,
    /// The part of the command that met the rule, cut to one short line.
    pub part: String,
    /// The cause or the way round it, where the rule does not say it all.
    pub advice: Option<String>,
}

impl Refusal {
    pub(in crate::policy) fn new(rule: &str, rules: &Rules, part: &str) -> Self {
        let rule = if rules.origin.is_empty() { rule.into() } else { format!("{rule} ({})", rules.origin) };
        Self { rule, part: brief(part), advice: None }
    }

    pub(in crate::policy) fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    /// The same refusal, naming another part of the command.
    pub(in crate::policy) fn about(self, part: &str) -> Self {
        Self { part: brief(part), ..self }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` is refused by {}.", self.part, self.rule)?;
        self.advice.iter().try_for_each(|advice| write!(f, "\n{advice}"))
    }
}

impl std::error::Error for Refusal {}

pub fn listed<T: fmt::Display>(entries: impl IntoIterator<Item = T>) -> String {
    let text = entries.into_iter().map(|entry| entry.to_string()).collect::<Vec<_>>().join(", ");
    if text.is_empty() { "nothing".into() } else { one_line(&text, LONGEST_LIST) }
}

/// Text from the command, cut to what a refusal quotes.
pub fn brief(text: &str) -> String {
    one_line(text, LONGEST_PART)
}
