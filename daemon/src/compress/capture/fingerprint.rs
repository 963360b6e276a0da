//! Tells kinds of line apart quickly. Lines of one kind differ only in numbers, ids, times and padding, so the
//! fingerprint counts only the letters that are not hex digits.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::quality::FixedState;

/// For each pair of bytes, the sum of a random number for each that counts. Pairs halve the look-ups.
static PAIR_VALUES: LazyLock<Box<[u32; 1 << 16]>> = LazyLock::new(|| {
    let counts = |byte: u8| matches!(byte, b'g'..=b'z' | b'G'..=b'Z' | 0x80..);
    let value = |byte: u8| if counts(byte) { FixedState::default().hash_one(byte) as u32 } else { 0 };
    let sums: Vec<u32> = (0..=u16::MAX).map(u16::to_le_bytes).map(|[a, b]| value(a).wrapping_add(value(b))).collect();
    sums.try_into().expect("one for each pair")
});

/// A key for the line's kind. `file 7` and `failed 7` share one, so it cannot show that a line is harmless.
#[inline]
pub fn fingerprint(line: &[u8]) -> u32 {
    let (values, (pairs, rest)) = (&**PAIR_VALUES, line.as_chunks());
    let last = rest.first().map_or(0, |&byte| values[usize::from(byte)]);
    pairs.iter().fold(last, |sum, &pair| sum.wrapping_add(values[usize::from(u16::from_le_bytes(pair))]))
}

/// The first of these lines, if it can stand for them all: they are copies of it, or all are bare numbers.
pub fn representative(lines: &[u8]) -> Option<&[u8]> {
    let first = &lines[..=memchr::memchr(b'\n', lines)?];
    // The fold has no early exit, so that it compiles to vector instructions.
    let is_numbers = |part: &[u8]| part.iter().fold(true, |all, &byte| all & (byte <= b'9') & (byte != b'*'));
    (lines.starts_with(&lines[first.len()..]) || lines.chunks(256).all(is_numbers)).then_some(first)
}
