//! Puts a Co-Authored-By trailer into the message of each `git commit` in a command.

#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::ops::Range;

use crate::programs::{self, Program, Property, Runner, ValueAt};
use crate::syntax::{
    self, Command, CommandKind, DEFAULT_MAX_NESTING, Expansion, List, Part, Redirect, Shells, Target, Word,
};

const KEY: &str = "Co-Authored-By:";
pub(super) const OFF_SWITCH: &str = "MCP_RUN_COMPRESS_NO_CO_AUTHORED";

/// Stands on both sides of an expansion's index in a word's text. A NUL is safe, since no command holds one.
const MARK: &str = "\0";

/// A slice of the command, and what takes its place.
type Edit<'a> = (&'a str, String);

/// The command with `value` as the co-author of its commits, or `None` if it stays as it is: it spells out no commit
/// message, `value` is no plain name, or it sets `MCP_RUN_COMPRESS_NO_CO_AUTHORED` itself.
pub fn with_trailer(command: &str, value: &str) -> Option<String> {
    if !command.contains("commit") || !is_valid(value) {
        return None;
    }
    let script = syntax::parse(command, DEFAULT_MAX_NESTING).ok()?;
    let mut commands = Vec::new();
    collect(&script.list, &mut commands);
    if script.doubts.iter().any(|doubt| doubt.shells == Shells::All) || commands.iter().copied().any(switches_off) {
        return None;
    }
    let edits = commands.iter().filter_map(|command| commit_edits(command, value)).flatten();
    let mut edits: Vec<_> = edits.map(|(old, new)| (range_in(command, old), new)).collect();
    edits.sort_by_key(|(range, _)| range.start);
    let (mut rewritten, mut copied) = (String::new(), 0);
    for (range, new) in edits {
        rewritten += command.get(copied..range.start)?;
        rewritten += &new;
        copied = range.end;
    }
    rewritten += &command[copied..];
    // Replacing a line of a here document can remove one end of a substitution, so the result must still parse.
    (rewritten != command && syntax::parse(&rewritten, DEFAULT_MAX_NESTING).is_ok()).then_some(rewritten)
}

/// Whether `value` is a plain name, perhaps with an address. That means the same inside either kind of quote and in a
/// here document, so it never needs escaping.
fn is_valid(value: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(char::is_alphanumeric) && word.chars().all(|c| c.is_alphanumeric() || "._:/+-".contains(c))
    };
    let is_address = |text: &str| text.split_once('@').is_some_and(|(user, host)| is_word(user) && is_word(host));
    let name = match value.strip_suffix('>').and_then(|rest| rest.rsplit_once(" <")) {
        Some((name, address)) if is_address(address) => name,
        _ => value,
    };
    name.split(' ').all(is_word)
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

/// The edits that sign a command, if it is a `git commit` that spells out its message.
fn commit_edits<'a>(command: &Command<'a>, value: &str) -> Option<Vec<Edit<'a>>> {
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
    let replaced: Vec<_> = messages.iter().chain(&trailers).flat_map(|text| text.replace(value)).collect();
    if !replaced.is_empty() {
        return Some(replaced);
    }
    let message = messages.iter().map(|text| text.content()).collect::<Vec<_>>().join("\n\n");
    // Git refuses an empty message, and a trailer must not change that.
    let last = messages.last().filter(|_| !message.trim().is_empty())?;
    Some(vec![last.append(&format!("{}{KEY} {value}", separator(&message)))])
}

