//! Reads what leads up to a setting's value: the start of its line, its name and the separator.

use std::ops::Range;

use crate::redact::names::{Kind, is_name_byte, kind_of};
use crate::redact::reader::{Reader, Reading};
use crate::redact::vocabulary::{ends_with_any, is_among, is_number};

const LONGEST_NAME: usize = 128;
/// The most that may lie between a name and its separator.
const LONGEST_GAP: usize = 96;
/// How much of the line before a name is looked at.
const LONGEST_LEAD: usize = 256;
/// How far a separator can be from a keyword in its name.
pub(super) const REACH: usize = LONGEST_NAME + LONGEST_GAP;
/// How many bytes before a keyword have a say.
pub const LOOK_BEHIND: usize = LONGEST_NAME + LONGEST_LEAD + 2;

pub(super) const QUOTES: &[&str] = &["\"", "'", "\\\""];
/// Words that may come before a setting on its line.
const DECLARERS: &[&str] = &["export", "set", "env", "arg", "readonly", "local", "-x", "-rx", "-gx"];
/// Words that make a line a declaration in some language, where a secret would be in quotes.
const CODE_WORDS: &[&str] = &["const", "let", "var", "val", "mut", "pub", "static", "final", "private", "public"];

pub(super) struct Name<'a> {
    pub text: &'a [u8],
    pub kind: Kind,
    /// The line before the name.
    pub lead: &'a [u8],
    pub is_quoted: bool,
    /// It is written `NAME=`, as the environment has it and as code seldom does.
    pub is_variable: bool,
    pub has_colon: bool,
    /// A space follows the separator.
    pub is_spaced: bool,
    /// The line is part of a string, in which `\n` came before it.
    pub follows_escape: bool,
}

/// The kinds of the names that a scan has met. A log repeats a few names on every line, and judging one is slow.
#[derive(Default)]
pub(super) struct Kinds<'a>(Vec<(&'a [u8], Option<Kind>)>);

impl<'a> Kinds<'a> {
    const MOST: usize = 32;

    fn is_known_to_be_plain(&self, name: &[u8]) -> bool {
        self.0.iter().any(|(met, kind)| kind.is_none() && *met == name)
    }

    fn of(&mut self, name: &'a [u8]) -> Option<Kind> {
        if let Some(&(_, kind)) = self.0.iter().find(|(met, _)| *met == name) {
            return kind;
        }
        let kind = match name.strip_prefix(b"-").unwrap_or(name) {
            // Too common to go by alone, but here the value has a say too. `PWD` is the working folder.
            b"pwd" | b"Pwd" | b"pw" => Some(Kind::Password),
            b"KEY" => Some(Kind::Possible),
            _ if is_dsn(name) => Some(Kind::Password),
            _ => kind_of(name),
        };
        self.0.truncate(Self::MOST - 1);
        self.0.push((name, kind));
        kind
    }
}

/// The secret name around a keyword, and a reader at what follows its separator.
pub(super) fn read<'a>(
    text: &'a [u8],
    keyword: usize,
    is_complete: bool,
    kinds: &mut Kinds<'a>,
) -> Reading<Option<(Name<'a>, Reader<'a>)>> {
    let end = keyword + name_length(text[keyword..].iter());
    let mut reader = Reader::new(text, end, is_complete);
    let start = keyword - name_length(text[..keyword].iter().rev());
    if end - start > LONGEST_NAME {
        return Ok(None);
    }
    let follows_escape = text[..start].ends_with(b"\\") && text[start] == b'n';
    let start = start + context_prefix(&text[start..end]).max(usize::from(follows_escape));
    let name = &text[start..end];
    if end < text.len() && kinds.is_known_to_be_plain(name) {
        return Ok(None);
    }
    let is_quoted = reader.take(QUOTES)?.is_some();
    let is_upper_case = !name.iter().any(u8::is_ascii_lowercase);
    let lead = || if follows_escape { &[] } else { lead_of(text, start) };
    // At the start of a line, `NAME==x` compares nothing: the value starts with `=`.
    let separator = if is_upper_case && !is_quoted && reader.sees(b"==")? && starts_line(lead()) {
        reader.at += 1;
        Some(end..reader.at)
    } else {
        separator(&mut reader, is_quoted)?
    };
    let Some(separator) = separator.filter(|it| it.end - end <= LONGEST_GAP) else { return Ok(None) };

    let Some(kind) = kinds.of(name) else { return Ok(None) };
    let lead = lead();
    // Deep inside a blob it is no name, and reading on from each one there would take quadratic time.
    if lead.len() == LONGEST_LEAD && !lead.iter().any(|byte| b" \t\"',;&".contains(byte)) {
        return Ok(None);
    }

    let has_colon = &text[separator.clone()] == b":";
    let is_spaced = !reader.public(is_blank)?.is_empty();
    // A file's name before what `grep` found in it, an image's tag, and a test's verdict. A Java property may be tight.
    let is_label = lead.ends_with(b"/") && !lead.ends_with(b"//") || matches!(name, b"PASS" | b"Pass");
    let is_property = name.contains(&b'.') && name.ends_with(b"password");
    let is_tight = !(is_spaced || is_quoted || is_property || matches!(reader.peek()?, Some(b'\r' | b'\n')));
    if has_colon && (is_label || is_tight) {
        return Ok(None);
    }
    let is_variable = is_upper_case && separator == (end..end + 1) && !has_colon && !is_spaced;
    // In `env TOKEN= make` and `user=ada password= port=1` the value is empty.
    if is_spaced
        && separator.start == end
        && !has_colon
        && !starts_line(lead)
        && !matches!(reader.peek()?, Some(b'"' | b'\''))
    {
        return Ok(None);
    }
    Ok(Some((Name { text: name, kind, lead, is_quoted, is_variable, has_colon, is_spaced, follows_escape }, reader)))
}

