//! Splits names and values into words, and looks those up in lists, whatever their case.

/// Words that sentences have, and passphrases seldom do.
#[rustfmt::skip]
const GRAMMAR: &[&str] = &[
    "the", "a", "an", "is", "are", "was", "be", "not", "no", "to", "of", "for", "in", "or", "and", "with", "must",
    "your", "you", "this", "enter", "please", "invalid", "required", "password", "token", "key", "de", "la", "le", "du",
    "di", "ein", "ist", "wrong", "credentials",
];

/// Splits `A_B`, `a-b`, `a.b` and `aB` into words. Each run of digits is a word of its own.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let goes_on = |first: &u8, second: &u8| {
        first.is_ascii_digit() == second.is_ascii_digit()
            && !(first.is_ascii_lowercase() && second.is_ascii_uppercase())
    };
    text.split(|byte| !is_letter(*byte) && !byte.is_ascii_digit()).flat_map(move |part| part.chunk_by(goes_on))
}

/// Whether words with spaces between them read as a sentence.
pub(super) fn is_sentence(text: &[u8]) -> bool {
    text.split(|byte| *byte == b' ').any(|word| is_among(word.strip_suffix(b".").unwrap_or(word), GRAMMAR))
}

/// Any byte outside ASCII counts, since most are parts of letters.
pub(super) fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || !byte.is_ascii()
}

pub(super) fn is_number(word: &[u8]) -> bool {
    word.iter().all(u8::is_ascii_digit)
}

pub(super) fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

pub(super) fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|entry| word.eq_ignore_ascii_case(entry.as_bytes()))
}

pub(super) fn ends_with_any(word: &[u8], endings: &[&str]) -> bool {
    let ends_with = |ending: &str| {
        word.len().checked_sub(ending.len()).is_some_and(|start| word[start..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    endings.iter().any(|ending| ends_with(ending))
}

pub(super) fn contains_any(text: &[u8], parts: &[&str]) -> bool {
    let contains = |part: &[u8]| text.windows(part.len()).any(|window| window[0] == part[0] && window == part);
    parts.iter().any(|part| contains(part.as_bytes()))
}
