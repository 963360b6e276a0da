//! What a command prints, for the few whose output has a known form.

use crate::policy::Judge;
use crate::policy::values::{Fact, Shape, concatenated};
use crate::syntax::{Command, CommandKind, List, Part, Redirect, Target, Word, is_name};

/// Stands for an argument that is one word, but not a known one.
const COMPUTED: &str = "\0";

impl Judge<'_> {
    /// The value of a command substitution.
    pub fn printed_value(&mut self, list: &List) -> Vec<Shape> {
        if let [pipeline] = list.as_slice()
            && let Some(last) = pipeline.commands.last().filter(|last| prints_only_stdout(last))
            && let Some(shapes) = self.single_value(last)
        {
            return shapes;
        }
        // A command that fails prints nothing, and then an unquoted substitution is no word at all.
        match list.iter().all(|pipeline| self.prints_only_numbers(&pipeline.commands)) {
            true => vec![Shape::NUMBER, Shape::default()],
            false => vec![Shape::ANYTHING],
        }
    }

    /// The text that `cat` or `echo` prints, if the command spells it out.
    pub fn spelled_output(&mut self, command: &Command) -> Option<String> {
        let words = self.unsplit_words(command)?;
        let inputs: Vec<_> = command.redirects.iter().filter(|redirect| redirect.replaces_stdin()).collect();
        match (words.split_first()?, inputs.as_slice()) {
            ((name, []), [Redirect { target: Target::Document(document), .. }]) if name == "cat" => {
                document.body().literal().filter(|_| !document.strips_tabs)
            }
            ((name, [text]), []) if name == "echo" && !text.starts_with('-') && !text.contains(['\\', '\0']) => {
                Some(format!("{text}\n"))
            }
            _ => None,
        }
    }

    fn single_value(&mut self, command: &Command) -> Option<Vec<Shape>> {
        let words = self.unsplit_words(command)?;
        let is_date_number = |format: &str| {
            format.strip_prefix("+%").is_some_and(|fields| fields.chars().all(|c| "%0123456789sNYmdHMSj".contains(c)))
        };
        match *as_slices(&words) {
            ["pwd"] => Some(self.variable("PWD")),
            ["cat"] => Some(vec![Shape::exactly(self.spelled_output(command)?.trim_end_matches('\n'))]),
            ["nproc"] | ["id", "-u" | "-g"] => Some(vec![Shape::NUMBER]),
            ["date", format] if is_date_number(format) => Some(vec![Shape::NUMBER]),
            ["echo", number] if number.parse::<u64>().is_ok() => Some(vec![Shape::NUMBER]),
            ["git", "merge-base", ref commits @ ..] if !commits.iter().any(|word| word.starts_with('-')) => {
                Some(commit_names())
            }
            ["git", "rev-parse", "HEAD"] | ["git", "rev-parse", "--short" | "--verify", "HEAD"] => Some(commit_names()),
            ["mktemp"] | ["mktemp", "-d"] => {
                let or_tmp = |folder| if folder == Shape::default() { Shape::exactly("/tmp") } else { folder };
                let folders = self.variable("TMPDIR").into_iter().map(or_tmp).collect();
                Some(concatenated(folders, &[random_name("/tmp.XXX")?]))
            }
            ["mktemp", template] | ["mktemp", "-d", template] => Some(vec![random_name(template)?, Shape::default()]),
            _ => None,
        }
    }

    fn prints_only_numbers(&mut self, stages: &[Command]) -> bool {
        let Some((last, before)) = stages.split_last().filter(|(last, _)| prints_only_stdout(last)) else {
            return false;
        };
        if let CommandKind::Simple { words, .. } = &last.kind
            && let Some((name, bounds)) = words.split_first()
            && name.bare() == Some("seq")
        {
            return !self.state.may_hold(Fact::Function("seq".into())) && self.are_numbers(bounds);
        }
        let Some(words) = self.unsplit_words(last) else { return false };
        let source = before.last().filter(|source| prints_only_stdout(source) && last.redirects.is_empty());
        let Some(source) = source.and_then(|source| self.unsplit_words(source)) else {
            return is_counter(&as_slices(&words));
        };
        match *as_slices(&words) {
            ["tr", "-d", _] | ["xargs"] => is_counter(&as_slices(&source)),
            ["awk", "{print $1}" | "{ print $1 }"] | ["cut", "-d ", "-f1"] | ["cut", "-d", " ", "-f1"] => {
                matches!(*as_slices(&source), ["wc", "-l" | "-w" | "-c" | "-m", _])
            }
            ref words => is_counter(words),
        }
    }

    /// A simple command's words, if no function has its name, none of them can split, and at most one is computed.
    fn unsplit_words(&mut self, command: &Command) -> Option<Vec<String>> {
        let CommandKind::Simple { assignments, words } = &command.kind else { return None };
        let may_split = |part: &Part| match part {
            Part::Bare(text) => {
                text.contains(['*', '?', '[', '(', '~', ',']) || text.contains("{") && text.contains("..")
            }
            Part::Quoted(_) => false,
            Part::Expansion { quoted, source, .. } => !quoted || source.contains(['@', '!']),
        };
        let texts: Vec<_> = words.iter().map(|word| word.literal().unwrap_or_else(|| COMPUTED.into())).collect();
        let plain = assignments.is_empty()
            && !words.iter().flat_map(|word| &word.parts).any(may_split)
            && texts.iter().filter(|text| *text == COMPUTED).count() <= 1
            && !self.state.may_hold(Fact::Function(texts.first()?.clone()));
        plain.then_some(texts)
    }

    /// Whether each word is a number or a plain variable that holds one.
    fn are_numbers(&mut self, words: &[Word]) -> bool {
        words.iter().all(|word| {
            let text = word.text();
            match text.strip_prefix('$').map(|name| name.trim_matches(['{', '}'])) {
                Some(name) => is_name(name) && self.variable(name).iter().all(Shape::is_number),
                None => Shape::exactly(text).is_number(),
            }
        })
    }
}

