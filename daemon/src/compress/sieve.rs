//! Picks, from a flood of lines, the few that ranking could want: the start, failures with what follows them, and
//! lines of a kind not seen before. It looks at every byte, so the common path is one table lookup a byte.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::intake::Span;
use super::line::{Kind, Line};
use super::suspicion::{Inspector, Suspicion};

const HEAD_BYTES: usize = 64 << 10;
const HEAD_LINES: usize = 2_000;
/// Each of the three pools: new kinds of line, the first failures, and the latest failures.
const POOL_BYTES: usize = 256 << 10;
/// What a held line costs beside its text.
const LINE_OVERHEAD: usize = 96;
const LINE_WIDTH: usize = 2_000;
const MAX_KINDS: usize = 14_000;
const LINES_AFTER_FAILURE: usize = 30;

/// Lines of one kind differ only in numbers, ids, times and padding. So they differ in no letter but hex digits.
const fn tells_kind(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'g') <= b'z' - b'g') | (byte >= 0x80)
}

/// The sum of these over a line is the fingerprint of its kind.
const LETTER_WEIGHTS: [u64; 256] = {
    let mut weights = [0; 256];
    let (mut byte, mut state) = (0, 0x9e37_79b9_7f4a_7c15_u64);
    while byte < 256 {
        state = (state ^ (state >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9).wrapping_add(1);
        if tells_kind(byte as u8) {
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
    suspicion: Suspicion,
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
    inspector: Inspector,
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
            inspector: Inspector::default(),
            context_left: 0,
            last_seen: 0,
            just_held: false,
        }
    }

    /// Passes over all `count` lines of `span` at once if none of them can matter, as in a flood of bare numbers.
    pub fn skip(&mut self, span: &Span, raw: &[u8], count: usize) -> bool {
        if !self.head_is_full || self.just_held || self.context_left > 0 || span.lost {
            return false;
        }
        if self.wants_middle {
            // The fold has no early exit, so that it compiles to vector instructions.
            let has_letters = |part: &[u8]| part.iter().fold(false, |found, &byte| found | tells_kind(byte));
            let Some(kind) = self.kinds.get_mut(&0).filter(|_| !raw.chunks(256).any(has_letters)) else { return false };
            kind.skipped += count as u64;
        }
        self.last_seen = span.last;
        true
    }

    #[inline]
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

    #[inline]
    fn judge(&mut self, span: &Span, raw: &[u8]) {
        let fingerprint = raw.iter().fold(0_u64, |sum, &byte| sum.wrapping_add(LETTER_WEIGHTS[usize::from(byte)]));
        let in_context = self.context_left > 0;
        self.context_left -= usize::from(in_context);
        let (is_new, failed) = if let Some(kind) = self.kinds.get_mut(&fingerprint) {
            let failed = kind.suspicion.confirm(raw);
            kind.skipped += u64::from(!failed && !in_context);
            (false, failed)
        } else {
            let (failed, suspicion) = self.inspector.inspect(raw);
            if self.kinds.len() < MAX_KINDS {
                self.kinds.insert(fingerprint, LineKind { first_line: span.first, skipped: 0, suspicion });
            }
            (true, failed)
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

impl Held {
    fn cost(&self) -> usize {
        self.line.text.len() + LINE_OVERHEAD
    }
}
