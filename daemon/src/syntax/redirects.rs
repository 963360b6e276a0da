//! Redirections and here documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::reader::{Parsed, Reader};
use super::words::Within;
use super::{Descriptor, Document, Part, Redirect, Shells, Target, Word};

const OPERATORS: &[&str] = &["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];

/// How far to look for the end of `{name[…]}>`. Without a bound, many such starts would take quadratic time.
const LONGEST_LOOKAHEAD: usize = 256;

impl<'a> Reader<'a> {
    /// Reads a redirection, if one starts here.
    pub fn redirect(&mut self) -> Parsed<Option<Redirect<'a>>> {
        let start = self.at;
        let descriptor = self.descriptor();
        let operator = if self.at_process_substitution() { None } else { self.operator(OPERATORS) };
        let Some(operator) = operator else {
            self.at = start;
            return Ok(None);
        };
        let descriptor = descriptor.unwrap_or(Descriptor::Number(if operator.starts_with('<') { 0 } else { 1 }));
        if matches!(descriptor, Descriptor::Variable(_) | Descriptor::Number(10..)) {
            self.doubt(start, Shells::AllButBash, "use a descriptor from 0 to 9");
        }
        self.skip_blanks();
        let word_start = self.at;
        // Bash ends the word after the `-` that closes a descriptor: `>&-ls` runs ls.
        if operator.ends_with('&') && self.sees(|reader| reader.eat("-") && reader.at_word()) {
            return Err(self.expected("a space after &-"));
        }
        let word = self.required_word()?;
        let target = match operator {
            "<<" | "<<-" => self.announce_document(&word, word_start, operator == "<<-"),
            _ => Target::Word(word),
        };
        Ok(Some(Redirect { descriptor, operator, target, source: self.since(start) }))
    }

    fn descriptor(&mut self) -> Option<Descriptor> {
        let start = self.at;
        let descriptor = if self.eat("{") {
            let name = self.name();
            if self.peek() == Some('[') && !name.is_empty() {
                let ahead = &self.rest()[..self.rest().floor_char_boundary(LONGEST_LOOKAHEAD)];
                let word = ahead.split([' ', '\t', '\n']).next().unwrap_or_default();
                if word.len() > LONGEST_LOOKAHEAD - 4 || word.contains("}<") || word.contains("}>") {
                    self.doubt(start, Shells::All, "keep the descriptor in a plain variable");
                }
            }
            (!name.is_empty() && self.eat("}")).then_some(Descriptor::Variable(name))
        } else {
            let number = self.take_while(|c| c.is_ascii_digit()).parse::<i32>();
            number.ok().map(|number| Descriptor::Number(number.unsigned_abs()))
        };
        descriptor.filter(|_| matches!(self.peek(), Some('<' | '>'))).or_else(|| {
            self.at = start;
            None
        })
    }

    fn announce_document(&mut self, delimiter: &Word<'a>, start: usize, strips_tabs: bool) -> Target<'a> {
        if delimiter.source.contains(['$', '`', '\n', '(']) {
            self.doubt(start, Shells::All, "end the here document with a plain word");
        }
        let expands = !delimiter.parts.iter().any(|part| matches!(part, Part::Quoted(_)));
        let (body, end) = (OnceCell::new(), &self.text[self.text.len()..]);
        let document = Rc::new(Document { body, end, delimiter: delimiter.text(), strips_tabs, expands });
        self.found.documents.push(document.clone());
        self.pending.push(document.clone());
        Target::Document(document)
    }

    /// Reads the here documents announced on the line that has just ended.
    pub fn read_documents(&mut self) -> Parsed<()> {
        for document in std::mem::take(&mut self.pending) {
            let start = self.at;
            let end = self.skip_document(&document);
            let source = &self.text[start..end];
            let body = match document.expands {
                true => self.expanding_document(start, end)?,
                false => Word { parts: vec![Part::Quoted(source.into())], source },
            };
            document.body.get_or_init(|| body);
        }
        Ok(())
    }

    /// Moves past the delimiter and returns where the text before it ends.
    fn skip_document(&mut self, document: &Document<'a>) -> usize {
        let mut line = String::new();
        while !self.rest().is_empty() {
            let start = self.at;
            line.clear();
            let mut joined = false;
            for piece in self.rest().split_inclusive('\n') {
                self.at += piece.len();
                let text = piece.strip_suffix('\n').unwrap_or(piece);
                let joins = document.expands && (text.len() - text.trim_end_matches('\\').len()) % 2 == 1;
                line.push_str(&text[..text.len() - usize::from(joins)]);
                if !joins {
                    break;
                }
                joined = true;
            }
            let text = if document.strips_tabs { line.trim_start_matches('\t') } else { &line };
            let Some(after) = text.strip_prefix(&document.delimiter) else {
                if line == document.delimiter {
                    return start;
                }
                continue;
            };
            let closes_substitution = self.in_substitution && after.contains(')');
            if joined && (after.is_empty() || closes_substitution) {
                self.doubt(start, Shells::All, "put the delimiter on one line");
                return start;
            } else if closes_substitution {
                self.at = start + line.len() - after.len();
                let shells = if after.starts_with(')') { Shells::AllButBash } else { Shells::All };
                self.doubt(start, shells, "put the delimiter on a line of its own, or choose another");
                return start;
            } else if after.is_empty() {
                return start;
            }
        }
        self.at
    }

    fn expanding_document(&mut self, start: usize, end: usize) -> Parsed<Word<'a>> {
        let (text, after) = (self.text, self.at);
        (self.text, self.at) = (&text[..end], start);
        let body = self.word_within(Within::Document)?;
        // The shell joins lines and strips tabs before it parses these, whatever quotes they hold.
        let reshaped = |part: &Part| match part {
            Part::Expansion { source, .. } => {
                source.contains('\n') && (source.contains("\\\n") || source.contains("<<"))
            }
            _ => false,
        };
        if body.parts.iter().any(reshaped) {
            self.doubt(start, Shells::All, "set a variable first and use that in the here document");
        }
        (self.text, self.at) = (text, after);
        Ok(body)
    }
}
