//! What a scan of a text finds: secrets, and places that more text must decide.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::marks::Identity;

/// A secret, and where it is written.
#[derive(Clone, PartialEq)]
pub(super) struct Span {
    pub range: Range<usize>,
    pub identity: Identity,
    /// The value was known beforehand, rather than decoded from the text by a guess at its spelling.
    pub is_known: bool,
}

impl Span {
    /// A secret that the text gives away, with the value that it stands for there.
    pub fn found(range: Range<usize>, value: &[u8]) -> Self {
        Self { range, identity: Identity::of(value), is_known: false }
    }
}

/// A possible secret that the bytes so far neither confirm nor rule out.
pub(super) struct Undecided {
    /// Where to look again when more has come.
    pub rescan_from: usize,
    /// The first byte that may turn out to be secret.
    pub hold_from: usize,
}

#[derive(Default)]
pub(super) struct Findings {
    pub spans: Vec<Span>,
    pub undecided: Vec<Undecided>,
}

/// A search for up to 64 short texts, at which a scan looks closer.
pub(super) fn searcher(patterns: &[&str]) -> AhoCorasick {
    // Leftmost matching turns on the SIMD prefilter, which does all the work, so the cheapest automaton will do.
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(patterns)
        .expect("a few dozen short patterns fit an automaton")
}
