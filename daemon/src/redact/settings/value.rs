//! Reads how far a setting's value goes.

use std::ops::Range;

use super::name::{Name, QUOTES, is_blank, is_dsn};
use crate::redact::look::Look;
use crate::redact::names::{Kind, is_name_byte};
use crate::redact::reader::{Reader, Reading};
use crate::redact::vocabulary::{contains_any, has_digit, is_letter, is_number, is_sentence};

/// What may come before a string's quote: bash's `$'…'`, and Python's kinds of string.
const STRING_STARTS: &[&str] = &["\"\"\"", "'''", "$'", "b'", "b\"", "r'", "r\"", "u'", "u\""];
/// How a single quote is written between single quotes.
const INNER_QUOTES: &[&str] = &[r"'\''", r#"'"'"'"#, "''"];
/// The public start of an `Authorization` header's value.
const SCHEMES: &[&str] = &["Bearer ", "bearer ", "Basic ", "Token ", "token "];
/// From this many plain words on, the rest of a line is one passphrase. Fewer may be a password and a command.
const FEWEST_BARE_WORDS: usize = 4;

pub(super) struct Value<'a> {
    pub range: Range<usize>,
    pub text: &'a [u8],
    pub quote: Option<u8>,
    /// A comma, semicolon or bracket follows, as it does in code.
    pub has_punctuation: bool,
}

/// Reads the value that starts at the reader, and leaves the reader after it.
pub(super) fn read<'a>(name: &Name, reader: &mut Reader<'a>) -> Reading<Option<Value<'a>>> {
    if name.has_colon {
        skip_property(reader)?;
        let start = reader.at;
        skip_type(reader).map_err(|_| start)?;
    }
    let before = reader.at;
    let opening = match reader.take(STRING_STARTS).map_err(|_| before)? {
        Some(start) => Some(&start[start.len() - 1..]),
        None => reader.take(QUOTES).map_err(|_| before)?,
    };
    let start = reader.at;
    if opening.is_some_and(|quote| closes_a_string(name, quote, reader.text.get(start))) {
        return Ok(None);
    }
    reader.take(SCHEMES).map_err(|_| start)?;
    let start = reader.at;
    let value = match opening {
        Some(quote) => quoted(reader, quote),
        None => bare(name, reader),
    };
    let value = value.map_err(|_| start)?;
    let part =
        if is_dsn(name.text) { password_in(value.text) } else { default_in(value.text).or(Some(0..value.text.len())) };
    Ok(part.filter(|part| !part.is_empty()).map(|part| Value {
        range: start + part.start..start + part.end,
        text: &value.text[part],
        ..value
    }))
}

/// Reads a line of a block, which is text whatever signs it has.
pub(super) fn line<'a>(reader: &mut Reader<'a>) -> Reading<Value<'a>> {
    let line = reader.secret(|byte| !b"\r\n\0".contains(&byte))?;
    let text = reader.text[line.clone()].trim_ascii_end();
    Ok(Value { range: line.start..line.start + text.len(), text, quote: None, has_punctuation: false })
}

/// Steps over YAML's `&anchor` or `!!str`.
fn skip_property(reader: &mut Reader) -> Reading<()> {
    let (start, mut after) = (reader.at, *reader);
    if after.take(&["&", "!!"]).map_err(|_| start)?.is_some() {
        let length = after.secret(|byte| byte.is_ascii_lowercase() || b"_-".contains(&byte)).map_err(|_| start)?.len();
        if length > 0
            && !after.public(is_blank).map_err(|_| start)?.is_empty()
            && !after.sees(b"#").map_err(|_| start)?
        {
            *reader = after;
        }
    }
    Ok(())
}

/// Steps over the type in `password: str = "…"`.
fn skip_type(reader: &mut Reader) -> Reading<()> {
    let mut after = *reader;
    if !after.secret(|byte| byte.is_ascii_alphabetic() || b"&[]<>.?".contains(&byte))?.is_empty() {
        after.take(&[" | None"])?;
        if after.take(&[" = "])?.is_some() && matches!(after.peek()?, Some(b'"' | b'\'')) {
            *reader = after;
        }
    }
    Ok(())
}

