//! Picks, from a flood of lines, the few that ranking could want: the start, failures with what follows them, and
//! lines of a kind not seen before. It looks at every byte, so the common path is one table lookup a byte.

use std::collections::VecDeque;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;

use super::intake::Span;
use super::layout;
use super::line::{Kind, Line};
use super::severity::{self, Severity};
use crate::text;

const HEAD_BYTES: usize = 64 << 10;
const HEAD_LINES: usize = 2_000;
/// Each of the three pools: new kinds of line, the first failures, and the latest failures.
const POOL_BYTES: usize = 256 << 10;
/// What a held line costs beside its text.
const LINE_OVERHEAD: usize = 96;
const LINE_WIDTH: usize = 2_000;
const MAX_KINDS: usize = 14_000;
const FAILURES_PER_KIND: u32 = 20;
const LINES_AFTER_FAILURE: usize = 30;

/// Parts of the words that `severity` takes for a failure, most without a first letter that may be either case.
static FAILURE_STEMS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let stems = "rror,RROR,ERR,fail,Fail,FAIL,atal,ATAL,anic,ANIC,xception,raceback,CRIT,ritical,SEVERE,n fault,ssert,\
                 bort,enied,efused,annot,ould not,able to,imed out,illed,orrupt,not ok,ot found,o such,f memory,\
                 HTTP/,status,✗,✘,✕,❌";
    AhoCorasick::new(stems.split(',')).expect("a few short literals")
});

