//! Whether a rule names a command. A deny rule matches if it may; an allow rule only if it must.

use super::argument::{Argument, Gap};
use super::judge::{Judge, Verdict};
use super::refusal::{brief, listed};
use super::{Grammar, Refusal, Rule, windows};

const NEED_NO_ENTRY: &[&str] = &["true", "false", ":", "test", "["];
const SYSTEM_FOLDERS: &[&str] = &["/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin"];
const EXTENSIONS: &[&str] = &[".exe", ".cmd", ".bat", ".com"];

/// Options that come before a subcommand: the program, those that take a value, and those that take none.
const LEADING_OPTIONS: &[(&str, &str, &str)] = &[
    (
        "git",
        "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source --shallow-file",
        "-p -P --paginate --no-pager --bare --no-replace-objects --no-lazy-fetch --no-optional-locks --no-advice \
         --literal-pathspecs --no-literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs",
    ),
    ("cargo", "-C -Z --color --config", "-q -v -vv --quiet --verbose --locked --offline --frozen"),
    ("npm", "-C -w --prefix --workspace --loglevel --registry", "-s -q -g --silent --quiet --global --workspaces"),
    ("pnpm", "-C -F --dir --filter", "-r -s -w --recursive --silent"),
    ("yarn", "--cwd", "-s --silent"),
    ("docker", "-H -c -l -f -p --host --context --config --log-level --file --project-name", "-D --debug"),
    ("kubectl", "-n -s --namespace --context --kubeconfig --cluster --user --server", ""),
    ("make", "-C --directory", "-s -k -B --silent --no-print-directory"),
    ("go", "-C", ""),
    ("gh", "-R --repo", ""),
    ("uv", "--directory --project", "-q -v --quiet --verbose --offline"),
    ("pip", "", "-q -v --quiet --verbose"),
    ("systemctl", "-H -M --host --machine", "-q --user --system --no-pager --quiet"),
];

/// Spellings of one option, for the programs whose options deny rules most often name.
const SAME_OPTIONS: &[(&str, &[&str])] = &[
    ("rm", &["-r", "-R", "--recursive"]),
    ("rm", &["-f", "--force"]),
    ("git", &["-f", "--force"]),
    ("chmod", &["-R", "--recursive"]),
    ("chown", &["-R", "--recursive"]),
];

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn without_extension(name: &str) -> String {
    let name = name.to_lowercase();
    // Windows ignores dots and spaces at the end of a name.
    let trimmed = name.trim_end_matches(['.', ' ']);
    EXTENSIONS.iter().find_map(|extension| trimmed.strip_suffix(extension)).map_or_else(|| name.clone(), String::from)
}

/// A program's name without folder, case or extension. macOS and WSL ignore those as Windows does.
pub fn program_name(path: &str) -> String {
    without_extension(file_name(path))
}

/// Whether a leading option takes the next argument as its value, if that is known.
pub fn takes_value(program: &str, option: &str) -> Option<bool> {
    if (option.starts_with("--") && option.contains('=')) || (program == "cargo" && option.starts_with('+')) {
        return Some(false);
    }
    let (_, valued, plain) = LEADING_OPTIONS.iter().find(|(name, ..)| *name == program)?;
    [(valued, true), (plain, false)]
        .into_iter()
        .find(|(options, _)| options.split(' ').any(|known| known == option))
        .map(|(_, takes)| takes)
}

fn is_option(text: &str) -> bool {
    text.len() > 1 && text.starts_with(['-', '+'])
}