/// Where the default is in a shell's `${NAME:-default}` or Spring's `${NAME:default}`.
fn default_in(text: &[u8]) -> Option<Range<usize>> {
    let inside = text.strip_prefix(b"${")?.strip_suffix(b"}")?;
    let (name, rest) = inside.split_at(inside.iter().position(|byte| b":-".contains(byte))?);
    let sign = match rest {
        _ if !name.iter().all(|byte| is_name_byte(*byte)) => return None,
        [b':', b'-' | b'=', ..] => 2,
        [b':', b'?' | b'+' | b' ', ..] => return None,
        // In `${env:NAME}` and `${db-name}`, the rest is part of the reference.
        _ if name.iter().all(u8::is_ascii_lowercase) || rest[1..].contains(&b':') => return None,
        [b'-', ..] if name.iter().any(u8::is_ascii_lowercase) => return None,
        _ => 1,
    };
    Some(2 + name.len() + sign..text.len() - 1)
}

/// Where the password is in `user:password@host`. A URL has a check of its own.
fn password_in(dsn: &[u8]) -> Option<Range<usize>> {
    let password = memchr::memchr(b':', dsn)? + 1..memchr::memrchr(b'@', dsn)?;
    (!password.is_empty() && !contains_any(dsn, &["://"])).then_some(password)
}

/// Whether the quote ends the string that the name is in, as in `print("Password: " + shown + "!")`.
fn closes_a_string(name: &Name, quote: &str, next: Option<&u8>) -> bool {
    let is_open = !name.is_quoted && memchr::memmem::find_iter(name.lead, quote).count() % 2 == 1;
    is_open && next.is_some_and(|byte| b" ,.+;:)]}%$".contains(byte))
}

fn quoted<'a>(reader: &mut Reader<'a>, quote: &'static str) -> Reading<Value<'a>> {
    let start = reader.at;
    let escapes: &[&str] = match quote {
        "'" => &[INNER_QUOTES[0], INNER_QUOTES[1], INNER_QUOTES[2], r"\\", r"\'"],
        "\"" => &[r"\\", r#"\""#],
        _ => &[r"\\\\", r#"\\\""#],
    };
    let end = loop {
        let end = reader.secret(|byte| !b"\"'\\\r\n\0".contains(&byte))?.end;
        // A string that its line does not close is taken as far as it goes.
        if reader.take(escapes)?.is_none() {
            if reader.take(&[quote])?.is_some() || reader.peek()?.is_none_or(|byte| byte.is_ascii_control()) {
                break end;
            }
            reader.at += 1;
        }
    };
    Ok(Value { range: start..end, text: &reader.text[start..end], quote: quote.bytes().last(), has_punctuation: false })
}

fn bare<'a>(name: &Name, reader: &mut Reader<'a>) -> Reading<Value<'a>> {
    let (start, starts_line) = (reader.at, name.starts_line());
    // A string in a list, as `docker inspect` prints the environment, is all value, spaces too.
    if let Some(quote) = name.enclosing_quote().filter(|_| name.is_variable && !name.lead.ends_with(b"\\\"")) {
        let before = name.lead[..name.lead.len() - 1].trim_ascii_end();
        let mut whole = *reader;
        let value = quoted(&mut whole, if quote == b'"' { "\"" } else { "'" })?;
        if matches!(before, [] | [.., b'[' | b',' | b'-']) && memchr::memmem::find(value.text, b"\\n").is_none() {
            *reader = whole;
            return Ok(value);
        }
    }
    if starts_line
        && name.kind == Kind::Password
        && let Some(phrase) = phrase(name, reader)?
    {
        return Ok(phrase);
    }
    let stops: &[u8] = match name.lead {
        _ if name.follows_escape => b"\\\"'",
        _ if starts_line => b"",
        _ if name.is_in_query() => b"\\\"'`&#<>",
        _ if name.is_variable => b"\\\"'`",
        _ => b"\\\"'`,;",
    };
    loop {
        reader.secret(|byte| byte > b' ' && !stops.contains(&byte) && !b"\\&;".contains(&byte))?;
        match reader.peek()? {
            Some(byte) if byte <= b' ' || stops.contains(&byte) => break,
            Some(b'&' | b';') if !name.is_variable && !name.is_spaced && starts_field(*reader)? => break,
            // `printf %q` and zsh escape spaces.
            Some(b'\\') if reader.sees(b"\\ ")? => reader.at += 2,
            Some(_) => reader.at += 1,
            None => break,
        }
    }
    if let Some(length) =
        name.end_of_change().and_then(|end| memchr::memmem::find(&reader.text[start..reader.at], end.as_bytes()))
    {
        reader.at = start + length;
    }
    let mut text = &reader.text[start..reader.at];
    let closers: &[u8] = match starts_line {
        true if name.is_variable => b";",
        true => b",;",
        false => b",;.)]}>",
    };
    while let [rest @ .., last] = text
        && closers.contains(last)
        && !closes_bracket(rest, *last)
    {
        text = rest;
    }
    let has_punctuation = start + text.len() < reader.at || matches!(reader.peek()?, Some(b',' | b';'));
    Ok(Value { range: start..start + text.len(), text, quote: None, has_punctuation })
}