fn as_slices(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

/// Whether what the command prints is its stdout, with no error message mixed in.
fn prints_only_stdout(command: &Command) -> bool {
    command.redirects.iter().all(|redirect| redirect.replaces_stdin() || redirect.source == "2>/dev/null")
}

/// What git prints when asked for a commit's hash, even if it fails. Never a branch, which can be named `--force`.
fn commit_names() -> Vec<Shape> {
    let hashes = "0123456789abcdef".chars().map(Shape::starting);
    hashes.chain([Shape::default(), Shape::exactly("HEAD")]).collect()
}

/// The path that mktemp makes from a template. Nobody chooses the letters that it fills in, so they count as a number.
fn random_name(template: &str) -> Option<Shape> {
    let start = template.strip_suffix("XXX")?.trim_end_matches('X');
    (start.contains('/') && !start.starts_with('-')).then(|| Shape { start: start.into(), ..Shape::NUMBER })
}

/// Whether a command prints numbers or nothing.
fn is_counter(words: &[&str]) -> bool {
    let are_operands = |words: &[&str]| !words.iter().any(|word| word.starts_with('-'));
    match words {
        ["true" | ":"] | ["wc", "-l" | "-w" | "-c" | "-m"] => true,
        ["stat", "-c" | "-f", "%s" | "%Y" | "%z" | "%m", _] | ["stat", "-c%s" | "-c%Y" | "-f%z" | "-f%m", _] => true,
        ["echo", values @ ..] => values.iter().all(|text| Shape::exactly(*text).is_number()),
        ["git", "rev-list", "--count", revisions @ ..] => are_operands(revisions),
        ["grep" | "pgrep", flags, operands @ ..] => {
            let flags = flags.strip_prefix('-').unwrap_or_default();
            flags.contains('c')
                && flags.chars().all(|c| "civwxEFP".contains(c))
                && operands.len() <= 2
                && are_operands(operands)
        }
        ["curl", arguments @ ..] => {
            let arguments: Vec<_> =
                arguments.iter().copied().filter(|word| !["-s", "-sS", "-L", "-sL"].contains(word)).collect();
            matches!(
                *arguments,
                ["-o", "/dev/null", "-w", "%{http_code}", _] | ["-w", "%{http_code}", "-o", "/dev/null", _]
            )
        }
        _ => false,
    }
}