impl Judge<'_> {
    /// Applies the lists to one command. `path` is its first word, or `None` if only the `name` at its end is known.
    pub fn check_lists(&self, name: &str, path: Option<&str>, arguments: &[Argument], is_function: bool) -> Verdict {
        self.check_deny(name, arguments)?;
        if is_function || self.guessing || path.is_some_and(|path| NEED_NO_ENTRY.contains(&path)) {
            return Ok(());
        }
        for rules in &self.policy.layers {
            let Some(allow) = &rules.allow else { continue };
            let named: Vec<_> = allow
                .iter()
                .filter(|rule| path.is_some_and(|path| self.is_same_program(&rule.program, path)))
                .collect();
            if !named.iter().any(|rule| must_start_with(name, arguments, &rule.arguments)) {
                let refusal = Refusal::new("the allow list", rules, &self.part);
                return Err(match named.is_empty() {
                    true => refusal.advise(format!(
                        "`{}` is not in it. It allows: {}.",
                        brief(path.unwrap_or(name)),
                        listed(allow)
                    )),
                    false => refusal.advise(format!(
                        "It allows only: {}. Write those words out, before other options.",
                        listed(named)
                    )),
                });
            }
        }
        Ok(())
    }

    pub fn check_deny(&self, name: &str, arguments: &[Argument]) -> Verdict {
        let canonical = windows::canonical_name(self.grammar, name);
        for rules in &self.policy.layers {
            for rule in &rules.deny {
                let denied = program_name(&rule.program);
                // PowerShell tries `Get-name` for a name that it cannot find.
                let implied = self.grammar == Grammar::PowerShell
                    && windows::canonical_name(self.grammar, &denied).strip_prefix("get-") == Some(name);
                if windows::canonical_name(self.grammar, &denied) != canonical && !implied {
                    continue;
                }
                let matcher = |guesses| {
                    DenyMatcher { program: name, guesses, any_case: self.ignores_case() }.matches(rule, arguments)
                };
                let title = || format!("the deny rule `{rule}`");
                if matcher(false) {
                    return Err(Refusal::new(&title(), rules, &self.part));
                } else if matcher(true) {
                    return Err(self.cannot_know(
                        &title(),
                        rules,
                        "its arguments are computed",
                        "write them out, or put -- before them",
                    ));
                }
            }
        }
        Ok(())
    }

    fn ignores_case(&self) -> bool {
        self.context.windows || matches!(self.grammar, Grammar::PowerShell | Grammar::Cmd)
    }

    /// `./ls` is not `ls`, but `/bin/ls` is.
    fn is_same_program(&self, rule: &str, path: &str) -> bool {
        let path = match path.rsplit_once('/') {
            Some((folder, name)) if rule != path && SYSTEM_FOLDERS.contains(&folder) => name,
            _ => path,
        };
        let canonical = |name| windows::canonical_name(self.grammar, &without_extension(name)).to_owned();
        rule == path || (self.ignores_case() && canonical(rule) == canonical(path))
    }
}

fn must_start_with(program: &str, mut arguments: &[Argument], words: &[String]) -> bool {
    for word in words {
        loop {
            let Some(argument) = arguments.split_off_first().filter(|argument| !argument.several) else { return false };
            if argument.is(word) {
                break;
            }
            let option = argument.known().or(Some(argument.start()).filter(|start| start.contains('=')));
            match option.and_then(|option| takes_value(program, option)) {
                Some(false) => {}
                Some(true) if arguments.split_off_first().is_some_and(|value| !value.several) => {}
                _ => return false,
            }
        }
    }
    true
}

/// Matches a rule's plain words in order, past options, and its options anywhere.
struct DenyMatcher<'a> {
    program: &'a str,
    /// Whether what an unknown argument may be counts.
    guesses: bool,
    any_case: bool,
}

impl DenyMatcher<'_> {
    fn matches(&self, rule: &Rule, arguments: &[Argument]) -> bool {
        let is_flag = |word: &&String| is_option(word) || (self.any_case && word.len() == 2 && word.starts_with('/'));
        let (options, words): (Vec<_>, Vec<_>) = rule.arguments.iter().partition(is_flag);
        let before_end =
            arguments.iter().rposition(|argument| argument.is("--")).map_or(arguments, |end| &arguments[..end]);
        self.has_words(arguments, &words) && options.iter().all(|option| self.has_option(before_end, option))
    }

    fn equals(&self, argument: &Argument, word: &str) -> bool {
        match argument.known() {
            Some(text) => text == word || (self.any_case && text.eq_ignore_ascii_case(word)),
            None => self.guesses && argument.may_be(word),
        }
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
