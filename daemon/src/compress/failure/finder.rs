//! Finds the vocabulary's terms in text, in either case.
//!
//! Every byte of a flood passes here. The vector searches of `aho-corasick` do not take so many terms, so this is a
//! shift-or search like Hyperscan's FDR: it looks for the first seven bytes of the terms, a pair of bytes at a time.
//! The terms share eight buckets, so a match only says where to compare them.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::context::{ends_in_word, is_denied, is_part_of_name, is_word};
use super::vocabulary::{STATUS_NAMES, TERMS, Term, Usage};

/// How many pairs of bytes the search tells apart.
const SLOTS: usize = 1 << 12;
/// The search's state has a byte for each of these places in a term, with a bit for each bucket. Place 0 is just
/// before the term, and is the highest byte. The text is read in steps of eight bytes.
const PLACES: usize = 8;
/// How far before a status its name may start. It leaves room for colours between them.
const STATUS_REACH: usize = 40;

static SEARCH: LazyLock<Search> = LazyLock::new(Search::new);

struct Search {
    /// For each pair of bytes, a bit is set where no term of that bucket has the pair at that place.
    mismatches: Box<[u64; SLOTS]>,
    /// The terms with their numbers, by `prefix`.
    by_prefix: HashMap<u32, Vec<(usize, &'static Term)>>,
}

impl Search {
    fn new() -> Self {
        let any: Vec<u8> = (b' '..0x80).collect();
        let no_digit: Vec<u8> = any.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect();
        let allowed = |term: &'static [u8], place: usize| match term.get(place.wrapping_sub(1)) {
            Some(byte) => std::slice::from_ref(byte),
            // Without this, most long numbers would match some HTTP status.
            None if term[0].is_ascii_digit() && place <= term.len() + 1 => &no_digit[..],
            None => &any[..],
        };
        let (mut by_prefix, mut wanted) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
        for (number, entry) in TERMS.iter().enumerate() {
            let term = entry.text.as_bytes();
            by_prefix.entry(prefix(term).expect("three bytes or more")).or_default().push((number, entry));
            // Short terms are kept apart, since at its later places each lets any pair through.
            let bucket = match term.len() {
                _ if term[0].is_ascii_digit() => 0,
                ..5 => 1 + usize::from(term.iter().all(u8::is_ascii_alphabetic)),
                5..7 => 3,
                _ => 4 + number % 4,
            };
            let bit = |place| 8 * (PLACES - 1 - place) + bucket;
            wanted.extend((0..PLACES).map(|at| (bit(at), allowed(term, at), allowed(term, at + 1))));
        }
        let mut mismatches = vec![u64::MAX; SLOTS];
        for (bit, firsts, seconds) in wanted {
            for &first in firsts {
                let slot = |&second| slots([first, second, 0, 0, 0, 0, 0, 0])[0];
                seconds.iter().map(slot).for_each(|slot| mismatches[slot] &= !(1 << bit));
            }
        }
        Self { mismatches: mismatches.try_into().expect("made at this length"), by_prefix }
    }

    /// The first step that ends a match, and a byte of results for each of its bytes, in which a clear bit is a match.
    /// Inlined, its loop would have to share registers with the comparisons.
    #[inline(never)]
    fn next_match(&self, steps: &[[u8; 8]], state: &mut u64) -> Option<(usize, u64)> {
        let mut states = [*state; 4];
        let nth = steps.iter().position(|&bytes| {
            let mut state = states[3];
            states = slots(bytes).map(|slot| {
                state = (state >> 16) | self.mismatches[slot];
                state
            });
            (states[0] & states[1] & states[2] & states[3]) as u16 != u16::MAX
        });
        *state = states[3];
        Some((nth?, states.iter().rev().fold(0, |results, state| (results << 16) | (state & 0xffff))))
    }

    /// Follows up the matches in the results of the step at `start`.
    fn compare(&self, text: &[u8], start: usize, results: u64, found: &mut impl FnMut(usize, usize)) {
        let mut matches = !results;
        while matches != 0 {
            let byte = matches.trailing_zeros() as usize / 8;
            matches &= !(0xff << (8 * byte));
            self.compare_at(text, (start + byte).wrapping_sub(PLACES - 2), found);
        }
    }

