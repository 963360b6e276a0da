//! Splits command text into words that remember where each byte came from.
//!
//! This is not the shell parser: it must accept any text, for any shell, at once, since refused and malformed commands
//! are stored too.

use std::ops::Range;

/// A word without its quotes.
#[derive(Clone, Default)]
pub(super) struct Word {
    pub text: Vec<u8>,
    /// Where each byte of `text` is in the command.
    offsets: Vec<usize>,
    /// Where in `text` the shell would start an expansion.
    expansions: Vec<usize>,
}

impl Word {
    /// The place in the command of a part of `text` that is not empty.
    pub fn source(&self, part: &Range<usize>) -> Range<usize> {
        let (first, last) = (self.offsets[part.start], self.offsets[part.end - 1]);
        // `printf` may print its arguments before its format.
        first.min(last)..first.max(last) + 1
    }

    pub fn expands_at(&self, index: usize) -> bool {
        self.expansions.binary_search(&index).is_ok()
    }

    /// Whether the word names one of these programs, with or without a folder.
    pub fn is_program(&self, names: &[&str]) -> bool {
        let program = self.text.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
        let program = program.strip_suffix(b".exe").unwrap_or(program);
        names.iter().any(|name| name.as_bytes() == program)
    }

    /// Appends a part of another word.
    pub fn append(&mut self, other: &Word, part: Range<usize>) {
        part.for_each(|at| self.push(other.text[at], other.offsets[at], other.expands_at(at)));
    }

    /// Appends a space or a line break that a program adds, and that is written nowhere.
    pub fn separate(&mut self, separator: u8) {
        self.push(separator, self.offsets.last().copied().unwrap_or_default(), false);
    }

    fn push(&mut self, byte: u8, offset: usize, expands: bool) {
        if expands && matches!(byte, b'$' | b'`') {
            self.expansions.push(self.text.len());
        }
        self.text.push(byte);
        self.offsets.push(offset);
    }
}

#[derive(Default)]
pub(super) struct Command {
    pub words: Vec<Word>,
    /// Its here string or here document.
    pub input: Option<Word>,
    /// The commands whose output is piped into it: one, or those of a group.
    pub piped_from: Range<usize>,
}

pub(super) fn split(text: &[u8]) -> Vec<Command> {
    let (mut commands, mut command) = (Vec::new(), Command::default());
    // The here documents that start on the next line, each with its command's index and its delimiter.
    let mut documents = Vec::new();
    // Where each open group starts, and where the group starts that has just been closed.
    let (mut open_groups, mut closed_group) = (Vec::new(), None);
    let mut at = 0;
    while at < text.len() {
        match &text[at..] {
            [b'\\', b'\n', ..] | [b'>', b'&', ..] => at += 2,
            [b'<', b'<', b'<', rest @ ..] => {
                at += 3 + rest.iter().take_while(|byte| b" \t".contains(byte)).count();
                let start = at;
                command.input = Some(read_word(text, &mut at));
                // It is also kept as a word, since it may hold fields such as `password=x`.
                command.words.extend(command.input.clone().filter(|_| at > start));
            }
            [b'<', b'<', rest @ ..] => {
                at += 2 + rest.iter().take_while(|byte| b"- \t".contains(byte)).count();
                let start = at;
                let delimiter = read_word(text, &mut at).text;
                let expands = delimiter.len() == at - start;
                documents.push((commands.len(), delimiter, expands));
            }
            // `sudo -S < <(echo x)` is `echo x | sudo -S`.
            [b'<', b' ', b'<', b'(', ..] => {
                at += 4;
                command.piped_from = commands.len()..commands.len() + 1;
                commands.push(Command { words: read_words(text, &mut at), ..Command::default() });
                at += usize::from(text.get(at) == Some(&b')'));
            }
            [b' ' | b'\t' | b'\r' | b'<' | b'>', ..] => at += 1,
            [b'{', b' ' | b'\n', ..] if command.words.is_empty() => {
                at += 1;
                open_groups.push(commands.len());
            }
            [b'}', ..] if command.words.is_empty() => {
                at += 1;
                closed_group = open_groups.pop();
            }
            [separator @ (b'\n' | b';' | b'&' | b'|' | b'(' | b')'), rest @ ..] => {
                let is_or = *separator == b'|' && rest.starts_with(b"|");
                at += 1 + usize::from(is_or);
                // A pipe goes on over a line break, and into a group.
                if !command.words.is_empty() {
                    commands.push(std::mem::take(&mut command));
                }
                let group = closed_group.take();
                match separator {
                    b'|' if !is_or => {
                        command.piped_from = group.unwrap_or(commands.len().saturating_sub(1))..commands.len()
                    }
                    b'(' => open_groups.push(commands.len()),
                    b')' => closed_group = open_groups.pop(),
                    b'\n' => {
                        for (index, delimiter, expands) in documents.drain(..) {
                            let document = read_document(text, &mut at, &delimiter, expands);
                            if let Some(command) = commands.get_mut(index) {
                                command.input = Some(document);
                            }
                        }
                    }
                    _ => {}
                }
            }
            _ => command.words.push(read_word(text, &mut at)),
        }
    }
    commands.push(command);
    commands
}

/// Reads words up to the next operator or line break.
fn read_words(text: &[u8], at: &mut usize) -> Vec<Word> {
    let next = || {
        *at += text[*at..].iter().take_while(|byte| **byte == b' ').count();
        let start = *at;
        Some(read_word(text, at)).filter(|_| *at > start)
    };
    std::iter::from_fn(next).collect()
}

fn read_word(text: &[u8], at: &mut usize) -> Word {
    let mut word = Word::default();
    let mut quote = None;
    while let Some(&byte) = text.get(*at) {
        match (quote, byte, text.get(*at + 1)) {
            (None, _, _) if b" \t\r\n;&|()<>".contains(&byte) => break,
            (None, b'$', Some(b'\'')) => {}
            (None, b'\'' | b'"', _) => quote = Some(byte),
            (Some(open), _, _) if byte == open => quote = None,
            (None | Some(b'"'), b'\\', Some(b'\n')) => *at += 1,
            (None, b'\\', Some(&next)) | (Some(b'"'), b'\\', Some(&next @ (b'"' | b'\\' | b'$' | b'`'))) => {
                *at += 1;
                word.push(next, *at, false);
            }
            _ => word.push(byte, *at, quote != Some(b'\'')),
        }
        *at += 1;
    }
    word
}

fn read_document(text: &[u8], at: &mut usize, delimiter: &[u8], expands: bool) -> Word {
    let mut document = Word::default();
    for line in text[*at..].split_inclusive(|byte| *byte == b'\n') {
        let start = *at;
        *at += line.len();
        if line.trim_ascii() == delimiter {
            break;
        }
        (start..*at).for_each(|offset| document.push(text[offset], offset, expands));
    }
    document
}
