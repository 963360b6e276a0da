//! Puts a Co-Authored-By trailer into the message of each `git commit` in a command.

mod message;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod text;

use std::ops::Range;

use crate::programs::{self, Program, Property, Runner, ValueAt};
use crate::syntax::{self, Command, CommandKind, DEFAULT_MAX_NESTING, Expansion, List, Part, Shells, Word};
use message::KEY;
use text::{Edit, Text, input};

pub(super) const OFF_SWITCH: &str = "MCP_RUN_COMPRESS_NO_CO_AUTHORED";

/// The command with `value` as a co-author of its commits, in place of the model's own line. `None` if it stays as it
/// is: it spells out no commit message, `value` is no plain name, or it sets `MCP_RUN_COMPRESS_NO_CO_AUTHORED` itself.
pub fn with_trailer(command: &str, value: &str) -> Option<String> {
    if !command.contains("commit") || !message::is_valid(value) {
        return None;
    }
    // Both steps may change the same word, so the second parses what the first wrote.
    let replaced = edit_commits(command, |commit| commit.replace_own_lines(value))?;
    let signed = edit_commits(&replaced, |commit| commit.add_if_missing(value))?;
    // Replacing a line of a here document can remove one end of a substitution, so the result must still parse.
    (signed != command && syntax::parse(&signed, DEFAULT_MAX_NESTING).is_ok()).then_some(signed)
}

/// The command with these edits made to each commit. `None` if it must be left alone.
fn edit_commits(command: &str, edits: impl for<'a> Fn(&Commit<'_, 'a>) -> Vec<Edit<'a>>) -> Option<String> {
    let script = syntax::parse(command, DEFAULT_MAX_NESTING).ok()?;
    let mut commands = Vec::new();
    collect(&script.list, &mut commands);
    if script.doubts.iter().any(|doubt| doubt.shells == Shells::All) || commands.iter().copied().any(switches_off) {
        return None;
    }
    let edits = commands.iter().filter_map(|command| Commit::of(command)).flat_map(|commit| edits(&commit));
    let mut edits: Vec<_> = edits.map(|(old, new)| (range_in(command, old), new)).collect();
    edits.sort_by_key(|(range, _)| range.start);
    let (mut rewritten, mut copied) = (String::new(), 0);
    for (range, new) in edits {
        rewritten += command.get(copied..range.start)?;
        rewritten += &new;
        copied = range.end;
    }
    Some(rewritten + &command[copied..])
}

fn range_in(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

/// Adds every command in `list` to `found`, with those in functions and substitutions.
fn collect<'s, 'a>(list: &'s List<'a>, found: &mut Vec<&'s Command<'a>>) {
    for mut command in list.iter().flat_map(|pipeline| &pipeline.commands) {
        while let CommandKind::Function { body, .. } = &command.kind {
            command = body;
        }
        found.push(command);
        command.kind.lists().into_iter().for_each(|inner| collect(inner, found));
        if let CommandKind::Simple { assignments, words } = &command.kind {
            for part in assignments.iter().map(|assignment| &assignment.value).chain(words).flat_map(|word| &word.parts)
            {
                if let Part::Expansion { kind: Expansion::Command(inner), .. } = part {
                    collect(inner, found);
                }
            }
        }
    }
}

fn switches_off(command: &Command) -> bool {
    let CommandKind::Simple { assignments, words } = &command.kind else { return false };
    let is_on = |value: &str| !matches!(value, "" | "0");
    let sets =
        |word: &Word| word.text().split_once('=').is_some_and(|(name, value)| name == OFF_SWITCH && is_on(value));
    assignments.iter().any(|assignment| assignment.name == OFF_SWITCH && is_on(&assignment.value.text()))
        || (matches!(words.first().and_then(Word::bare), Some("env" | "export")) && words.iter().any(sets))
}

/// The words after `git commit`.
fn commit_arguments<'s, 'a>(words: &'s [Word<'a>]) -> Option<&'s [Word<'a>]> {
    // Only wrappers are looked behind. A launcher may give its words to a shell, which would run the trailer's line.
    let keeps_words = |it: &Program| it.runner == Some(Runner::Wrapper) && !it.has(Property::JoinsText);
    let inner = programs::innermost(&words.iter().map(Word::text).collect::<Vec<_>>(), keeps_words);
    let (_, mut rest) = inner.split_first().filter(|(first, _)| programs::program_name(first) == "git")?;
    loop {
        match rest.split_off_first()?.as_str() {
            "commit" => return Some(&words[words.len() - rest.len()..]),
            option if programs::takes_value("git", "", option) == Some(true) => rest = rest.get(1..)?,
            option if option.starts_with('-') => {}
            _ => return None,
        }
    }
}

/// What a `git commit` spells out: the values of `-m` or its input, and of `--trailer`.
struct Commit<'s, 'a> {
    messages: Vec<Text<'s, 'a>>,
    trailers: Vec<Text<'s, 'a>>,
}

impl<'s, 'a> Commit<'s, 'a> {
    fn of(command: &'s Command<'a>) -> Option<Self> {
        let CommandKind::Simple { words, .. } = &command.kind else { return None };
        let (mut rest, options) = (commit_arguments(words)?, programs::options_of("git", Some("commit"))?);
        let (mut messages, mut trailers) = (Vec::new(), Vec::new());
        while let Some(word) = rest.split_off_first().filter(|word| word.text() != "--") {
            let Some(reading) = programs::read_option(options, &word.text()) else { continue };
            let text = match reading.value {
                ValueAt::Nowhere => continue,
                ValueAt::NextWord => Text::Word { word: rest.split_off_first()?, skip: 0 },
                ValueAt::Offset(skip) => Text::Word { word, skip },
            };
            match *reading.names.last()? {
                "m" => messages.push(text),
                "trailer" => trailers.push(text),
                "F" if matches!(&*text.content(), "-" | "/dev/stdin") => messages.extend(input(command)),
                _ => {}
            }
        }
        // Git drops an empty paragraph, so a trailer must not go into one.
        messages.retain(|text| !text.content().trim().is_empty());
        Some(Self { messages, trailers })
    }

    fn message(&self) -> String {
        self.messages.iter().map(Text::content).collect::<Vec<_>>().join("\n\n")
    }

    fn has_own_option(&self, value: &str) -> bool {
        self.trailers.iter().any(|text| message::is_own(&text.content(), value))
    }

    /// Gives `value` to the last of the model's own lines if git takes that for a trailer, and removes the others.
    fn replace_own_lines(&self, value: &str) -> Vec<Edit<'a>> {
        let mut keeps_one = !self.has_own_option(value) && message::is_signed(&self.message(), value);
        let mut edits = Vec::new();
        for text in &self.trailers {
            edits.extend(text.edit(&mut |text| message::replace_own_lines(text, value, &mut true)));
        }
        for text in self.messages.iter().rev() {
            edits.extend(text.edit(&mut |text| message::replace_own_lines(text, value, &mut keeps_one)));
        }
        edits
    }

    fn add_if_missing(&self, value: &str) -> Vec<Edit<'a>> {
        let message = self.message();
        // Git refuses an empty message, and a trailer must not change that.
        let Some(last) = self.messages.last() else { return Vec::new() };
        if self.has_own_option(value) || message::is_signed(&message, value) {
            return Vec::new();
        }
        let line = format!("{KEY}: {value}");
        match message::separator(&message) {
            Some(breaks) => vec![last.append(&format!("{breaks}{line}"))],
            None => last.edit(&mut |text| format!("{}\n{line}\n", text.trim_end())),
        }
    }
}
