//! Recognises the values that are code, or data of another kind, whatever name they are under.

use super::name::Name;
use super::value::Value;
use crate::redact::look::{Look, is_chosen_by_rule, is_scrambled};
use crate::redact::names::Kind;
use crate::redact::vocabulary::{contains_any, ends_with_any, has_digit, is_letter, is_number};

/// Versions, constants, dates, addresses, patterns, and keys in PEM, which have a check of their own.
pub(super) fn is_other_data(kind: Kind, text: &[u8]) -> bool {
    let version = &text[text.iter().take_while(|byte| b"^~<>=v ".contains(byte)).count()..];
    let (major, rest) = version.split_at(version.iter().take_while(|byte| byte.is_ascii_digit()).count());
    // Also `1.0rc1`, and a duration such as `0.25s`.
    let is_version = !major.is_empty()
        && rest.starts_with(b".")
        && rest.iter().take_while(|byte| !b"-+ ".contains(byte)).all(|byte| b"0123456789.x*abrcms".contains(byte));
    let is_constant = text.strip_prefix(b"0x").is_some_and(|it| it.len() <= 8 && it.iter().all(u8::is_ascii_hexdigit));
    let is_date = major.len() == 4 && matches!(rest, [b'-', b'0' | b'1', _, b'-', b'0'..=b'3', _, ..]);
    let is_pattern = contains_any(text, &["[a-z", "[A-Z", "[0-9", "(?:", r"\(", r"\d+", r"\w+", r"\s*"]);
    let schemes = ["-----", "arn:", "npm:", "workspace:", "file:", "link:", "vault:", "ENC[", "required", "nullable"];
    is_version
        || is_constant
        || is_date
        || is_pattern
        || is_selector_or_column(text)
        || schemes.iter().any(|scheme| text.starts_with(scheme.as_bytes()))
        || (kind != Kind::Address && contains_any(text, &["://"]))
}

/// Whether a value without quotes is part of a declaration or a statement, whatever it looks like.
pub(super) fn is_in_statement(name: &Name, value: &Value) -> bool {
    // A settings file ends no line with a comma or a semicolon, though YAML has commas between braces.
    let is_punctuated = name.is_spaced && value.has_punctuation && (name.starts_line() || !name.has_colon);
    let is_json_number = name.is_quoted && is_number(value.text);
    let is_type = contains_any(value.text, &["::", "<["]) && !is_scrambled(value.text);
    let is_code = name.is_declared() || (is_punctuated && !is_json_number) || is_type;
    is_code && value.quote.is_none() && !name.is_variable
}

/// Whether text without quotes is code: a call, an index, a type, or names between operators.
pub(super) fn is_expression(text: &[u8], is_variable: bool, is_alone: bool) -> bool {
    // After `NAME=`, brackets alone are no sign of code: passwords have them too.
    if is_variable && !contains_any(text, &[".", "_", "'", "\"", "`", "()"]) && !text.ends_with(b",") {
        return false;
    }
    // A line of its own holds a whole expression. Inside a longer one, this may be any piece of minified code.
    let is_jumbled = !brackets_nest(text) || (is_scrambled(text) && !text.contains(&b'.'));
    if (is_variable || is_alone) && is_jumbled && !contains_any(text, &["(\"", "('", "[\"", "['"]) {
        return false;
    }
    let ends_like_code = text.last().is_some_and(|last| b"([{)]}>,".contains(last));
    // What a call is given may look like anything.
    let is_call = text.iter().position(|byte| b"([<{".contains(byte)).is_some_and(|at| {
        let (callee, rest) = text.split_at(at);
        let goes_on = ends_like_code || !is_alone || contains_any(rest, &["\"", "'"]);
        rest == b"()" || (callee.len() >= 2 && Look::of(callee).is_wordy() && goes_on)
    });
    let has_operator = b"*&!@:`[{(<-+/~".contains(&text[0])
        || (text.ends_with(b"?") && !has_digit(text))
        || contains_any(text, &["->", "?.", "??", "|", "&&", "."]);
    let is_shaped_like_code = ends_like_code || text[0] == b'`' || (!is_variable && (has_operator || !is_alone));
    let is_format_string = matches!(text, [b'f', b'"' | b'\'', ..]);
    is_call || is_format_string || (is_shaped_like_code && are_joined_names(text))
}

/// Whether the text is names and small numbers with the signs of code between them.
fn are_joined_names(text: &[u8]) -> bool {
    let is_sign = |byte: &u8| !is_letter(*byte) && !byte.is_ascii_digit() && !b"_-".contains(byte);
    let is_name = |name: &[u8]| match Look::of(name) {
        Look::Number => name.len() <= 4,
        // `arg1` and `S3_KEY`, but not `ssw0rd`.
        Look::Numbered => name.contains(&b'_') || name.last().is_some_and(u8::is_ascii_digit),
        look => look.is_wordy() || !name.iter().any(u8::is_ascii_alphanumeric),
    };
    text.iter().any(is_sign)
        && !text[1..].iter().any(|byte| b"#^~%@".contains(byte))
        && !is_chosen_by_rule(text)
        && text.split(is_sign).all(is_name)
}

/// Whether each bracket that closes is the one that opened last. The text may be the start of a call, or its end.
fn brackets_nest(text: &[u8]) -> bool {
    let mut open = Vec::new();
    text.iter().enumerate().all(|(at, byte)| {
        open.extend(b"([{".iter().position(|it| it == byte));
        b")]}".iter().position(|it| it == byte).is_none_or(|kind| match open.pop() {
            Some(last) => last == kind,
            None => text[at..].iter().all(|it| b")]},;:".contains(it)),
        })
    })
}

/// A CSS selector such as `#password-input` or `input[type=password]`, or a column's type such as `varchar(255)`.
fn is_selector_or_column(text: &[u8]) -> bool {
    let is_plain = |name: &[u8]| name.iter().all(|byte| byte.is_ascii_lowercase() || b"_-=\"'".contains(byte));
    let (start, rest) = text.split_at(text.iter().position(|byte| b"([".contains(byte)).unwrap_or(text.len()));
    match (start, rest) {
        ([b'#' | b'.', name @ ..], []) => is_plain(name) && contains_any(name, &["pass", "pw"]),
        (_, [b'[', attribute @ .., b']']) => is_plain(start) && is_plain(attribute) && attribute.contains(&b'='),
        (_, [b'(', size @ .., b')']) => is_number(size) && ends_with_any(start, &["char", "binary", "string", "text"]),
        _ => false,
    }
}
