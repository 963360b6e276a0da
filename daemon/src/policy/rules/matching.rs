//! Whether a command's arguments are those that a rule names. A deny rule matches if they may be; an allow rule only
//! if they must.

use std::path::{Component, Path, PathBuf};

use super::references;
use crate::policy::values::{Argument, Gap, skip_value, without_values};
use crate::policy::{Context, Rule};
use crate::programs::{self, Property, is_option, properties, spellings, subcommand_names, takes_value};

/// A rule's `-rf` is a group of letters. A longer word, such as `-delete` or `-Force`, is one option.
const LONGEST_GROUP: usize = 3;

/// Compares rules with the arguments of one program.
pub struct Matcher<'a> {
    pub program: &'a str,
    pub context: &'a Context<'a>,
    /// Whether a computed argument matches each word that it may turn into.
    pub counts_unknown: bool,
    pub any_case: bool,
}

impl Matcher<'_> {
    /// Whether the arguments are sure to start with the rule's, but for leading options that are known.
    pub fn allows(&self, rule: &Rule, mut arguments: &[Argument]) -> bool {
        rule.arguments.iter().all(|word| {
            while let Some(argument) = arguments.split_off_first() {
                if self.must_be(argument, word) {
                    return true;
                }
                let option = argument.as_option().filter(|_| !argument.several);
                match option.and_then(|option| takes_value(self.program, "", option)) {
                    Some(false) => {}
                    Some(true) if skip_value(&mut arguments) => {}
                    _ => break,
                }
            }
            false
        })
    }

    /// Whether the arguments hold the rule's plain words in order, past options, and its options anywhere.
    pub fn denies(&self, rule: &Rule, arguments: &[Argument]) -> bool {
        self.has_words(arguments, &self.parts(rule).1) && self.has_options(rule, arguments)
    }

    /// Whether putting `--` before the computed arguments would get past the rule, and leave the command as it was.
    pub fn is_helped_by_end_of_options(&self, rule: &Rule, arguments: &[Argument]) -> bool {
        let (exact, words) = (Self { counts_unknown: false, ..*self }, self.parts(rule).1);
        let subcommand = words.first().copied().filter(|_| !programs::has(self.program, Property::TakesFiles));
        (programs::has(self.program, Property::TakesFiles)
            || properties(self.program, subcommand.map(String::as_str)).any(|it| it == Property::PlainDashes))
            && !exact.has_options(rule, arguments)
            && exact.has_words(arguments, subcommand.as_slice())
    }

    /// The rule's options, and its other words.
    fn parts<'r>(&self, rule: &'r Rule) -> (Vec<&'r String>, Vec<&'r String>) {
        let is_flag =
            |word: &&String| is_option(word) || (self.any_case && word.len() == "/s".len() && word.starts_with('/'));
        rule.arguments.iter().partition(is_flag)
    }

    fn has_options(&self, rule: &Rule, arguments: &[Argument]) -> bool {
        let (options, words) = self.parts(rule);
        if options.is_empty() {
            return true;
        }
        let (subcommand, kept) = (words.first().map(|word| word.as_str()), without_values(self.program, arguments));
        let before_end = kept.iter().rposition(|argument| argument.is("--")).map_or(&kept[..], |end| &kept[..end]);
        // A rule's `-mwip` is looked for as written too, since `kept` holds only the `-m` of it.
        let has_group = |option: &str| {
            let mut before_end = arguments.iter().take_while(|argument| !argument.is("--"));
            option.len() > "-m".len() && !option.starts_with("--") && before_end.any(|argument| argument.is(option))
        };
        options.iter().all(|option| has_group(option) || self.has_option(before_end, subcommand, option))
    }

    fn is_same(&self, one: &str, other: &str) -> bool {
        one == other || (self.any_case && one.eq_ignore_ascii_case(other))
    }

    fn must_be(&self, argument: &Argument, word: &str) -> bool {
        references::expansions(word, self.context).any(|word| match argument.known() {
            Some(text) => self.is_same(text, &word),
            // A glob, say, that is written as the rule writes it.
            None => references::expansions(&argument.text, self.context).any(|text| self.is_same(&text, &word)),
        })
    }

    /// Wider than [`Self::must_be`]: with `DIR` unset, `rm $DIR/` is denied by the same words, but not allowed by them.
    fn may_be(&self, argument: &Argument, word: &str) -> bool {
        let fits = |word: &str| self.is_same(&argument.text, word) || (self.counts_unknown && argument.may_be(word));
        self.must_be(argument, word) || references::expansions(word, self.context).any(|word| fits(&word))
    }

    /// Whether both name one path, as `./a`, `a/` and `$PWD/a` do. No link but that in `$PWD` is followed,
    /// nor an earlier `cd`.
    fn is_same_file(&self, argument: &Argument, word: &str) -> bool {
        let Context { cwd, pwd, .. } = self.context;
        let place = |path: &str| without_dots(&cwd.join(Path::new(path).strip_prefix(pwd).unwrap_or(path.as_ref())));
        let mut paths = references::expansions(word, self.context).filter(|word| !word.starts_with(['~', '$']));
        paths.any(|word| match argument.known() {
            Some(text) => !text.is_empty() && place(text) == place(&word),
            None => {
                let is_below = matches!(Path::new(&*word).components().next(), Some(Component::Normal(_)));
                self.counts_unknown && is_below && argument.may_be(&format!("./{word}"))
            }
        })
    }

    fn has_words(&self, arguments: &[Argument], words: &[&String]) -> bool {
        // reached[i] holds when some reading has used i arguments and matched every word so far.
        let mut reached = vec![false; arguments.len() + 2];
        reached[0] = true;
        for (position, word) in words.iter().enumerate() {
            let mut next = vec![false; reached.len()];
            // A subcommand has its place, but a file may come after other files.
            let is_file =
                programs::has(self.program, Property::TakesFiles) || word.contains(['/', '\\', '.', '~', '$']);
            let other_names = || subcommand_names(self.program, word).filter(|_| position == 0);
            for (index, argument) in arguments.iter().enumerate() {
                if !reached[index] {
                    continue;
                }
                reached[index + 1] |= is_file;
                if self.may_be(argument, word)
                    || (is_file && self.is_same_file(argument, word))
                    || other_names().any(|name| self.may_be(argument, name))
                {
                    next[index + 1] = true;
                    next[index] |= argument.several;
                }
                let unknown = argument.known().is_none();
                if unknown && !self.counts_unknown {
                    continue;
                }
                reached[index + 1] |= argument.several;
                let may_be_option = || argument.may_start_with("-") || argument.start().starts_with('+');
                if argument.known().map_or_else(may_be_option, is_option) {
                    let program = if position == 0 { self.program } else { "" };
                    let takes = argument.as_option().and_then(|option| takes_value(program, "", option));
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

    fn has_option(&self, arguments: &[Argument], subcommand: Option<&str>, option: &str) -> bool {
        let in_any_spelling = |option: &str| {
            let mut others = spellings(self.program, subcommand, option);
            self.has_spelling(arguments, option) || others.any(|other| self.has_spelling(arguments, &other))
        };
        // `-rf` is also `-fr`, `-r -f` and `-vrf`.
        let letters = option
            .strip_prefix('-')
            .filter(|letters| letters.len() <= LONGEST_GROUP && letters.chars().all(|c| c.is_ascii_alphabetic()));
        in_any_spelling(option)
            || letters.is_some_and(|letters| letters.chars().all(|letter| in_any_spelling(&format!("-{letter}"))))
    }

    fn has_spelling(&self, arguments: &[Argument], option: &str) -> bool {
        let shapes = arguments.iter().flat_map(|argument| &argument.shapes);
        let mut starts = shapes.filter(|it| self.counts_unknown || it.gap == Gap::None).map(|it| it.start.as_str());
        let fold = |text: &str| if self.any_case { text.to_lowercase() } else { text.into() };
        // `--forc` and `--force=yes` are `--force`, and PowerShell shortens its parameters the same way.
        let shortens = |text: &str| {
            let name = text.split(['=', ':']).next().unwrap_or(text);
            let shortest = if option.starts_with("--") {
                "--f".len()
            } else if self.any_case && option.len() > "-".len() + LONGEST_GROUP {
                "-f".len()
            } else {
                option.len()
            };
            name.len() >= shortest && fold(option).starts_with(&fold(name)) && !option.contains('=')
        };
        let letter = option.strip_prefix('-').and_then(|letter| letter.parse::<char>().ok());
        let has_letter = |text: &str| {
            let group = text.strip_prefix('-').unwrap_or_default();
            group.chars().take_while(char::is_ascii_alphanumeric).any(|c| Some(c) == letter)
        };
        arguments.iter().any(|argument| self.may_be(argument, option))
            || starts.any(|text| shortens(text) || has_letter(text))
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