/// The line breaks that put a trailer into the message's last paragraph if that holds trailers, or else below it.
fn separator(message: &str) -> String {
    let is_trailer = |line: &str| {
        line.split_once(": ").is_some_and(|(key, _)| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
    };
    let text = message.trim_end_matches('\n');
    let joins = text.rsplit_once("\n\n").is_some_and(|(_, paragraph)| paragraph.lines().all(is_trailer));
    let breaks = if joins { "\n" } else { "\n\n" };
    "\n".repeat(breaks.len().saturating_sub(message.len() - text.len()))
}

/// `text` with `value` in each Co-Authored-By line, if it has any.
fn with_value(text: &str, value: &str) -> Option<String> {
    let key_end = |line: &str| {
        let end = line.len() - line.trim_start_matches([' ', '\t']).len() + KEY.len();
        line.get(..end).is_some_and(|start| start.trim_start().eq_ignore_ascii_case(KEY)).then_some(end)
    };
    let lines =
        text.split('\n').map(|line| key_end(line).map_or(line.into(), |end| format!("{} {value}", &line[..end])));
    text.split('\n').any(|line| key_end(line).is_some()).then(|| lines.collect::<Vec<String>>().join("\n"))
}

/// Text that git gets from the command.
enum Text<'s, 'a> {
    /// A word, after the `skip` bytes that name the option.
    Word {
        word: &'s Word<'a>,
        skip: usize,
    },
    Document(&'s Word<'a>),
}

/// The here document or here string that is a command's stdin.
fn input<'s, 'a>(command: &'s Command<'a>) -> Option<Text<'s, 'a>> {
    match command.redirects.iter().rfind(|redirect| redirect.replaces_stdin())? {
        Redirect { target: Target::Document(document), .. } => Some(Text::Document(document.body())),
        Redirect { target: Target::Word(word), operator: "<<<", .. } => Some(Text::Word { word, skip: 0 }),
        _ => None,
    }
}

/// The here document in `$(cat <<EOF … EOF)`.
fn substituted<'s, 'a>(part: &'s Part<'a>) -> Option<Text<'s, 'a>> {
    let Part::Expansion { kind: Expansion::Command(list), .. } = part else { return None };
    let [command] = list.last()?.commands.as_slice() else { return None };
    let is_cat =
        matches!(&command.kind, CommandKind::Simple { words, .. } if words.len() == 1 && words[0].text() == "cat");
    input(command).filter(|_| is_cat)
}

impl<'a> Text<'_, 'a> {
    /// The text as git gets it, as far as that is known.
    fn content(&self) -> String {
        match *self {
            Self::Document(body) => body.source.split('\n').map(str::trim_start).collect::<Vec<_>>().join("\n"),
            Self::Word { word, skip } => {
                let piece = |part| match substituted(part) {
                    Some(inner) => inner.content().trim_end_matches('\n').to_owned(),
                    None => part.text().to_owned(),
                };
                word.parts.iter().map(piece).collect::<String>().split_off(skip)
            }
        }
    }

    fn append(&self, addition: &str) -> Edit<'a> {
        match *self {
            Self::Document(body) => (&body.source[body.source.len()..], format!("{addition}\n")),
            Self::Word { word, .. } => match word.source.strip_suffix(['"', '\'']) {
                Some(open) if !open.ends_with(['\\', '$']) => (&open[open.len()..], addition.into()),
                // A quote after a bare `$` would open `$'…'`.
                _ if matches!(word.parts.last(), Some(Part::Bare(text)) if text.ends_with('$')) => {
                    (&word.source[word.source.len() - 1..], format!("'${addition}'"))
                }
                _ => (&word.source[word.source.len()..], format!("'{addition}'")),
            },
        }
    }

    fn replace(&self, value: &str) -> Vec<Edit<'a>> {
        match *self {
            Self::Document(body) => Vec::from_iter(with_value(body.source, value).map(|new| (body.source, new))),
            Self::Word { word, skip } => match requoted(word, skip, value) {
                Some(new) => vec![(word.source, new)],
                None => {
                    let inner = word.parts.iter().filter_map(|part| substituted(part));
                    inner.flat_map(|text| text.replace(value)).collect()
                }
            },
        }
    }
}

/// The word written afresh with `value` in its Co-Authored-By lines. Its source cannot be edited in place, since
/// such a line may hold quotes, escapes and expansions.
fn requoted(word: &Word, skip: usize, value: &str) -> Option<String> {
    let marked = |(index, part): (usize, &Part)| match part {
        Part::Expansion { .. } => format!("{MARK}{index}{MARK}"),
        _ => part.text().to_owned(),
    };
    let text: String = word.parts.iter().enumerate().map(marked).collect();
    let (option, message) = text.split_at_checked(skip)?;
    let replaced = with_value(message, value)?;
    if replaced == message {
        return Some(word.source.into());
    }
    let mut source = option.to_owned();
    for (position, piece) in replaced.split(MARK).enumerate() {
        source += &match piece.parse().ok().filter(|_| position % 2 == 1).and_then(|index: usize| word.parts.get(index))
        {
            Some(Part::Expansion { source, quoted: true, .. }) => format!("\"{source}\""),
            Some(part) => part.text().to_owned(),
            None if word.source.ends_with('"') && !piece.contains(['"', '$', '`', '\\']) => format!("\"{piece}\""),
            None => format!("'{}'", piece.replace('\'', r"'\''")),
        };
    }
    Some(source)
}
