//! Everything that starts with `$`, a backtick, `<(` or `>(`.

use super::reader::{Parsed, Reader};
use super::words::{Within, push_text};
use super::{Expansion, List, Parameter, Part, Shells, Word};

const SPECIAL_PARAMETERS: &[&str] = &["@", "*", "#", "?", "-", "$", "!"];
const VALUE_OPERATORS: &[&str] = &[":-", ":=", ":?", ":+", "-", "=", "?", "+", ":", "@", "*"];
const PATTERN_OPERATORS: &[&str] = &["#", "%", "/", "^", ",", "~"];

impl<'a> Reader<'a> {
    pub fn dollar(&mut self, within: Within, parts: &mut Vec<Part<'a>>) -> Parsed<()> {
        let start = self.at;
        self.take();
        let kind = match self.peek() {
            Some('\'') if !within.ignores_quotes() => {
                let text = self.ansi_c_quotes()?;
                self.doubt(start, Shells::Sh, "sh lacks $'…'; use printf or bash");
                self.doubt_inner_quotes(start, &text, within);
                push_text(parts, &text, true);
                return Ok(());
            }
            Some('"') if !within.ignores_quotes() => {
                self.double_quotes(within, parts)?;
                let shells = if within.is_quoted() { Shells::All } else { Shells::AllButBash };
                self.doubt(start, shells, "leave out the $ before the quotes");
                return Ok(());
            }
            Some('(') => self.nested(|reader| reader.parenthesised_expansion(start))?,
            Some('{') => Expansion::Parameter(self.nested(|reader| reader.braced_parameter(start, within))?),
            Some('[') => {
                self.take();
                let expression = self.nested(|reader| reader.word_within(Within::Brackets('[', ']')))?;
                self.require("]")?;
                self.doubt(start, Shells::Sh, "write $(( )) in place of $[ ]");
                Expansion::Arithmetic(expression)
            }
            next => {
                let name = match next {
                    Some('0'..='9') => self.take().into_iter().collect(),
                    _ => self.eat_any(SPECIAL_PARAMETERS).map_or_else(|| self.name(), String::from),
                };
                if name.is_empty() {
                    push_text(parts, "$", within.ignores_quotes());
                    return Ok(());
                }
                Expansion::Parameter(Box::new(Parameter { name, ..Parameter::default() }))
            }
        };
        parts.push(Part::Expansion { kind, quoted: within.is_quoted(), source: self.since(start) });
        Ok(())
    }

