//! Words: their quotes, escapes and ends.

use super::reader::{Parsed, Reader, ends_word};
use super::{Expansion, Part, Shells, Word};

/// What surrounds the text being read, which decides where it ends and what quotes mean in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    Command,
    /// After `=~`, where parentheses and `|` belong to the word.
    Regex,
    DoubleQuotes,
    Document,
    /// Up to the `}` of `${…}`.
    Operand {
        quoted: bool,
        pattern: bool,
    },
    /// Arithmetic, up to the bracket that matches one already taken.
    Brackets(char, char),
}

impl Within {
    /// Whether the shell expands this text as if it stood in double quotes.
    pub fn is_quoted(self) -> bool {
        !matches!(self, Self::Command | Self::Regex | Self::Operand { quoted: false, .. })
    }

    /// Whether a quote character is plain text.
    pub fn ignores_quotes(self) -> bool {
        matches!(self, Self::DoubleQuotes | Self::Document)
    }
}

pub(super) fn push_text(parts: &mut Vec<Part>, text: &str, quoted: bool) {
    match (parts.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => parts.push(Part::Quoted(text.into())),
        (_, false) => parts.push(Part::Bare(text.into())),
    }
}

impl<'a> Reader<'a> {
    pub fn word(&mut self) -> Parsed<Word<'a>> {
        self.word_within(Within::Command)
    }

    pub fn required_word(&mut self) -> Parsed<Word<'a>> {
        if self.at_word() { self.word() } else { Err(self.expected("a word")) }
    }

    pub fn word_within(&mut self, within: Within) -> Parsed<Word<'a>> {
        let start = self.at;
        let mut parts = Vec::new();
        self.parts(within, &mut parts)?;
        Ok(Word { parts, source: self.since(start) })
    }

    /// Reads up to the character that ends the text, and leaves that.
    fn parts(&mut self, within: Within, parts: &mut Vec<Part<'a>>) -> Parsed<()> {
        let first = self.at;
        let mut open_brackets = 0_usize;
        while let Some(c) = self.peek() {
            let start = self.at;
            match (c, within) {
                ('"', Within::DoubleQuotes) | ('}', Within::Operand { .. }) => break,
                ('\\', _) => self.escape(within, parts),
                ('$', _) => self.dollar(within, parts)?,
                ('`', _) => parts.push(self.backticks(within)?),
                ('\'', _) if !within.ignores_quotes() => self.single_quotes(within, parts)?,
                ('"', _) if !within.ignores_quotes() => self.double_quotes(within, parts)?,
                ('<' | '>', Within::Command | Within::Regex | Within::Operand { .. })
                    if self.at_process_substitution() =>
                {
                    parts.push(self.process_substitution(within)?);
                }
                _ => {
                    match (c, within) {
                        (_, Within::Brackets(open, _)) if c == open => open_brackets += 1,
                        (_, Within::Brackets(_, close)) if c == close && open_brackets == 0 => break,
                        (_, Within::Brackets(_, close)) if c == close => open_brackets -= 1,
                        ('(', Within::Regex) => open_brackets += 1,
                        ('(', Within::Command) if open_brackets > 0 || opens_pattern(parts) => {
                            open_brackets += 1;
                            self.doubt(first, Shells::AllButBash, "use a plain glob, or bash");
                        }
                        (')', Within::Command | Within::Regex) if open_brackets > 0 => open_brackets -= 1,
                        ('|', Within::Regex) => {}
                        (_, Within::Command | Within::Regex) if open_brackets == 0 && ends_word(c) => break,
                        _ => {}
                    }
                    self.take();
                    push_text(parts, self.since(start), within.ignores_quotes());
                }
            }
        }
        if open_brackets > 0 { Err(self.expected("a closing bracket")) } else { Ok(()) }
    }

    fn escape(&mut self, within: Within, parts: &mut Vec<Part<'a>>) {
        let start = self.at;
        self.take();
        let escapes = match self.take() {
            None => {
                self.doubt(start, Shells::All, "leave out the backslash at the end");
                false
            }
            Some('$' | '`' | '\\') => true,
            Some('"') => within != Within::Document,
            Some(_) => !within.is_quoted(),
        };
        push_text(parts, self.since(start + usize::from(escapes)), true);
    }

    fn single_quotes(&mut self, within: Within, parts: &mut Vec<Part<'a>>) -> Parsed<()> {
        let start = self.at;
        let length = self.rest()[1..].find('\'').ok_or_else(|| self.expected("a closing '"))?;
        let text = &self.rest()[1..=length];
        self.at += length + 2;
        self.doubt_inner_quotes(start, text, within);
        push_text(parts, text, true);
        Ok(())
    }

    /// Notes a doubt about single quotes within quoted text, if they hold a special character.
    /// In `"${x:-'…'}"` and in arithmetic, single quotes hide a closing bracket but do not stop expansion.
    pub fn doubt_inner_quotes(&mut self, start: usize, text: &str, within: Within) {
        if within.is_quoted() && text.contains(['$', '`', '"', '\'', '\\', '}', ']', ')']) {
            let in_pattern =
                matches!(within, Within::Operand { pattern: true, .. }) && self.text[start..].starts_with('\'');
            let shells = if in_pattern { Shells::AllButBash } else { Shells::All };
            self.doubt(start, shells, "put the quoted text in a variable first");
        }
    }

    pub fn double_quotes(&mut self, within: Within, parts: &mut Vec<Part<'a>>) -> Parsed<()> {
        let start = self.at;
        self.take();
        push_text(parts, "", true);
        self.parts(Within::DoubleQuotes, parts)?;
        self.require("\"").map_err(|_| self.expected("a closing \""))?;
        // Bash strips inner quotes before it expands the rest, which can bring `$` and `(` together.
        if within.is_quoted() && (self.since(start).ends_with("$\"") || self.since(start).contains("$\\")) {
            self.doubt(start, Shells::All, "write \\$ for a dollar sign");
        }
        Ok(())
    }

    /// Reads what follows the `[` of an assignment or of an array's element, through its `]`.
    pub fn leading_subscript(&mut self, start: usize) -> Parsed<Word<'a>> {
        let subscript = self.word_within(Within::Brackets('[', ']'))?;
        self.require("]")?;
        if subscript.bare_parts().any(|text| text.contains(ends_word)) {
            self.doubt(start, Shells::All, "write the subscript without spaces, or as $(( ))");
        }
        Ok(subscript)
    }

    /// Reads `(a b [5]=c)`.
    pub fn array(&mut self) -> Parsed<Word<'a>> {
        let start = self.at;
        self.take();
        let mut elements = Vec::new();
        let pending = std::mem::take(&mut self.pending);
        self.skip_lines()?;
        while !self.eat(")") {
            elements.push(self.array_element()?);
            self.skip_lines()?;
        }
        if self.at_word() || (!pending.is_empty() && self.since(start).contains('\n')) {
            self.doubt(start, Shells::All, "assign the array in a command of its own");
        }
        self.pending = pending;
        let source = self.since(start);
        Ok(Word { parts: vec![Part::Expansion { kind: Expansion::Array(elements), quoted: false, source }], source })
    }

    fn array_element(&mut self) -> Parsed<(Option<Word<'a>>, Word<'a>)> {
        let start = self.at;
        if !self.eat("[") {
            return Ok((None, self.required_word()?));
        }
        let subscript = self.leading_subscript(start)?;
        if self.eat_any(&["=", "+="]).is_some() {
            return Ok((Some(subscript), self.word()?));
        }
        let mut parts = vec![Part::Bare("[".into())];
        parts.extend(subscript.parts);
        push_text(&mut parts, "]", false);
        self.parts(Within::Command, &mut parts)?;
        Ok((None, Word { parts, source: self.since(start) }))
    }
}

/// Whether a `(` here opens an extended glob such as `@(a|b)`.
fn opens_pattern(parts: &[Part]) -> bool {
    matches!(parts.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
}