/// A weight for each letter that is not a hex digit. Their sum is the same for lines that differ only in numbers,
/// ids, times and padding.
const LETTER_WEIGHTS: [u64; 256] = {
    let mut weights = [0; 256];
    let (mut byte, mut state) = (0, 0x9e37_79b9_7f4a_7c15_u64);
    while byte < 256 {
        state = (state ^ (state >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9).wrapping_add(1);
        if matches!(byte as u8, b'g'..=b'z' | b'G'..=b'Z' | 0x80..) {
            weights[byte] = state;
        }
        byte += 1;
    }
    weights
};

/// What is known of the lines that share a fingerprint.
struct LineKind {
    first_line: u64,
    skipped: u64,
    /// How many more may be held as failures. Zero for a kind that never speaks of failure.
    failures_left: u32,
    /// The `number_profile` of the latest one that was no failure.
    harmless_profile: Option<u32>,
}

/// A held line, and the last line before it, which tells whether any were skipped in between.
struct Held {
    line: Line,
    previous: u64,
    /// The number of the line after it, once there is one.
    next: Option<u64>,
}

pub struct Sieve {
    budget: usize,
    wants_middle: bool,
    held: Vec<Held>,
    latest_failures: VecDeque<Held>,
    head_bytes: usize,
    head_is_full: bool,
    novelty_bytes: usize,
    failure_bytes: usize,
    latest_bytes: usize,
    kinds: HashMap<u64, LineKind>,
    context_left: usize,
    last_seen: u64,
    just_held: bool,
}

impl Sieve {
    pub fn new(budget: usize, wants_middle: bool) -> Self {
        Self {
            budget,
            wants_middle,
            held: Vec::new(),
            latest_failures: VecDeque::new(),
            head_bytes: 0,
            head_is_full: false,
            novelty_bytes: 0,
            failure_bytes: 0,
            latest_bytes: 0,
            kinds: HashMap::default(),
            context_left: 0,
            last_seen: 0,
            just_held: false,
        }
    }

    pub fn take(&mut self, span: &Span, raw: &[u8]) {
        if std::mem::take(&mut self.just_held) {
            let newest = self.held.last_mut().into_iter().chain(self.latest_failures.back_mut());
            newest.for_each(|held| held.next = held.next.or(Some(span.first)));
        }
        if !self.head_is_full {
            let held = self.hold(span, raw, HEAD_BYTES.max(self.budget.saturating_mul(2)));
            self.head_bytes += held.line.text.len() + 1;
            self.held.push(held);
            self.head_is_full =
                self.head_bytes > self.budget && (self.head_bytes > HEAD_BYTES || self.held.len() > HEAD_LINES);
        } else if span.lost {
            self.hold_failure(span, raw);
        } else if self.wants_middle {
            self.judge(span, raw);
        }
        self.last_seen = span.last;
    }

    fn judge(&mut self, span: &Span, raw: &[u8]) {
        let fingerprint = raw.iter().fold(0_u64, |sum, &byte| sum.wrapping_add(LETTER_WEIGHTS[usize::from(byte)]));
        let in_context = self.context_left > 0;
        self.context_left -= usize::from(in_context);
        let (is_new, failed) = if let Some(kind) = self.kinds.get_mut(&fingerprint) {
            let failed = kind.failures_left > 0 && kind.spend_on_failure(raw);
            kind.skipped += u64::from(!failed && !in_context);
            (false, failed)
        } else {
            let suspect = FAILURE_STEMS.is_match(raw);
            if self.kinds.len() < MAX_KINDS {
                let failures_left = if suspect { FAILURES_PER_KIND } else { 0 };
                self.kinds.insert(
                    fingerprint,
                    LineKind { first_line: span.first, skipped: 0, failures_left, harmless_profile: None },
                );
            }
            (true, suspect && is_failure(raw))
        };
        if failed {
            self.context_left = self.context_left.max(if is_new { LINES_AFTER_FAILURE } else { 2 });
        }
        if failed || in_context {
            self.hold_failure(span, raw);
        } else if is_new && self.novelty_bytes < POOL_BYTES {
            let held = self.hold(span, raw, LINE_WIDTH);
            self.novelty_bytes += held.cost();
            self.held.push(held);
        }
    }

    fn hold_failure(&mut self, span: &Span, raw: &[u8]) {
        let held = self.hold(span, raw, LINE_WIDTH);
        if self.failure_bytes < POOL_BYTES {
            self.failure_bytes += held.cost();
            self.held.push(held);
            return;
        }
        self.latest_bytes += held.cost();
        self.latest_failures.push_back(held);
        while let Some(oldest) = self.latest_failures.pop_front_if(|_| self.latest_bytes > POOL_BYTES) {
            self.latest_bytes -= oldest.cost();
        }
    }

    fn hold(&mut self, span: &Span, raw: &[u8], width: usize) -> Held {
        let mut line = span.line(raw);
        line.shorten(width);
        self.just_held = true;
        Held { line, previous: self.last_seen, next: None }
    }

    /// The held lines in order, with a `Skipped` line for each run of the others.
    pub fn finish(mut self) -> Vec<Line> {
        let skipped: HashMap<u64, u64> = self.kinds.values().map(|kind| (kind.first_line, kind.skipped)).collect();
        self.held.extend(self.latest_failures);
        self.held.sort_by_key(|held| held.line.first);
        let mut lines = Vec::with_capacity(self.held.len());
        let mut next = None;
        let skip = |first, last| Line::new(first, last, Kind::Skipped, String::new());
        for mut held in self.held {
            lines.extend(next.filter(|&next| next < held.line.first).map(|next| skip(next, held.previous)));
            next = held.next;
            held.line.skipped_alike = skipped.get(&held.line.first).copied().unwrap_or(0);
            lines.push(held.line);
        }
        lines.extend(next.map(|next| skip(next, self.last_seen)));
        lines
    }
}

impl LineKind {
    /// Lines of one kind differ in their numbers only, so reading their words again is seldom needed.
    fn spend_on_failure(&mut self, raw: &[u8]) -> bool {
        let profile = Some(number_profile(raw));
        let failed = profile != self.harmless_profile && is_failure(raw);
        if failed {
            self.failures_left -= 1;
        } else {
            self.harmless_profile = profile;
        }
        failed
    }
}

/// Counts the numbers that decide whether a line is a failure: the zero of `0 failed`, and statuses such as `502`.
fn number_profile(raw: &[u8]) -> u32 {
    let is_edge = |byte: u8| !byte.is_ascii_digit();
    let counts = memchr::memchr_iter(b'0', raw).map(|at| {
        let edge_at = |at: Option<usize>| at.and_then(|at| raw.get(at)).is_none_or(|&byte| is_edge(byte));
        let is_zero = edge_at(at.checked_sub(1)) && edge_at(Some(at + 1));
        let is_status = at > 0 && raw[at - 1] == b'5' && edge_at(at.checked_sub(2)) && edge_at(Some(at + 2));
        u32::from(is_zero) + (u32::from(is_status) << 16)
    });
    counts.fold(0, u32::wrapping_add)
}

impl Held {
    fn cost(&self) -> usize {
        self.line.text.len() + LINE_OVERHEAD
    }
}

fn is_failure(raw: &[u8]) -> bool {
    let line = text::plain(&raw[..raw.len().min(LINE_WIDTH)]);
    severity::read(layout::body(line.trim_end())).severity >= Severity::Trouble
}