    fn parenthesised_expansion(&mut self, start: usize) -> Parsed<Expansion<'a>> {
        self.take();
        if let Some(expression) = self.arithmetic()? {
            return Ok(Expansion::Arithmetic(expression));
        }
        self.found.operators.push(("$(", self.at));
        let doubled = self.peek() == Some('(');
        let list = self.substituted_list(start)?;
        // Bash finds the end of this form by counting parentheses, not by parsing.
        if doubled && ["#", "<<", "case"].iter().any(|text| self.since(start).contains(text)) {
            self.doubt(start, Shells::All, "put a space between $( and (");
        }
        Ok(Expansion::Command(list))
    }

    /// After one `(`, reads `(expression))`. Moves nowhere if the text opens a subshell instead.
    pub fn arithmetic(&mut self) -> Parsed<Option<Word<'a>>> {
        let start = self.at;
        if self.not_arithmetic.contains(&start) || !self.eat("(") {
            return Ok(None);
        }
        let found = (self.found.documents.len(), self.found.operators.len(), self.found.doubts.len());
        let expression = self.word_within(Within::Brackets('(', ')'))?;
        if self.eat("))") {
            return Ok(Some(expression));
        }
        self.require(")")?;
        self.not_arithmetic.insert(start);
        self.found.documents.truncate(found.0);
        self.found.operators.truncate(found.1);
        self.found.doubts.truncate(found.2);
        self.at = start;
        Ok(None)
    }

    fn substituted_list(&mut self, start: usize) -> Parsed<List<'a>> {
        let outer = (std::mem::take(&mut self.pending), std::mem::replace(&mut self.in_substitution, true));
        let list = self.list()?;
        self.require(")")?;
        if !self.pending.is_empty() {
            self.doubt(start, Shells::All, "end the here document before the closing )");
        }
        (self.pending, self.in_substitution) = outer;
        Ok(list)
    }

    pub fn process_substitution(&mut self, within: Within) -> Parsed<Part<'a>> {
        let start = self.at;
        self.operator(&["<(", ">("]);
        let doubled = self.peek() == Some('(');
        let list = self.nested(|reader| reader.substituted_list(start))?;
        if within != Within::Command || doubled {
            self.doubt(start, Shells::All, "make the process substitution a word of its own, with a space after its (");
        }
        Ok(Part::Expansion { kind: Expansion::Process(list), quoted: false, source: self.since(start) })
    }

    fn braced_parameter(&mut self, start: usize, within: Within) -> Parsed<Box<Parameter<'a>>> {
        self.take();
        let mut parameter = Box::<Parameter>::default();
        for prefix in ["#", "!"] {
            let starts_name = |reader: &mut Self| {
                reader.peek().is_some_and(super::is_name_char)
                    || reader.sees(|reader| reader.eat_any(SPECIAL_PARAMETERS).is_some() && reader.eat("}"))
            };
            if parameter.prefix.is_empty() && self.attempt(|reader| reader.eat(prefix) && starts_name(reader)) {
                parameter.prefix = prefix;
            }
        }
        parameter.name = match self.eat_any(SPECIAL_PARAMETERS) {
            Some(special) => special.into(),
            None => self.take_while(super::is_name_char),
        };
        if parameter.name.is_empty() {
            return Err(self.expected("a variable's name after ${"));
        }
        if self.eat("[") {
            let subscript = self.word_within(Within::Brackets('[', ']'))?;
            self.require("]")?;
            if subscript.bare_parts().any(|text| text.contains('}')) {
                return Err(self.expected("] before }"));
            }
            parameter.subscript = Some(subscript);
        }
        if self.eat("}") {
            return Ok(parameter);
        }
        let pattern = self.eat_any(PATTERN_OPERATORS);
        parameter.operator = pattern.or_else(|| self.eat_any(VALUE_OPERATORS)).ok_or_else(|| self.expected("}"))?;
        let quoted = within.is_quoted() || parameter.operator == ":";
        parameter.operand = self.word_within(Within::Operand { quoted, pattern: pattern.is_some() })?;
        self.require("}")?;
        if parameter.name == "!" && parameter.prefix.is_empty() && !parameter.operator.starts_with(':') {
            self.doubt(start, Shells::All, "copy the parameter to a named variable first");
        } else if parameter.operand.bare_parts().any(|text| text.contains(['{', '('])) {
            self.doubt(start, Shells::AllButBash, "quote the brackets inside ${ }");
        }
        Ok(parameter)
    }

    pub fn backticks(&mut self, within: Within) -> Parsed<Part<'a>> {
        let start = self.at;
        self.operator(&["`"]);
        let mut text = String::new();
        loop {
            self.peek();
            match self.take().ok_or_else(|| self.expected("a closing `"))? {
                '`' => break,
                '\\' => match self.take() {
                    Some(c @ ('$' | '`' | '\\')) => text.push(c),
                    Some('"') if within == Within::DoubleQuotes => text.push('"'),
                    other => text.extend(['\\'].into_iter().chain(other)),
                },
                c => text.push(c),
            }
        }
        let source = self.since(start);
        // Whether `\"` loses its backslash depends on the shell and on every enclosing quote.
        if within != Within::Command && source.contains("\\\"") {
            self.doubt(start, Shells::All, "write $( ) in place of backticks");
        }
        Ok(Part::Expansion { kind: Expansion::Backticks(text), quoted: within.is_quoted(), source })
    }

    /// Reads the quotes of `$'…'` and returns the text that they stand for.
    fn ansi_c_quotes(&mut self) -> Parsed<String> {
        let start = self.at;
        self.take();
        loop {
            match self.take() {
                Some('\'') => break,
                Some('\\') => drop(self.take()),
                Some(_) => {}
                None => return Err(self.expected("a closing '")),
            }
        }
        let (text, portable) = decode_escapes(&self.text[start + 1..self.at - 1]);
        if !portable {
            self.doubt(start, Shells::AllButBash, "use only C's escapes in $'…'");
        }
        Ok(text)
    }
}

/// Decodes bash's `$'…'` escapes, and says whether other shells decode them alike.
fn decode_escapes(text: &str) -> (String, bool) {
    let (mut decoded, mut portable) = (Vec::new(), true);
    let mut rest = text.as_bytes();
    let number = |rest: &mut &[u8], radix: u32, most: usize| {
        let digits = rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (count, value) =
            digits.fold((0, 0_u32), |(n, value), d| (n + 1, value.wrapping_mul(radix).wrapping_add(d)));
        *rest = &rest[count..];
        value
    };
    while let Some(&byte) = rest.split_off_first() {
        let escaped = rest;
        let Some(&letter) = (byte == b'\\').then(|| rest.split_off_first()).flatten() else {
            decoded.push(byte);
            continue;
        };
        let before_hex = rest.first().is_some_and(u8::is_ascii_hexdigit);
        match letter {
            b'0'..=b'7' => {
                rest = escaped;
                decoded.push(number(&mut rest, 8, 3) as u8);
            }
            b'x' if before_hex => decoded.push(number(&mut rest, 16, 2) as u8),
            b'x' if rest.starts_with(b"{") => {
                rest = &rest[1..];
                decoded.push(number(&mut rest, 16, usize::MAX) as u8);
                rest = rest.strip_prefix(b"}").unwrap_or(rest);
                portable = false;
            }
            b'u' | b'U' if before_hex => {
                let code = number(&mut rest, 16, if letter == b'u' { 4 } else { 8 });
                // Bash writes nothing for a number too large to encode.
                if code <= 0x7fff_ffff {
                    decoded.extend(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().bytes());
                }
            }
            b'c' if !rest.is_empty() => {
                decoded.push(if rest[0] == b'?' { 0x7f } else { rest[0] & 0x1f });
                rest = &rest[if rest.starts_with(b"\\\\") { 2 } else { 1 }..];
                portable = false;
            }
            _ => match b"abeEfnrtv\\'\"?".iter().position(|&known| known == letter) {
                Some(index) => decoded.push(b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\'\"?"[index]),
                None => {
                    decoded.extend([b'\\', letter]);
                    portable = false;
                }
            },
        }
    }
    let end = decoded.iter().position(|&byte| byte == 0);
    (String::from_utf8_lossy(&decoded[..end.unwrap_or(decoded.len())]).into_owned(), portable && end.is_none())
}
