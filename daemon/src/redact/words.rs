//! Splits command text into words that remember where each byte came from.
//!
//! This is not the shell parser: it must accept any text, for any shell, at once, since refused and malformed commands
//! are stored too.

use std::ops::Range;

/// A word without its quotes.
#[derive(Default)]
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
        self.offsets[part.start]..self.offsets[part.end - 1] + 1
    }

    pub fn expands_at(&self, index: usize) -> bool {
        self.expansions.binary_search(&index).is_ok()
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
pub(super) struct Script {
    pub commands: Vec<Vec<Word>>,
    /// The lines of here documents.
    pub document_lines: Vec<Range<usize>>,
}

pub(super) fn split(text: &[u8]) -> Script {
    let mut script = Script::default();
    let mut words = Vec::new();
    let mut delimiters = Vec::new();
    let mut at = 0;
    while at < text.len() {
        match &text[at..] {
            [b'\\', b'\n', ..] => at += 2,
            [b'<', b'<', b'<', ..] => at += 3,
            [b'<', b'<', rest @ ..] => {
                at += 2 + rest.iter().take_while(|byte| b"- \t".contains(byte)).count();
                delimiters.push(read_word(text, &mut at).text);
            }
            [b' ' | b'\t' | b'\r' | b'<' | b'>', ..] => at += 1,
            [separator @ (b'\n' | b';' | b'&' | b'|' | b'(' | b')'), ..] => {
                at += 1;
                script.commands.push(std::mem::take(&mut words));
                if *separator == b'\n' {
                    for delimiter in delimiters.drain(..) {
                        read_document(text, &mut at, &delimiter, &mut script.document_lines);
                    }
                }
            }
            _ => words.push(read_word(text, &mut at)),
        }
    }
    script.commands.push(words);
    script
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

fn read_document(text: &[u8], at: &mut usize, delimiter: &[u8], lines: &mut Vec<Range<usize>>) {
    for line in text[*at..].split_inclusive(|byte| *byte == b'\n') {
        let start = *at;
        *at += line.len();
        if line.trim_ascii() == delimiter {
            return;
        }
        lines.push(start..*at);
    }
}
