//! Weighs whether the value under a secret name is a secret, or code, prose or the name of something.
//!
//! The less a value looks like a secret, the more plainly its line must be a setting, and its name a password's.

use super::name::Name;
use super::value::Value;
use crate::redact::look::Look;
use crate::redact::names::Kind;
use crate::redact::values::{is_harmless, is_variable};
use crate::redact::vocabulary::{contains_any, has_digit, is_among, is_letter, is_number, words};

/// A name with one of these words refers to a secret, and a label with one asks for it.
#[rustfmt::skip]
const ABOUT_SECRETS: &[&str] = &[
    "password", "passwords", "passwd", "pwd", "pw", "passphrase", "secret", "secrets", "token", "tokens", "key", "keys",
    "auth", "credential", "credentials", "creds", "cert", "tls", "hash", "passwort", "wachtwoord", "senha", "salasana",
    "passord", "adgangskode", "heslo", "parola", "lozinka",
];
/// Words that sentences have, and passphrases seldom do.
#[rustfmt::skip]
const GRAMMAR: &[&str] = &[
    "the", "a", "an", "is", "are", "was", "be", "not", "no", "to", "of", "for", "in", "or", "and", "with", "must",
    "your", "you", "this", "enter", "please", "invalid", "required", "password", "token", "key", "de", "la", "le", "du",
    "di", "ein", "ist", "wrong", "credentials",
];
/// No password is this long unless it is random.
const LONGEST_CHOSEN: usize = 100;

/// Whether the value is a secret if more follows it on its line, and whether it is one if nothing does.
pub(super) fn verdicts(name: &Name, value: &Value) -> [bool; 2] {
    let (text, is_quoted) = (value.text, value.quote.is_some());
    let may_be_alone = name.starts_line() && !value.has_punctuation;
    // A label may end in a colon, and a sentence in a full stop.
    let unpunctuated = text.iter().rposition(|byte| !b":.?*".contains(byte)).map_or(text, |last| &text[..=last]);
    let look = Look::of(if is_quoted && !name.is_variable && !has_digit(text) { unpunctuated } else { text });
    let has_spaces = text.contains(&b' ') && !contains_any(text, &[r"\ "]);
    let verdicts = [false, may_be_alone].map(|is_alone| {
        let seems_secret =
            if has_spaces { is_passphrase(name, text) } else { is_odd_enough(name, value, look, is_alone) };
        seems_secret && (is_quoted || has_spaces || !is_expression(text, name.is_variable, is_alone))
    });
    // A shell expands nothing between single quotes, so `'$plum'` is what it says.
    let is_literal = name.is_variable
        && value.quote == Some(b'\'')
        && may_be_alone
        && text.get(1).is_some_and(u8::is_ascii_lowercase)
        && !words(text).any(|word| is_among(word, ABOUT_SECRETS));
    let is_exempt = || {
        is_in_statement(name, value)
            || is_harmless(text)
            || (is_variable(text) && !is_literal)
            || is_other_data(name.kind, text)
    };
    if verdicts.contains(&true) && !is_exempt() { verdicts } else { [false; 2] }
}

/// `is_alone` says that the line holds this setting and nothing else.
fn is_odd_enough(name: &Name, value: &Value, look: Look, is_alone: bool) -> bool {
    let text = value.text;
    match look {
        Look::Random => true,
        _ if text.len() > LONGEST_CHOSEN => name.is_variable && name.kind != Kind::Possible,
        _ if name.is_variable => is_secret_variable(name.kind, value, look),
        // Translations, which few passwords look like.
        _ if text.iter().filter(|byte| !byte.is_ascii()).count() * 2 > text.len() => false,
        Look::Mixed => is_mixed_enough(name.kind, text),
        Look::Number => name.kind == Kind::Password && text.len() >= 6 && (value.quote.is_some() || is_alone),
        _ => are_secret_words(name, value, look, is_alone),
    }
}

/// `NAME=value` is nearly always a setting, so even a plain word counts.
fn is_secret_variable(kind: Kind, value: &Value, look: Look) -> bool {
    let text = value.text;
    let is_constant = text.contains(&b'_') && !text.iter().any(u8::is_ascii_lowercase);
    let is_argument = value.quote.is_none() && value.has_punctuation && text.contains(&b'_');
    match (kind, look) {
        (_, Look::Name) if is_constant || is_argument => false,
        (Kind::Password, _) => text.len() >= 4,
        (_, Look::Number) => kind != Kind::Possible && text.len() >= 10,
        (Kind::Possible, Look::Mixed) => text.len() >= if has_digit(text) { 8 } else { 12 },
        (Kind::Possible, _) => look == Look::Word && text.len() >= 16,
        _ => text.len() >= if has_digit(text) { 6 } else { 8 },
    }
}

fn is_mixed_enough(kind: Kind, text: &[u8]) -> bool {
    let digits = text.iter().filter(|byte| byte.is_ascii_digit()).count();
    let is_one_run = text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte));
    match kind {
        _ if !text.iter().any(|byte| is_letter(*byte)) => false,
        Kind::Password => text.len() >= 6,
        Kind::Possible => is_one_run && text.len() + digits >= 14 && digits >= 2,
        _ => text.len() >= 8 && (digits > 0 || is_one_run),
    }
}

