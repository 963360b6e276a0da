//! The checks of what follows a prefix.

use std::ops::Range;

use crate::redact::look::{Look, holds_random_text};
use crate::redact::reader::{Reader, Reading};
use crate::redact::values::{is_example, is_placeholder};
use crate::redact::vocabulary::{ends_with_any, is_number};

/// The shortest line that is taken for the inside of a key. PEM has 64 characters a line, OpenSSH 70.
const KEY_LINE: usize = 40;
/// The most that may lie between two lines of a key: headers, indentation, a file name from `grep`.
const KEY_GAP: usize = 256;
/// The shortest user in a URL that is taken for a token.
const SHORTEST_USER_TOKEN: usize = 20;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// At least `shortest` letters, digits and `extra` characters, which pass `check`.
    Token {
        extra: &'static str,
        shortest: usize,
        check: fn(&[u8]) -> bool,
    },
    /// After a field's name: punctuation, then 40 characters of base64.
    AwsSecretKey,
    UrlPassword,
    PrivateKey,
}

impl Shape {
    pub fn must_start_a_word(self) -> bool {
        matches!(self, Shape::Token { .. })
    }

    /// The value that a masked part stands for, as a variable would hold it.
    pub fn value(self, prefix: &[u8], masked: &[u8]) -> Vec<u8> {
        match self {
            // `ghp_` belongs to its token, and `Bearer ` does not.
            Shape::Token { .. } if !prefix.ends_with(b" ") => [prefix, masked].concat(),
            Shape::UrlPassword => percent_encoding::percent_decode(masked).collect(),
            _ => masked.to_vec(),
        }
    }

    pub fn read(self, mut reader: Reader, spans: &mut Vec<Range<usize>>) -> Reading<()> {
        match self {
            Shape::Token { extra, shortest, check } => {
                let mut body =
                    reader.secret(|byte| byte.is_ascii_alphanumeric() || extra.as_bytes().contains(&byte))?;
                // A full stop after a token ends the sentence.
                body.end -= reader.text[body.clone()].iter().rev().take_while(|byte| **byte == b'.').count();
                if body.len() >= shortest
                    && check(&reader.text[body.clone()])
                    && !is_example(&reader.text[body.clone()])
                {
                    spans.push(body);
                }
            }
            Shape::AwsSecretKey => {
                let punctuation = reader.public(|byte| b" \t=:\"'".contains(&byte))?;
                let key = reader.secret(is_base64)?;
                if !punctuation.is_empty() && key.len() == 40 && !is_example(&reader.text[key.clone()]) {
                    spans.push(key);
                }
            }
            Shape::UrlPassword => spans.extend(url_password(reader)?),
            Shape::PrivateKey => private_key(reader, spans)?,
        }
        Ok(())
    }
}

fn url_password(mut reader: Reader) -> Reading<Option<Range<usize>>> {
    let in_authority = |byte: u8| byte > b' ' && !b"/?#\\\"'`<>[]{}|".contains(&byte);
    // A token may stand in the user's place.
    let mut after = reader;
    let token = after.secret(|byte| byte.is_ascii_alphanumeric())?;
    if after.peek()? == Some(b'@')
        && token.len() >= SHORTEST_USER_TOKEN
        && holds_random_text(&reader.text[token.clone()])
    {
        return Ok(Some(token));
    }
    let user = reader.public(|byte| in_authority(byte) && byte != b':')?;
    if reader.peek()? != Some(b':') {
        return Ok(None);
    }
    reader.at += 1;
    let mut rest = reader.secret(in_authority)?;
    // People leave `#`, `/` and `?` unescaped in a password. After a port, they start the rest of the URL.
    let start = &reader.text[rest.clone()];
    let is_port = is_number(start) || ends_with_any(start, &["port"]) || !start[0].is_ascii_alphanumeric();
    if !is_port && !start.contains(&b'@') {
        rest.end = reader.secret(|byte| in_authority(byte) || b"#/?".contains(&byte)).map_err(|_| rest.start)?.end;
        let text = &reader.text[rest.clone()];
        // `/@scope` is part of a path, and an `@` in the path after the host is no end of the password.
        let Some(at) = memchr::memchr(b'@', text).filter(|at| text[at - 1] != b'/') else { return Ok(None) };
        rest.end = rest.start + at + text[at..].iter().take_while(|byte| in_authority(**byte)).count();
    }
    let text = &reader.text[rest.clone()];
    let Some(length) = memchr::memrchr(b'@', text) else { return Ok(None) };
    let (password, host) = text.split_at(length);
    let is_stand_in = password.starts_with(b"$") || is_placeholder(password);
    // A default account, such as `minio:minio`.
    let is_default = *password == reader.text[user] && Look::of(password) == Look::Word;
    // `docker://alpine:3@sha256:…` is a tag and a digest.
    Ok((!is_stand_in && !is_default && !host.starts_with(b"@sha256:")).then_some(rest.start..rest.start + length))
}

/// Masks each line of base64 by itself, which copes with keys in JSON, YAML, diffs and numbered listings, and leaves
/// alone a program that only mentions the header.
fn private_key(mut reader: Reader, spans: &mut Vec<Range<usize>>) -> Reading<()> {
    let label = reader.public(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ')?;
    if memchr::memmem::find(&reader.text[label], b"PRIVATE KEY").is_none() {
        return Ok(());
    }
    let mut last_end = reader.at;
    let mut has_begun = false;
    loop {
        let gap = reader.public(|byte| !is_base64(byte))?;
        if reader.peek()?.is_none() || reader.at - last_end > KEY_GAP {
            return Ok(());
        }
        let before = &reader.text[gap];
        // The `n` of an escaped line break, or the `+` of a diff.
        if before.ends_with(b"\\") || (before.ends_with(b"\n") && reader.peek()? == Some(b'+')) {
            reader.at += 1;
            continue;
        }
        let run = reader.secret(is_base64)?;
        if before.ends_with(b"-----") && &reader.text[run.clone()] == b"END" {
            return Ok(());
        }
        let ends_a_line = reader.peek()?.is_none_or(|byte| b"\r\n\\\"' ".contains(&byte));
        if run.len() >= KEY_LINE || (has_begun && ends_a_line && run.len() % 4 == 0) {
            // A short line is the last.
            has_begun = run.len() >= KEY_LINE;
            last_end = run.end;
            spans.push(run);
        }
    }
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}
