//! Tells from the bytes beside a term whether it is a word of its own, and whether the line denies it.
//!
//! The bytes may be raw output of many lines, so that a flood's harmless lines are ruled out without being read.

const BACKSPACE: u8 = 0x08;
const ESCAPE: u8 = 0x1b;

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether the last byte is part of a word. The letter that ends an escape sequence, as in `\x1b[31m`, is not.
pub fn ends_in_word(text: &[u8]) -> bool {
    let is_parameter = |byte: &&u8| matches!(byte, b'[' | b' '..=b'?');
    let Some((&last, rest)) = text.split_last() else { return false };
    is_word(last) && !(last.is_ascii_alphabetic() && rest.iter().rfind(|it| !is_parameter(it)) == Some(&ESCAPE))
}

/// Whether the term is in a path, a flag or an identifier: `src/error.rs`, `--fail-fast`, `error::tests`.
pub fn is_part_of_name(before: &[u8], after: &[u8]) -> bool {
    let joined_before =
        matches!(before, [.., b'/' | b'\\' | b'.' | b'-' | b'@' | b'$' | b'`']) && !before.ends_with(b"..");
    let joined_after = match after {
        [b'(', b's', b')', ..] => false,
        [b'/' | b'\\' | b'@' | b'(', ..] => true,
        [b'.' | b'-', next, ..] | [b':', b':', next, ..] => next.is_ascii_alphabetic(),
        _ => false,
    };
    joined_before || joined_after
}

/// Whether the line says that there was none: `0 failed`, `no errors`, `failed=0`, `"error": null`.
pub fn is_denied(before: &[u8], term: &str, after: &[u8]) -> bool {
    let (separator, value) = split_while(past_colour(after), |byte| matches!(byte, b':' | b'=' | b'"' | b' '));
    let is_assigned = separator.iter().any(|byte| matches!(byte, b':' | b'='));
    let (first, rest) = split_while(value, u8::is_ascii_alphanumeric);
    let next = past_colour(rest).first();
    if matches!(next, Some(&(BACKSPACE | ESCAPE))) || (first.is_empty() && rest.first() == Some(&ESCAPE)) {
        // The value is not known until the line is drawn.
        return false;
    }
    let is_nothing = matches!(first, b"0" | b"null" | b"nil" | b"None" | b"false");
    if is_nothing && (is_assigned || matches!(next, None | Some(b'\n'))) {
        // "error: 0 rows matched" and "error: null pointer" go on to say something.
        return !(term == "error" && matches!(next, Some(b' ' | b'.')) && separator.starts_with(b": "));
    }
    let follows = |word: &str| before.strip_suffix(word.as_bytes()).is_some_and(|start| !ends_in_word(start));
    !is_assigned && (follows("0 ") || follows("no ") || follows("No ") || follows("without "))
}

/// The text after the change of colour that it starts with, if it has one.
fn past_colour(text: &[u8]) -> &[u8] {
    let Some(sequence) = text.strip_prefix(&[ESCAPE, b'[']) else { return text };
    split_while(sequence, |byte| matches!(byte, b'0'..=b';')).1.strip_prefix(b"m").unwrap_or(text)
}

fn split_while(text: &[u8], test: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| test(byte)).count())
}