/// Words are a secret only where they cannot be a variable, a type or a label.
fn are_secret_words(name: &Name, value: &Value, look: Look, is_alone: bool) -> bool {
    let (text, is_quoted, is_password) = (value.text, value.quote.is_some(), name.kind == Kind::Password);
    let has = |signs: &[u8]| text.iter().any(|byte| signs.contains(byte));
    // `db-password` and `secret-ref` are names, and `super-secret-plum` is not.
    let mut telling = words(text).filter(|word| !is_number(word));
    let is_about = |word: &[u8]| is_among(word, ABOUT_SECRETS);
    let mentions_secret = if has(b"-") && is_password {
        telling.next().into_iter().chain(telling.last()).any(is_about)
    } else {
        telling.any(is_about)
    };
    let names_something = mentions_secret
        || (!text.is_ascii() && look != Look::Numbered)
        || !text.iter().any(u8::is_ascii_lowercase)
        || has(b"./:")
        || (!is_quoted && has(b"_") && words(text).count() < 3);
    // Code assigns inside functions, and settings files indent only what follows a colon.
    let is_setting = is_quoted || (is_alone && (name.has_colon || !name.is_indented() || has(b"-")));
    let is_capitalised = text[0].is_ascii_uppercase() && !(name.is_upper_case && is_quoted);
    match look {
        Look::Numbered if is_password && is_chosen_by_rule(text) && (is_quoted || is_alone) => text.len() >= 6,
        _ if names_something || name.kind == Kind::Possible => false,
        Look::Numbered => {
            text.len() >= if is_password { 6 } else { 8 } && (is_quoted || !value.has_punctuation && !has(b"_"))
        }
        Look::Word if is_capitalised || !is_password => is_setting && text.len() >= 14,
        Look::Word => is_setting && text.len() >= if is_quoted { 6 } else { 8 },
        _ => is_password && is_setting && text.len() >= 8 && (is_quoted || has(b"-") || words(text).count() >= 3),
    }
}

/// A capital first and a digit last, apart from a sign or two, is how people meet the rules for a password.
fn is_chosen_by_rule(text: &[u8]) -> bool {
    let last = text.iter().rfind(|byte| !b"!?#$*.".contains(byte));
    text[0].is_ascii_uppercase() && text.iter().any(u8::is_ascii_lowercase) && last.is_some_and(u8::is_ascii_digit)
}

/// Tells several words that are a password from a label or a message.
fn is_passphrase(name: &Name, text: &[u8]) -> bool {
    let parts = text.split(|byte| *byte == b' ');
    let is_sentence = parts.clone().any(|part| is_among(part.strip_suffix(b".").unwrap_or(part), GRAMMAR));
    let is_capitalised = text[0].is_ascii_uppercase();
    let has_odd_word = parts
        .clone()
        .any(|part| has_digit(part) && (part.len() >= 4 || !Look::of(part).is_wordy() && !is_number(part)));
    let is_plain_words = text.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b' ');
    match name.kind {
        _ if text.len() > LONGEST_CHOSEN || text[0] == b' ' => false,
        Kind::Possible => false,
        _ if name.is_variable => has_odd_word || !(is_sentence && is_capitalised),
        _ if is_sentence || text.ends_with(b" ") => false,
        Kind::Password if has_odd_word => true,
        Kind::Password => !is_capitalised && is_plain_words && parts.count() >= 3,
        _ => false,
    }
}

/// Versions, constants, dates, addresses, patterns, and keys in PEM, which have a check of their own.
fn is_other_data(kind: Kind, text: &[u8]) -> bool {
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
        || schemes.iter().any(|scheme| text.starts_with(scheme.as_bytes()))
        || (kind != Kind::Address && contains_any(text, &["://"]))
}

/// Whether a value without quotes is part of a declaration or a statement, whatever it looks like.
fn is_in_statement(name: &Name, value: &Value) -> bool {
    // A settings file ends no line with a comma or a semicolon, though YAML has commas between braces.
    let is_punctuated = name.is_spaced && value.has_punctuation && (name.starts_line() || !name.has_colon);
    let is_code = name.is_declared() || is_punctuated || contains_any(value.text, &["::", "<["]);
    is_code && value.quote.is_none() && !name.is_variable
}

/// Whether text without quotes is code: a call, an index, a type, or names between operators.
fn is_expression(text: &[u8], is_variable: bool, is_alone: bool) -> bool {
    // After `NAME=`, brackets alone are no sign of code: passwords have them too.
    if is_variable && !contains_any(text, &[".", "_", "'", "\"", "`", "()"]) && !text.ends_with(b",") {
        return false;
    }
    let ends_like_code = text.last().is_some_and(|last| b"([{)]}>,".contains(last));
    // What a call is given may look like anything.
    let is_call = text.iter().position(|byte| b"([<{".contains(byte)).is_some_and(|at| {
        let (callee, rest) = text.split_at(at);
        let goes_on = ends_like_code || !is_alone || contains_any(rest, &["\"", "'"]);
        rest == b"()" || (callee.len() >= 3 && Look::of(callee).is_wordy() && goes_on)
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
