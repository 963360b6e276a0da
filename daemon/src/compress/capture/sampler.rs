//! Picks, from a flood of lines, the few that ranking could want: the start, failures with the lines around them,
//! and lines of a kind not seen before. It looks at every byte, so the common path is one table lookup a byte.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::failure_scan::{self, Inspector, Suspicion};
use super::line::{Line, Source};
use super::span::Span;

const HEAD_BYTES: usize = 64 << 10;
const HEAD_LINES: usize = 2_000;
/// Each of the three pools: new kinds of line, the first failures, and the latest failures.
const POOL_BYTES: usize = 256 << 10;
/// What a held line costs beside its text.
const LINE_OVERHEAD: usize = 96;
const LINE_WIDTH: usize = 2_000;
const MAX_KINDS: usize = 14_000;
const LINES_BEFORE_FAILURE: usize = 24;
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

fn fingerprint(line: &[u8]) -> u64 {
    line.iter().fold(0, |sum, &byte| sum.wrapping_add(LETTER_WEIGHTS[usize::from(byte)]))
}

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

pub struct Sampler {
    budget: usize,
    wants_middle: bool,
    held: Vec<Held>,
    latest_failures: VecDeque<Held>,
    /// The latest new kinds of line that their pool had no room for. They are held if a failure follows.
    lead_up: VecDeque<Held>,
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

impl Sampler {
    pub fn new(budget: usize, wants_middle: bool) -> Self {
        Self {
            budget,
            wants_middle,
            held: Vec::new(),
            latest_failures: VecDeque::new(),
            lead_up: VecDeque::new(),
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

    /// Passes over all `count` lines of `span` at once if none of them can matter.
    pub fn skip(&mut self, span: &Span, raw: &[u8], count: usize) -> bool {
        if !self.head_is_full || self.just_held || self.context_left > 0 || span.lost {
            return false;
        }
        let is_skipped = !self.wants_middle
            || if self.is_saturated() { failure_scan::is_clear(raw) } else { self.count_if_uniform(raw, count) };
        if is_skipped {
            self.last_seen = span.last;
        }
        is_skipped
    }

    /// With this many kinds of line, counting some of them would say little. Only failures are still looked for.
    fn is_saturated(&self) -> bool {
        self.kinds.len() >= MAX_KINDS
    }

    /// Counts lines that are plainly all of one harmless kind: bare numbers, or one line over and over.
    fn count_if_uniform(&mut self, raw: &[u8], count: usize) -> bool {
        let first = &raw[..memchr::memchr(b'\n', raw).map_or(raw.len(), |end| end + 1)];
        // The fold has no early exit, so that it compiles to vector instructions.
        let has_letters = |part: &[u8]| part.iter().fold(false, |found, &byte| found | tells_kind(byte));
        let is_copies = raw.len() == first.len() * count && raw.starts_with(&raw[first.len()..]);
        let is_uniform = is_copies || !raw.chunks(256).any(has_letters);
        let kind = self.kinds.get_mut(&fingerprint(first)).filter(|kind| is_uniform && kind.suspicion.is_none());
        kind.map(|kind| kind.skipped += count as u64).is_some()
    }

    #[inline]
    pub fn take(&mut self, span: &Span, raw: &[u8]) {
        if std::mem::take(&mut self.just_held) {
            let newest =
                self.held.last_mut().into_iter().chain(self.latest_failures.back_mut()).chain(self.lead_up.back_mut());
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
        let (fingerprint, is_saturated) = (fingerprint(raw), self.is_saturated());
        let in_context = self.context_left > 0;
        self.context_left -= usize::from(in_context);
        let (is_new, failed) = if let Some(kind) = self.kinds.get_mut(&fingerprint) {
            let failed = kind.suspicion.confirm(raw);
            kind.skipped += u64::from(!failed && !in_context && !is_saturated);
            (false, failed)
        } else {
            let (failed, suspicion) = self.inspector.inspect(raw);
            if !is_saturated {
                self.kinds.insert(fingerprint, LineKind { first_line: span.first, skipped: 0, suspicion });
            }
            (true, failed)
        };
        if failed {
            self.context_left = self.context_left.max(if is_new { LINES_AFTER_FAILURE } else { 2 });
            std::mem::take(&mut self.lead_up).into_iter().for_each(|held| self.add_to_failures(held));
        }
        if failed || in_context {
            self.hold_failure(span, raw);
        } else if is_new && !is_saturated {
            self.hold_novelty(span, raw);
        }
    }

    fn hold_novelty(&mut self, span: &Span, raw: &[u8]) {
        let held = self.hold(span, raw, LINE_WIDTH);
        if self.novelty_bytes < POOL_BYTES {
            self.novelty_bytes += held.cost();
            self.held.push(held);
            return;
        }
        if self.lead_up.len() == LINES_BEFORE_FAILURE {
            self.lead_up.pop_front();
        }
        self.lead_up.push_back(held);
    }

    fn hold_failure(&mut self, span: &Span, raw: &[u8]) {
        let held = self.hold(span, raw, LINE_WIDTH);
        self.add_to_failures(held);
    }

    fn add_to_failures(&mut self, held: Held) {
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
        let skip = |first, last| Line::new(first, last, Source::Skipped, String::new());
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
