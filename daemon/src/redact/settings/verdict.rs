//! Weighs whether the value under a secret name is a secret, or code, prose or the name of something.
//!
//! The less a value looks like a secret, the more plainly its line must be a setting, and its name a password's.

use super::code::{is_expression, is_in_statement, is_other_data};
use super::name::Name;
use super::value::Value;
use crate::redact::look::{Look, is_chosen_by_rule};
use crate::redact::names::Kind;
use crate::redact::values::{is_harmless, is_variable};
use crate::redact::vocabulary::{contains_any, has_digit, is_among, is_letter, is_number, is_sentence, words};

/// A name with one of these words refers to a secret, and a label with one asks for it.
#[rustfmt::skip]
const ABOUT_SECRETS: &[&str] = &[
    "password", "passwords", "passwd", "pwd", "pw", "passphrase", "secret", "secrets", "token", "tokens", "key", "keys",
    "auth", "credential", "credentials", "creds", "cert", "tls", "hash", "passwort", "wachtwoord", "senha", "salasana",
    "passord", "adgangskode", "heslo", "parola", "lozinka",
];
/// The last words of the names of types.
#[rustfmt::skip]
const TYPES: &[&str] = &[
    "str", "string", "text", "bytes", "array", "buffer", "type", "field", "input", "value", "option", "options",
    "config", "schema", "data", "like", "callback", "function", "provider", "error", "sequence",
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
        Look::Number => {
            name.kind == Kind::Password && text.len() >= 6 && (value.quote.is_some() || name.is_quoted || is_alone)
        }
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
        // A lexer's `TOKEN=IDENTIFIER`.
        (_, Look::Word) if text.len() < 16 && text.iter().all(u8::is_ascii_uppercase) => false,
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
    let has_dash = text.contains(&b'-');
    // Code assigns inside functions, and settings files indent only what follows a colon.
    let is_setting = is_quoted || (is_alone && (name.has_colon || !name.is_indented() || has_dash));
    match look {
        Look::Numbered if is_password && is_chosen_by_rule(text) && (is_quoted || is_alone) => text.len() >= 6,
        _ if name.kind == Kind::Possible || names_something(name, value, look) => false,
        Look::Numbered if is_quoted || !value.has_punctuation && !text.contains(&b'_') => {
            text.len() >= if is_password { 6 } else { 8 }
        }
        _ if is_password => is_setting && text.len() >= if is_quoted { 6 } else { 8 },
        _ => is_setting && text.len() >= 14 && (look == Look::Word || (has_dash && words(text).count() >= 3)),
    }
}

/// Whether words are a constant, a path, a type, a variable, a label, or what a secret is called.
fn names_something(name: &Name, value: &Value, look: Look) -> bool {
    let (text, is_quoted) = (value.text, value.quote.is_some());
    let (count, has_dash) = (words(text).count(), text.contains(&b'-'));
    let is_lower_case = !text[0].is_ascii_uppercase();
    let is_identifier = !is_quoted && !has_dash;
    // People put the word into their passwords too, but then they add capitals, a number or more words.
    let calls_a_secret = words(text).any(|word| is_among(word, ABOUT_SECRETS))
        && match name.kind {
            Kind::Password if count <= 2 => true,
            Kind::Password => is_lower_case && !has_digit(text) && (!has_dash || is_named_at_an_end(text)),
            _ => !(is_quoted && has_dash && count >= 4),
        };
    let repeats_name = words(text).all(|word| words(name.text).any(|own| own.eq_ignore_ascii_case(word)));
    calls_a_secret
        || repeats_name
        || (!text.is_ascii() && look != Look::Numbered)
        || !text.iter().any(u8::is_ascii_lowercase)
        || text.iter().any(|byte| b"./:".contains(byte))
        || (is_identifier && is_lower_case && count == 2 && look == Look::Name && !name.has_colon)
        || (is_identifier && !is_lower_case && words(text).last().is_some_and(|last| is_among(last, TYPES)))
}

/// `db-password` and `secret-ref` are names, and `super-secret-plum` and `my-own-long-password` are not.
fn is_named_at_an_end(text: &[u8]) -> bool {
    let mut ends = words(text).next().into_iter().chain(words(text).last());
    words(text).count() <= 3 && ends.any(|word| is_among(word, ABOUT_SECRETS))
}

/// Tells several words that are a password from a label or a message.
fn is_passphrase(name: &Name, text: &[u8]) -> bool {
    let parts = text.split(|byte| *byte == b' ');
    let is_sentence = is_sentence(text);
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
