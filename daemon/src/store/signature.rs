//! A signature: a Bloom filter of the short byte strings, or grams, in a piece of text. It never denies text that is
//! there, and seldom admits text that is not.
//!
//! Unlike an inverted index, each piece has its own, so removing a run costs only that run's bytes. It is a stored
//! format: a change to it, or to the text that it is made of, needs a migration that sets every signature to null.
//! The first byte is the length of the longest gram, and the rest are the bits.

/// How many bits a gram of each length sets. Text of two bytes has few grams, so those must tell more.
const PROBES: [u64; 4] = [1, 3, 1, 1];
/// This leaves about a fifth of the bits set.
const BITS_PER_PROBE: usize = 4;
/// A longer text has so many trigrams that a word's may all be there by chance, so it gets grams of four bytes too.
const LONG_TEXT: usize = 8 << 10;
const SMALLEST: usize = 8;
/// A signature has at most so many bytes, and a quarter of its text beside them.
const SMALL: usize = 128;
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// `size` is what the text took before it was made plain, which the signature does not outgrow. `salt` keeps the
/// signatures of similar runs from all erring together.
pub(super) fn make(text: &[u8], size: usize, salt: i64) -> Vec<u8> {
    let longest = if text.len() < LONG_TEXT { 3 } else { 4 };
    let (mut grams, mut hashes) = (distinct_grams(text), Vec::new());
    for length in (1..=4).rev() {
        if length <= longest {
            hashes.extend(grams.iter().flat_map(|&gram| probes(gram, length)));
        }
        // Sorted grams with the same start are neighbours.
        grams.iter_mut().for_each(|gram| *gram >>= 8);
        grams.dedup();
    }
    let bytes = (hashes.len() * BITS_PER_PROBE / 8).min(SMALL + size / 4).min(size).max(SMALLEST);
    let mut signature = vec![0; 1 + bytes];
    signature[0] = longest as u8;
    for hash in hashes {
        let (byte, mask) = place(hash, salt, bytes);
        signature[1 + byte] |= mask;
    }
    signature
}

/// The four bytes from each place in the text, with zeros past its end, sorted.
fn distinct_grams(text: &[u8]) -> Vec<u32> {
    // Most grams repeat, and this small table of recent ones saves sorting those.
    let mut recent = vec![0_u32; text.len().clamp(2, 1 << 15).next_power_of_two()];
    let (shift, mut grams, mut gram) = (64 - recent.len().ilog2(), Vec::new(), 0_u32);
    let mut take = |&byte: &u8| {
        gram = gram << 8 | u32::from(byte);
        if std::mem::replace(&mut recent[(u64::from(gram).wrapping_mul(GOLDEN) >> shift) as usize], gram) != gram {
            grams.push(gram);
        }
    };
    text.iter().chain(&[0; 3]).for_each(&mut take);
    grams.sort_unstable();
    grams.dedup();
    grams
}

fn probes(gram: u32, length: usize) -> impl Iterator<Item = u64> {
    (0..PROBES[length - 1]).map(move |probe| {
        let hash = (u64::from(gram) << 8 | (length as u64) << 4 | probe).wrapping_mul(GOLDEN);
        hash ^ hash >> 29
    })
}

/// The byte, of so many, and the bit within it.
fn place(hash: u64, salt: i64, bytes: usize) -> (usize, u8) {
    let bit = (((hash ^ salt as u64).wrapping_mul(GOLDEN) >> 32) * (8 * bytes as u64)) >> 32;
    ((bit / 8) as usize, 1 << (bit % 8))
}

/// The grams of a text that is searched for, with their lengths. The longest, which tell the most, come first.
pub(super) struct Grams(Vec<(u8, u64)>);

impl Grams {
    pub fn of(text: &[u8]) -> Self {
        let of_length = |length: usize| {
            let grams = text.windows(length).map(|gram| gram.iter().fold(0, |gram, &byte| gram << 8 | u32::from(byte)));
            grams.flat_map(move |gram| probes(gram, length)).map(move |hash| (length as u8, hash))
        };
        Self((1..=4).rev().flat_map(of_length).collect())
    }

    /// An empty signature admits everything.
    pub fn may_be_in(&self, signature: &[u8], salt: i64) -> bool {
        let [longest, bits @ ..] = signature else { return true };
        self.0[self.0.partition_point(|(length, _)| length > longest)..].iter().all(|&(_, hash)| {
            let (byte, mask) = place(hash, salt, bits.len());
            bits.get(byte).is_none_or(|byte| byte & mask != 0)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn letters(seed: u64, length: usize) -> Vec<u8> {
        let numbers =
            std::iter::successors(Some(seed), |it| Some(it.wrapping_mul(6364136223846793005).wrapping_add(1)));
        numbers.skip(1).map(|number| b'a' + ((number >> 33) % 26) as u8).take(length).collect()
    }

    #[test]
    fn every_part_of_a_text_is_admitted_and_most_other_words_are_not() {
        for (salt, length) in (1..).zip([1, 2, 5, 300, 2000, LONG_TEXT, 40_000]) {
            let text = letters(7, length);
            let signature = make(&text, length, salt);
            assert!(signature.len() <= 1 + length.max(SMALLEST));
            let admits = |word: &[u8]| Grams::of(word).may_be_in(&signature, salt);
            assert!((1..=6).flat_map(|size| text.windows(size).rev().take(3000)).all(admits), "{length}");
            assert!(admits(&text));
            let mistakes = letters(8, 9000).chunks(9).filter(|word| admits(word)).count();
            assert!(mistakes < 100, "{mistakes} of 1000 in {length} bytes");
        }
    }

    #[test]
    fn the_stored_form_stays_as_it_is() {
        assert_eq!(make(b"hello, world", 12, 1 << 46), [3, 40, 232, 109, 61, 90, 240, 0, 27, 250, 191, 115, 165]);
    }
}