/// The line before a name, as far back as it is looked at.
fn lead_of(text: &[u8], start: usize) -> &[u8] {
    let before = &text[start.saturating_sub(LONGEST_LEAD)..start];
    &before[memchr::memrchr3(b'\n', b'\r', b'\0', before).map_or(0, |at| at + 1)..]
}

/// Whether the name is that of a data source, of which only the password is secret.
pub(super) fn is_dsn(name: &[u8]) -> bool {
    ends_with_any(name, &["dsn"])
}

/// Steps over what ties a name to its value, and returns where its last sign is.
fn separator(reader: &mut Reader, is_quoted: bool) -> Reading<Option<Range<usize>>> {
    // `config["password"] = …`
    if is_quoted {
        reader.take(&["]"])?;
    }
    let mut pair = *reader;
    reader.public(is_blank)?;
    if !matches!(reader.peek()?, Some(b'=' | b':' | b'?')) {
        // Kubernetes and many APIs have the name as the value of `name`, and then `value`.
        pair.take(&[","])?;
        let gap = pair.public(|byte| b" \t\r\n+".contains(&byte))?;
        pair.take(QUOTES)?;
        let is_apart = is_quoted || pair.text[gap].contains(&b'\n');
        if !is_apart || pair.take(&["value", "Value"])?.is_none() {
            return Ok(None);
        }
        pair.take(QUOTES)?;
        *reader = pair;
    }
    let start = reader.at;
    let sign = reader.take(&["==", "::", "=>", ":=", "?=", "=", ":"])?;
    Ok(sign.filter(|sign| !matches!(*sign, "==" | "::")).map(|_| start..reader.at))
}

/// The length of the `file-12-` that `grep` puts before a line of context, which runs into the name.
fn context_prefix(name: &[u8]) -> usize {
    let ends_number = |dash: &usize| {
        let digits = name[..*dash].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        name[*dash] == b'-' && digits > 0 && matches!(name[..dash - digits], [] | [.., b'-'])
    };
    (0..name.len()).rfind(ends_number).map_or(0, |dash| dash + 1)
}

/// Stops counting once the name is too long to be one.
fn name_length<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take(LONGEST_NAME + 1).take_while(|byte| is_name_byte(**byte)).count()
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Whether only decoration comes before a name: a diff's or a comment's sign, a list's dash, the file and line of a
/// listing, or `export`.
fn starts_line(lead: &[u8]) -> bool {
    let last = lead.trim_ascii_end().rsplit(|byte| is_blank(*byte)).next().unwrap_or_default();
    let last = last.strip_suffix(b"#").unwrap_or(last);
    let unnumbered = last.strip_suffix(b"-").unwrap_or(last);
    let is_sign = |byte: &u8| b"+-<>#;/|!".contains(byte) || !byte.is_ascii();
    last.iter().all(is_sign)
        || last.ends_with(b":")
        || (last.ends_with(b"-") && unnumbered.last().is_some_and(u8::is_ascii_digit))
        || is_number(last)
        || is_among(last.rsplit(|byte| b":+".contains(byte)).next().unwrap_or(last), DECLARERS)
}

impl Name<'_> {
    pub fn starts_line(&self) -> bool {
        starts_line(self.lead)
    }

    pub fn is_declared(&self) -> bool {
        let last = self.lead.trim_ascii_end().rsplit(|byte| is_blank(*byte)).next();
        last.is_some_and(|word| is_among(word, CODE_WORDS))
    }

    /// Whether the line is indented, as the body of a function is and a line of an INI file is not.
    pub fn is_indented(&self) -> bool {
        match self.lead {
            // `cat -n` puts a tab after the number.
            [.., b'0'..=b'9', b'\t'] => false,
            lead => lead.ends_with(b"  ") || lead.ends_with(b"\t"),
        }
    }

    /// The quote that opens right before the name and is still open, as in `"NAME=value"`.
    pub fn enclosing_quote(&self) -> Option<u8> {
        self.lead.last().copied().filter(|byte| b"\"'".contains(byte) && !self.is_quoted)
    }

    /// What ends the change of `git diff --word-diff` that starts with this name.
    pub fn end_of_change(&self) -> Option<&'static str> {
        match (self.lead, self.text) {
            ([.., b'['], [b'-', ..]) => Some("-]"),
            ([.., b'{', b'+'], _) => Some("+}"),
            _ => None,
        }
    }

    /// Whether the name is a field of a URL's query, or of a form.
    pub fn is_in_query(&self) -> bool {
        matches!(self.lead, [.., b'?' | b'&'])
    }
}
