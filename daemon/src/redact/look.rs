//! Tells words and names, which people write in code and prose, from what a password or a key looks like.

use super::vocabulary::{is_among, is_letter, is_number, words};

/// The shortest run of characters that can be told for random.
const SHORTEST_RANDOM: usize = 16;
/// The shortest text in which scraps of words are no accident.
const SHORTEST_SCRAMBLED: usize = 12;
/// The most consonants in a row that words have, as in `lengthstring`.
const MOST_CONSONANTS: usize = 7;
/// The number after one of these is part of a technical term, as in `sha256`.
#[rustfmt::skip]
const NUMBERED_TERMS: &[&str] = &[
    "sha", "md", "base", "b", "utf", "int", "uint", "u", "aes", "rsa", "hs", "rs", "es", "ed", "x", "oauth", "ec", "v",
    "pbkdf", "argon", "pkcs", "ipv", "http", "sigv",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Look {
    /// `4471`.
    Number,
    /// `customer`, `correcthorsebattery`.
    Word,
    /// `created_at`, `self.nextToken`, `sha256-digest`.
    Name,
    /// A word or a name with one digit or a year: `hunter2`, `report-2024`.
    Numbered,
    /// More digits than a name has, or symbols: `plumTart4471`, `p@ss`.
    Mixed,
    /// Long, and such as a generator makes.
    Random,
}

impl Look {
    pub fn of(value: &[u8]) -> Look {
        match as_words(value) {
            _ if is_number(value) => Look::Number,
            Some(look) => look,
            None if holds_random_text(value) || is_long_base64(value) => Look::Random,
            None => Look::Mixed,
        }
    }

    /// Whether it could be an identifier or an ordinary word.
    pub fn is_wordy(self) -> bool {
        matches!(self, Look::Word | Look::Name | Look::Numbered)
    }
}

/// A capital first and a digit last, apart from a sign or two, is how people meet the rules for a password.
pub(super) fn is_chosen_by_rule(text: &[u8]) -> bool {
    let last = text.iter().rfind(|byte| !b"!?#$*.".contains(byte));
    text[0].is_ascii_uppercase() && text.iter().any(u8::is_ascii_lowercase) && last.is_some_and(u8::is_ascii_digit)
}

fn is_long_base64(value: &[u8]) -> bool {
    let changes = value.windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    value.len() >= 24
        && value.iter().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(it))
        && changes.count() >= 3
}

fn as_words(value: &[u8]) -> Option<Look> {
    let is_consonant = |byte: &u8| byte.is_ascii_alphabetic() && !b"aeiouy".contains(&byte.to_ascii_lowercase());
    let (mut count, mut letters, mut numbers, mut odd) = (0, 0, 0, 0);
    for part in value.split(|byte| b"_-./:".contains(byte)) {
        if !part.iter().all(|byte| is_letter(*byte) || byte.is_ascii_digit()) {
            return None;
        }
        let mut previous: &[u8] = b"";
        for word in words(part) {
            if !is_number(word) {
                if word.split(|byte| !is_consonant(byte)).any(|run| run.len() > MOST_CONSONANTS) {
                    return None;
                }
                // `HTTPServer` is two words.
                let is_two = word.get(1).is_some_and(u8::is_ascii_uppercase) && word.iter().any(u8::is_ascii_lowercase);
                let is_unspeakable = word.iter().all(is_consonant) && word.len() >= 3 && word.len() < part.len();
                odd += usize::from(is_two || is_unspeakable);
                (count, letters) = (count + 1 + usize::from(is_two), letters + word.len());
            } else if is_among(previous, NUMBERED_TERMS) && (word.len() <= 3 || word == b"25519") {
                letters += 1;
            } else if word.len() == 1 || (word.len() == part.len() && word.len() <= 4) {
                numbers += 1;
            } else {
                return None;
            }
            previous = word;
        }
    }
    let is_long_word = |word: &[u8]| {
        let small = word.iter().filter(|byte| byte.is_ascii_lowercase());
        small.clone().count() >= 6 && small.filter(|byte| !is_consonant(byte)).count() >= 2
    };
    // Random letters fall into words of two or so, many of them without a vowel.
    match numbers {
        _ if count == 0 || (count > 2 && letters < 3 * count) || (odd >= 2 && !words(value).any(is_long_word)) => None,
        0 if count == 1 && value.iter().all(|byte| is_letter(*byte)) => Some(Look::Word),
        0 => Some(Look::Name),
        1 => Some(Look::Numbered),
        _ => None,
    }
}

/// In hexadecimal and base64, nearly every second character is of another class than the last. In names few are, once a
/// capital that starts a word is not counted.
pub(super) fn holds_random_text(text: &[u8]) -> bool {
    let is_change = |pair: &&[u8]| match (pair[0], pair[1]) {
        (b'a'..=b'z', b'A'..=b'Z') => true,
        (first, second) => {
            pair.iter().all(u8::is_ascii_alphanumeric) && first.is_ascii_digit() != second.is_ascii_digit()
        }
    };
    let mut runs = text.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/_-".contains(byte));
    runs.any(|run| run.len() >= SHORTEST_RANDOM && run.windows(2).filter(is_change).count() * 4 >= run.len())
}

/// Whether text has capitals and small letters that fall into scraps, as a generated password with symbols has. Such a
/// password often starts like a template or has a pair of brackets, but templates and code are made of words.
pub(super) fn is_scrambled(text: &[u8]) -> bool {
    let lengths = words(text).map(|word| {
        // A word has one capital before its small letters, so any others are a scrap of their own.
        let capitals = word.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        (1 + usize::from(capitals > 1 && capitals < word.len()), word.len())
    });
    let (scraps, length) = lengths.fold((0, 0), |sum, word| (sum.0 + word.0, sum.1 + word.1));
    text.len() >= SHORTEST_SCRAMBLED
        && scraps >= 4
        && length < 3 * scraps
        && text.iter().any(u8::is_ascii_uppercase)
        && text.iter().any(u8::is_ascii_lowercase)
        && !text.contains(&b' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_told_by_their_look() {
        for (look, values) in [
            (Look::Number, "4471"),
            (Look::Word, "customer Passwort correcthorsebattery contraseña"),
            (Look::Name, "created_at self.nextToken Uint8Array Ed25519PrivateKey b64encode org/model a::b"),
            (Look::Numbered, "hunter2 s3cret report-2024"),
            (Look::Mixed, "plumTart4471 p@ss p4ssw0rd canary-0000-1111 qwkdjfhsldkfjwoe"),
            (Look::Random, "q8Zr2LmV0aXw7Kd3TnB5yHc1 9f8a7c1e4b2d6f30a5c8 qZrLmVaXwKdTnByHc"),
        ] {
            values.split(' ').for_each(|value| assert_eq!(Look::of(value.as_bytes()), look, "{value}"));
        }
    }
}
