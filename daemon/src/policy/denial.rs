//! Whether a command's arguments may be those that a deny rule names.

use super::argument::{Argument, Gap};
use super::spellings::{SAME_OPTIONS, is_option, takes_value};
use super::{Context, Rule, references};

/// Matches a rule's plain words in order, past options, and its options anywhere.
pub struct DenyMatcher<'a> {
    pub program: &'a str,
    pub context: &'a Context<'a>,
    /// Whether what an unknown argument may be counts.
    pub guesses: bool,
    pub any_case: bool,
}

impl DenyMatcher<'_> {
    pub fn matches(&self, rule: &Rule, arguments: &[Argument]) -> bool {
        let is_flag = |word: &&String| is_option(word) || (self.any_case && word.len() == 2 && word.starts_with('/'));
        let (options, words): (Vec<_>, Vec<_>) = rule.arguments.iter().partition(is_flag);
        let before_end =
            arguments.iter().rposition(|argument| argument.is("--")).map_or(arguments, |end| &arguments[..end]);
        self.has_words(arguments, &words) && options.iter().all(|option| self.has_option(before_end, option))
    }

    fn equals(&self, argument: &Argument, word: &str) -> bool {
        let same = |one: &str, other: &str| one == other || (self.any_case && one.eq_ignore_ascii_case(other));
        references::readings(word, self.context).any(|word| match argument.known() {
            Some(text) => same(text, &word) || same(&argument.text, &word),
            None => {
                references::readings(&argument.text, self.context).any(|text| same(&text, &word))
                    || (self.guesses && argument.may_be(&word))
            }
        })
    }

    fn has_words(&self, arguments: &[Argument], words: &[&String]) -> bool {
        // reached[i] holds when some reading has used i arguments and matched every word so far.
        let mut reached = vec![false; arguments.len() + 2];
        reached[0] = true;
        for (position, word) in words.iter().enumerate() {
            let mut next = vec![false; reached.len()];
            for (index, argument) in arguments.iter().enumerate() {
                if !reached[index] {
                    continue;
                }
                if self.equals(argument, word) {
                    next[index + 1] = true;
                    next[index] |= argument.several;
                }
                let unknown = argument.known().is_none();
                if unknown && !self.guesses {
                    continue;
                }
                reached[index + 1] |= argument.several;
                if argument
                    .known()
                    .map_or_else(|| argument.may_start_with("-") || argument.start().starts_with('+'), is_option)
                {
                    let option = argument.known().or(Some(argument.start()).filter(|start| start.contains('=')));
                    let takes =
                        option.and_then(|option| takes_value(if position == 0 { self.program } else { "" }, option));
                    reached[index + 1] |= takes != Some(true);
                    if takes != Some(false) {
                        reached[index + 2] = true;
                        reached[index + 1] |= arguments.get(index + 1).is_some_and(|value| value.several);
                    }
                }
            }
            reached = next;
        }
        reached.contains(&true)
    }

    fn has_option(&self, arguments: &[Argument], option: &str) -> bool {
        let in_any_spelling = |option: &str| {
            let same = SAME_OPTIONS.iter().find(|(program, same)| *program == self.program && same.contains(&option));
            same.map_or(&[option][..], |(_, same)| same).iter().any(|spelling| self.has_spelling(arguments, spelling))
        };
        // `-rf` is also `-fr`, `-r -f` and `-vrf`.
        let letters = option
            .strip_prefix('-')
            .filter(|letters| letters.len() <= 3 && letters.chars().all(|c| c.is_ascii_alphabetic()));
        in_any_spelling(option)
            || letters.is_some_and(|letters| letters.chars().all(|letter| in_any_spelling(&format!("-{letter}"))))
    }

    fn has_spelling(&self, arguments: &[Argument], option: &str) -> bool {
        let starts = || {
            arguments
                .iter()
                .flat_map(|argument| &argument.shapes)
                .filter(|shape| self.guesses || shape.gap == Gap::None)
                .map(|shape| shape.start.as_str())
        };
        let fold = |text: &str| if self.any_case { text.to_lowercase() } else { text.into() };
        // `--forc` and `--force=yes` are `--force`, and PowerShell shortens its parameters the same way.
        let shortens = |text: &str| {
            let name = text.split(['=', ':']).next().unwrap_or(text);
            let shortest = if option.starts_with("--") {
                3
            } else if self.any_case && option.len() > 4 {
                2
            } else {
                option.len()
            };
            name.len() >= shortest && fold(option).starts_with(&fold(name)) && !option.contains('=')
        };
        let letter = option.strip_prefix('-').and_then(|letter| letter.parse::<char>().ok());
        let has_letter = |letter| {
            starts()
                .filter_map(|text| text.strip_prefix('-'))
                .any(|group| group.chars().take_while(char::is_ascii_alphanumeric).any(|c| c == letter))
        };
        arguments.iter().any(|argument| self.equals(argument, option))
            || starts().any(shortens)
            || letter.is_some_and(has_letter)
    }
}