    /// Reports the terms that stand at `at` as whole words, or at the end of a word if they are suffixes.
    fn compare_at(&self, text: &[u8], at: usize, found: &mut impl FnMut(usize, usize)) {
        let Some((before, rest)) = text.split_at_checked(at) else { return };
        for &(number, term) in prefix(rest).and_then(|it| self.by_prefix.get(&it)).into_iter().flatten() {
            if let Some((word, after)) = rest.split_at_checked(term.text.len())
                && !(after.first().copied().is_some_and(is_word) && is_word(word[word.len() - 1]))
                && (word == term.text.as_bytes() || word.eq_ignore_ascii_case(term.text.as_bytes()))
                && (ends_in_word(before) && is_word(word[0])) == (term.usage == Usage::Suffix)
                && may_report(before, term, after)
            {
                found(at, number);
            }
        }
    }
}

/// Calls `found` with the position and the number in `TERMS` of each term that may report something, in order. The
/// text may be raw.
pub fn find(text: &[u8], mut found: impl FnMut(usize, usize)) {
    let (steps, rest) = text.as_chunks();
    // A term is reported some bytes after its start, so the end is padded.
    let mut end = [[b' '; 8]; 2];
    end[0][..rest.len()].copy_from_slice(rest);
    let (search, mut state) = (&*SEARCH, u64::MAX);
    for (mut steps, mut start) in [(steps, 0), (&end, 8 * steps.len())] {
        while let Some((nth, results)) = search.next_match(steps, &mut state) {
            search.compare(text, start + 8 * nth, results, &mut found);
            (steps, start) = (&steps[nth + 1..], start + 8 * (nth + 1));
        }
    }
}

/// The slots of four pairs. Each packs the low five bits and the letter bit of its two bytes into twelve. That ignores
/// case, and lets the table fit the processor's fastest cache.
#[inline]
fn slots(bytes: [u8; 8]) -> [usize; 4] {
    let bits = u64::from_le_bytes(bytes);
    let packed = (bits & 0x0f5f_0f5f_0f5f_0f5f) | ((bits >> 7) & 0x00a0_00a0_00a0_00a0);
    [0, 16, 32, 48].map(|shift| usize::from((packed >> shift) as u16))
}

/// A key for the first three bytes that ignores case.
fn prefix(text: &[u8]) -> Option<u32> {
    text.first_chunk().map(|&[first, second, third]| u32::from_le_bytes([first, second, third, 0]) | 0x20_20_20)
}

/// Whether the term may report something between these bytes.
fn may_report(before: &[u8], term: &Term, after: &[u8]) -> bool {
    match term.usage {
        Usage::Word | Usage::Label => !is_part_of_name(before, after) && !is_denied(before, term.text, after),
        Usage::Message => !is_denied(before, term.text, after),
        Usage::HttpStatus => may_name_status(before),
        Usage::Mark | Usage::Suffix | Usage::ExitStatus => true,
    }
}

/// Whether one of the names of a status stands shortly before the end. Most numbers are ruled out by this alone.
fn may_name_status(before: &[u8]) -> bool {
    let near = &before[before.len().saturating_sub(STATUS_REACH)..];
    let near = &near[memchr::memrchr(b'\n', near).unwrap_or(0)..];
    near.array_windows::<4>().any(|four| STATUS_NAMES.iter().any(|name| name.as_bytes().starts_with(four)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_term_is_found_however_it_lies_across_the_steps() {
        for (number, term) in TERMS.iter().enumerate() {
            let leads: &[&str] = match term.usage {
                Usage::Suffix => &["IO"],
                Usage::HttpStatus => &["status=", "HTTP/1.1\" \x1b[1;31m"],
                _ => &["", "é", "1\n", "\x1b[1;31m"],
            };
            for before in leads.iter().flat_map(|lead| (0..8).map(move |indent| " ".repeat(indent) + lead)) {
                for after in ["", "\r\n", "\x1b[m", "…"] {
                    let (text, mut found) = (format!("{before}{}{after}", term.text), Vec::new());
                    find(text.as_bytes(), |at, number| found.push((at, number)));
                    assert!(found.contains(&(before.len(), number)), "{text:?}");
                }
            }
        }
    }
}
