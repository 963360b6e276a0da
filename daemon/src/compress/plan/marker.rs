//! The words that stand for what a reply leaves out.

use std::ops::RangeInclusive;

use crate::compress::capture::Line;
use crate::compress::weights::SMALL_GAP_BYTES;

pub fn lines(stored: RangeInclusive<u64>) -> String {
    let (first, last) = stored.into_inner();
    if first == last { format!("line {first}") } else { format!("lines {first}-{last}") }
}

/// A line in place of these.
pub fn omitted(stored: RangeInclusive<u64>) -> String {
    format!("[{} omitted]\n", lines(stored))
}

/// Goes after the first line of a record that is shown in part.
pub fn abridged(stored: RangeInclusive<u64>) -> String {
    format!(" [{} abridged]", lines(stored))
}

/// Goes after the one line that stands for a record.
pub fn source(stored: RangeInclusive<u64>) -> String {
    format!(" [{}]", lines(stored))
}

/// The most that one gap among these lines can cost.
pub fn gap_bytes(lines: &[Line]) -> usize {
    let last = lines.iter().map(|line| line.last).max().unwrap_or(0).max(1);
    omitted(last - 1..=last).len() + 1
}

/// Whether so few bytes are better shown than marked.
pub fn saves_little(bytes: usize) -> bool {
    bytes <= SMALL_GAP_BYTES
}