/// Reads the rest of the line, if it is one password of several words, and no password with a command or remark after.
fn phrase<'a>(name: &Name, reader: &mut Reader<'a>) -> Reading<Option<Value<'a>>> {
    let mut after = *reader;
    let run = after.secret(|byte| is_letter(byte) || byte.is_ascii_digit() || b" !-_".contains(&byte))?;
    let text = reader.text[run.clone()].trim_ascii_end();
    let range = run.start..run.start + text.len();
    after.at = range.end;
    let words: Vec<_> = text.split(|byte| *byte == b' ').collect();
    let starts_word = |word: &&[u8]| word.first().is_some_and(|byte| is_letter(*byte) || byte.is_ascii_digit());
    let [_, second, ..] = words[..] else { return Ok(None) };
    if !words.iter().all(starts_word) {
        return Ok(None);
    }
    let is_long = words.len() >= FEWEST_BARE_WORDS && text.iter().all(|it| it.is_ascii_lowercase() || *it == b' ');
    let is_odd = if name.is_variable {
        // No program's name starts with a capital or a digit.
        !second[0].is_ascii_lowercase() || words.last().is_some_and(|last| last.len() >= 4 && is_number(last))
    } else if name.has_colon && name.text == b"Password" {
        // A prompt, and what the program printed next.
        false
    } else {
        let is_odd_word = |word: &&[u8]| word.len() >= 4 && has_digit(word);
        words[1..].iter().any(is_odd_word) || (is_odd_word(&words[0]) && second[0].is_ascii_uppercase())
    };
    if !(is_long || (is_odd && !is_sentence(text))) || !ends_line(after)? {
        return Ok(None);
    }
    *reader = after;
    Ok(Some(Value { range, text, quote: None, has_punctuation: false }))
}

/// Whether `&name=` or `;name=` comes next, as in a form or a connection string.
fn starts_field(mut reader: Reader) -> Reading<bool> {
    reader.at += 1;
    let name = &reader.text[reader.secret(is_name_byte)?];
    Ok(name.len() >= 2 && reader.sees(b"=")? && Look::of(name).is_wordy())
}

fn closes_bracket(before: &[u8], last: u8) -> bool {
    [b"()", b"[]", b"{}", b"<>"].iter().any(|[open, close]| *close == last && before.contains(open))
}

/// Whether nothing but a comment follows on the line.
pub(super) fn ends_line(mut reader: Reader) -> Reading<bool> {
    let is_spaced = !reader.public(is_blank)?.is_empty();
    let is_end = reader.peek()?.is_none_or(|byte| byte.is_ascii_control());
    Ok(is_end || reader.sees(b"\\n")? || (is_spaced && reader.take(&["#", ";", "//"])?.is_some()))
}

impl Value<'_> {
    /// What a program that reads the setting gets.
    pub fn decoded(&self, name: &Name) -> Vec<u8> {
        let replaced = |escapes: &[&str]| {
            let text = String::from_utf8_lossy(self.text).into_owned();
            escapes.iter().fold(text, |text, escape| text.replace(escape, &escape[escape.len() - 1..])).into_bytes()
        };
        match self.quote {
            Some(b'\'') => replaced(&[INNER_QUOTES, &[r"\'"]].concat()),
            Some(_) => serde_json::from_slice(&[b"\"", self.text, b"\""].concat())
                .map_or_else(|_| replaced(&[r"\$", r"\`", r#"\""#, r"\\"]), String::into_bytes),
            None if name.is_in_query() => percent_encoding::percent_decode(self.text).collect(),
            None => self.text.to_vec(),
        }
    }
}
