//! The numbered marks that stand in place of secrets.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};

use serde::{Deserialize, Serialize};

/// How every mark starts, also the unnumbered `[REDACTED]` that stored runs and other programs have.
pub(super) const OPENING: &str = "[REDACTED";
/// How many secrets of one run keep their number. Any further one gets a new number each time that it appears.
const MOST_REMEMBERED: usize = 50_000;

/// What stands in place of a run's secret of this number.
pub fn mark(number: u32) -> String {
    format!("{OPENING}:{number}]")
}

/// The numbers of the marks that are written in a text, whoever wrote them.
pub fn marks_in(text: &str) -> impl Iterator<Item = u32> {
    text.split(OPENING).skip(1).filter_map(|rest| {
        let rest = rest.strip_prefix(':')?;
        let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        digits.parse().ok().filter(|_| rest.starts_with(']') && !digits.starts_with('0'))
    })
}

/// Whether a text holds a mark that masking made, in a run whose highest is `highest`.
pub fn shows_mark(text: &str, highest: u32) -> bool {
    highest > 0 && marks_in(text).any(|number| number <= highest)
}

/// Tells one secret from another in a fixed size. It is a hash of the value, so it must stay off the disk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Identity(u64);

impl Identity {
    pub fn of(value: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(value);
        Self(hasher.finish())
    }
}

/// Numbers the secrets of one run in the order in which they first appear, which says nothing of their values.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Marks {
    numbers: BTreeMap<Identity, u32>,
    pub highest: u32,
}

impl Marks {
    pub fn number(&mut self, secret: Identity) -> u32 {
        if let Some(&number) = self.numbers.get(&secret) {
            return number;
        }
        self.highest = self.highest.saturating_add(1);
        if self.numbers.len() < MOST_REMEMBERED {
            self.numbers.insert(secret, self.highest);
        }
        self.highest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_numbered_marks_are_read() {
        let text =
            "[REDACTED:2] [REDACTED] [REDACTED:] [REDACTED:0] [REDACTED:+3] [REDACTED:4 é[REDACTED:[REDACTED:17]x";
        assert_eq!(Vec::from_iter(marks_in(text)), [2, 17]);
        assert_eq!(Vec::from_iter(marks_in(&mark(u32::MAX))), [u32::MAX]);
    }

    #[test]
    fn a_flood_of_secrets_gets_different_numbers_in_bounded_memory() {
        let (mut marks, identity) = (Marks::default(), |number: u32| Identity::of(&number.to_le_bytes()));
        assert!((1..MOST_REMEMBERED as u32 + 100).all(|number| marks.number(identity(number)) == number));
        assert_eq!((marks.numbers.len(), marks.number(identity(7))), (MOST_REMEMBERED, 7));
    }
}
