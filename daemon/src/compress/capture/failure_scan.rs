//! Finds the failures in a flood of lines while reading the words of as few lines as possible.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::bytes::Regex;

use crate::compress::failure::{self, Severity};
use crate::compress::layout;
use crate::text;

/// Parts of the words that `severity` takes for a failure, most without a first letter that may be either case.
/// The first `STATUS_STEMS` only announce an HTTP status.
const STEMS: &str = "HTTP/,status,rror,ERR,fail,Fail,FAIL,atal,ATAL,anic,ANIC,xception,raceback,CRIT,ritical,SEVERE,\
                     n fault,ssert,bort,enied,efused,annot,ould not,able to,imed out,illed,orrupt,not ok,ot found,\
                     o such,f memory,✗,✘,✕,❌";
const STATUS_STEMS: usize = 2;
const MAX_STEMS: usize = 64;
/// A stem that has shown in this many different lines is part of the format, and is only sampled from then on.
const COMMON_STEM: u64 = 4_000;
const SAMPLING: u64 = 1_024;
const FAILURES_PER_KIND: u8 = 20;
const REACH: usize = 2_000;

static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::DFA));
    builder.build(STEMS.split(',')).expect("a few short literals")
});

static SERVER_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(?:HTTP/[0-9.]+|status(?:_code|Code)?)[":= ]+5[0-2][0-9]\b"#).expect("a fixed pattern")
});

/// Reads lines of kinds not seen before.
pub struct Inspector {
    hits: [u64; MAX_STEMS],
}

/// What may make another line of a known kind a failure, although it differs only in its numbers.
#[derive(Default)]
pub struct Suspicion {
    /// How many more lines may count as failures. Zero for a kind that never speaks of one.
    failures_left: u8,
    has_status: bool,
    has_failure_word: bool,
    /// A bit for each count of zeros, as in `0 failed`, that a harmless line has had.
    harmless: u64,
}

impl Default for Inspector {
    fn default() -> Self {
        Self { hits: [0; MAX_STEMS] }
    }
}

impl Inspector {
    /// Whether the line reports a failure, and what to look for in others of its kind.
    pub fn inspect(&mut self, raw: &[u8]) -> (bool, Suspicion) {
        let (mut suspicion, mut is_due) = (Suspicion::default(), false);
        let raw = &raw[..raw.len().min(REACH)];
        for found in SEARCHER.find_iter(raw) {
            let stem = found.pattern().as_usize();
            suspicion.failures_left = FAILURES_PER_KIND;
            suspicion.has_status |= stem < STATUS_STEMS;
            suspicion.has_failure_word |= stem >= STATUS_STEMS;
            if stem >= STATUS_STEMS || has_server_error(raw) {
                self.hits[stem] += 1;
                is_due |= self.hits[stem] < COMMON_STEM || self.hits[stem].is_multiple_of(SAMPLING);
            }
        }
        (is_due && is_failure(raw), suspicion)
    }
}

impl Suspicion {
    pub fn is_none(&self) -> bool {
        self.failures_left == 0
    }

    /// Whether this line of the kind is a failure worth holding.
    #[inline]
    pub fn confirm(&mut self, raw: &[u8]) -> bool {
        !self.is_none() && self.read(raw)
    }

    fn read(&mut self, raw: &[u8]) -> bool {
        let zeros = if self.has_failure_word { 1 << lone_zeros(raw).min(63) } else { 0 };
        let failed = (self.has_status && has_server_error(raw)) || (zeros & !self.harmless != 0 && is_failure(raw));
        if failed {
            self.failures_left -= 1;
        } else {
            self.harmless |= zeros;
        }
        failed
    }
}

/// Whether none of these lines can be a failure.
pub fn is_clear(lines: &[u8]) -> bool {
    !SEARCHER.is_match(lines)
}

fn has_server_error(raw: &[u8]) -> bool {
    // The count is several times cheaper than the pattern.
    count_triples(raw, |before, at, after| !before.is_ascii_digit() & (at == b'5') & matches!(after, b'0'..=b'2')) > 0
        && SERVER_ERROR.is_match(raw)
}

fn lone_zeros(raw: &[u8]) -> u8 {
    count_triples(raw, |before, at, after| !before.is_ascii_digit() & (at == b'0') & !after.is_ascii_digit())
}

/// It has no early exit and counts in a byte, so that it compiles to vector instructions.
fn count_triples(raw: &[u8], test: impl Fn(u8, u8, u8) -> bool) -> u8 {
    let [before, at, after] = [0, 1, 2].map(|start| raw.get(start..).unwrap_or_default().iter());
    let passes = before.zip(at).zip(after).map(|((&before, &at), &after)| u8::from(test(before, at, after)));
    passes.fold(0, u8::wrapping_add)
}

fn is_failure(raw: &[u8]) -> bool {
    let line = text::plain(&raw[..raw.len().min(REACH)]);
    failure::read(layout::body(line.trim_end())).severity >= Severity::Trouble
}
