//! Reads and edits text that a command spells out, in whichever way it is quoted.

use crate::syntax::{Command, CommandKind, Document, Expansion, Part, Redirect, Target, Word};

/// Stands on both sides of an expansion's index in a word's text. A NUL is safe, since no command holds one.
const MARK: &str = "\0";

/// A slice of the command, and what takes its place.
pub type Edit<'a> = (&'a str, String);

/// Text that git gets from the command.
pub enum Text<'s, 'a> {
    /// A word, after the `skip` bytes that name the option.
    Word {
        word: &'s Word<'a>,
        skip: usize,
    },
    Document(&'s Document<'a>),
}

/// The here document or here string that is a command's stdin.
pub fn input<'s, 'a>(command: &'s Command<'a>) -> Option<Text<'s, 'a>> {
    match command.redirects.iter().rfind(|redirect| redirect.replaces_stdin())? {
        Redirect { target: Target::Document(document), .. } => Some(Text::Document(document)),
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
    pub fn content(&self) -> String {
        match *self {
            Self::Document(document) => {
                let lines = document.body().source.split('\n');
                let lines = lines.map(|line| if document.strips_tabs { line.trim_start_matches('\t') } else { line });
                lines.collect::<Vec<_>>().join("\n")
            }
            Self::Word { word, skip } => {
                let piece = |part| match substituted(part) {
                    Some(inner) => inner.content().trim_end_matches('\n').to_owned(),
                    None => part.text().to_owned(),
                };
                word.parts.iter().map(piece).collect::<String>().split_off(skip)
            }
        }
    }

    pub fn append(&self, addition: &str) -> Edit<'a> {
        match *self {
            Self::Document(document) => {
                let body = document.body().source;
                (&body[body.len()..], format!("{addition}\n"))
            }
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

    /// The edits that pass the text through `change`, which may bring in only characters that need no quoting. In a
    /// word that it leaves as it is, it gets each substituted here document, the last first.
    pub fn edit(&self, change: &mut dyn FnMut(&str) -> String) -> Vec<Edit<'a>> {
        match *self {
            Self::Document(document) => vec![(document.body().source, change(document.body().source))],
            Self::Word { word, skip } => match requoted(word, skip, change) {
                Some(new) => vec![(word.source, new)],
                None => word.parts.iter().rev().filter_map(substituted).flat_map(|text| text.edit(change)).collect(),
            },
        }
    }
}

/// The word written afresh, if `change` changes its text. Its source cannot be edited in place, since a line may hold
/// quotes, escapes and expansions.
fn requoted(word: &Word, skip: usize, change: &mut dyn FnMut(&str) -> String) -> Option<String> {
    let marked = |(index, part): (usize, &Part)| match part {
        Part::Expansion { .. } => format!("{MARK}{index}{MARK}"),
        _ => part.text().to_owned(),
    };
    let text: String = word.parts.iter().enumerate().map(marked).collect();
    let (option, message) = text.split_at_checked(skip)?;
    let replaced = Some(change(message)).filter(|replaced| replaced != message)?;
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
