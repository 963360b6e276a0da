//! Picks, from a flood of lines, the few that ranking could want: the start, failures with the lines around them,
//! and the first line of each kind. The rest are counted by kind.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::failure_scan::{Class, Failure, FailureScan};
use super::fingerprint::{fingerprint, representative};
use super::line::{Line, Source, Span};
use super::pool::{Held, Pool, Reason};

/// The size of a flood's start, which is held whole. It ends at either limit, but never within the reply's budget.
const HEAD_BYTES: usize = 64 << 10;
const HEAD_LINES: usize = 2_000;
/// Room for the first lines of their kinds.
const NOVELTY_BYTES: usize = 256 << 10;
/// The most bytes held of a line after the start.
const LINE_WIDTH: usize = 2_000;
/// The most kinds of line that are counted. Past that counts would say little, so only failures are looked for.
const MAX_KINDS: usize = 14_000;
/// How much is held above a failure; above a repeated one, only lines of new kinds. The window's tail is always
/// longer, so the scan has found the failure before those lines are taken.
const BYTES_BEFORE_FAILURE: u64 = 2_000;
const LINES_AFTER_FAILURE: usize = 30;
const LINES_AFTER_REPEAT: usize = 2;

/// The lines that share a fingerprint.
struct Kind {
    first_line: u64,
    skipped: u64,
}

/// Each span is given to `preview` as it enters the window, and to `take` as it leaves.
#[derive(Default)]
pub struct Sampler {
    budget: usize,
    /// `None` with compression off, when only the start is held.
    scan: Option<FailureScan>,
    /// The failures that have been previewed but not yet taken.
    upcoming: VecDeque<Failure>,
    /// How many bytes have been taken, and the number of the last line in them.
    offset: u64,
    last_line: u64,
    /// The start, and then the first lines of their kinds.
    held: Vec<Held>,
    head_bytes: usize,
    head_is_full: bool,
    novelty_bytes: usize,
    failures: Pool,
    kinds: HashMap<u32, Kind>,
    /// The failure whose following lines are being held, and how many more of them will be.
    context: Reason,
    context_left: usize,
    /// The last line was held, and has yet to learn the number of the next.
    just_held: bool,
}

impl Sampler {
    pub fn new(budget: usize, scan: Option<FailureScan>) -> Self {
        Self { budget, scan, ..Self::default() }
    }

    /// Looks for failures ahead of the lines that are being taken.
    pub fn preview(&mut self, span: &mut Span, raw: &[u8]) {
        if let Some(scan) = &mut self.scan {
            let representative = representative(raw);
            span.uniform_kind = representative.map(fingerprint);
            scan.scan(raw, representative, &mut self.upcoming);
        }
    }

    /// Holds or counts each line of the span.
    pub fn take(&mut self, span: &Span, raw: &[u8]) {
        let reach = self.offset + raw.len() as u64 + BYTES_BEFORE_FAILURE;
        let is_near_failure = self.context_left > 0 || self.upcoming.front().is_some_and(|it| it.offset < reach);
        let is_routine = self.head_is_full && !self.just_held && !is_near_failure && !span.lost;
        let (lines, bytes) = if is_routine { self.count_known(span, raw) } else { (0, 0) };
        self.offset += bytes as u64;
        if lines == span.line_count() {
            self.last_line = span.last;
            return;
        }
        if lines > 0 {
            self.last_line = span.first + lines as u64 - 1;
        }
        let rest = Span { first: span.first + lines as u64, ..*span };
        rest.for_each_line(&raw[bytes..], |line, raw| self.take_line(line, raw));
    }

    /// Counts the span's lines up to the first of a new kind. Returns how many lines and bytes that was.
    fn count_known(&mut self, span: &Span, raw: &[u8]) -> (usize, usize) {
        if self.scan.is_none() || self.kinds.len() >= MAX_KINDS {
            return (span.line_count(), raw.len());
        }
        if let Some(kind) = span.uniform_kind.and_then(|kind| self.kinds.get_mut(&kind)) {
            kind.skipped += span.line_count() as u64;
            return (span.line_count(), raw.len());
        }
        let (mut lines, mut bytes) = (0, 0);
        for end in memchr::memchr_iter(b'\n', raw) {
            let Some(kind) = self.kinds.get_mut(&fingerprint(&raw[bytes..end])) else { break };
            kind.skipped += 1;
            (lines, bytes) = (lines + 1, end + 1);
        }
        (lines, bytes)
    }

    #[inline]
    fn take_line(&mut self, span: &Span, raw: &[u8]) {
        if std::mem::take(&mut self.just_held) {
            let newest = self.held.last_mut().into_iter().chain(self.failures.newest());
            newest.for_each(|held| held.next = held.next.or(Some(span.first)));
        }
        let failure = self.upcoming.pop_front_if(|failure| failure.offset == self.offset);
        if !self.head_is_full {
            let held = self.hold(span, raw, HEAD_BYTES.max(self.budget.saturating_mul(2)));
            self.head_bytes += held.line.text.len() + 1;
            self.held.push(held);
            self.head_is_full =
                self.head_bytes > self.budget && (self.head_bytes > HEAD_BYTES || self.held.len() > HEAD_LINES);
        } else if span.lost {
            self.hold_in_pool(span, raw, self.failures.next_of(Class::default()), false);
        } else if self.scan.is_some() {
            self.judge(span, raw, failure);
        }
        (self.offset, self.last_line) = (self.offset + raw.len() as u64, span.last);
    }

    /// Holds a line from the middle of the flood, or counts it.
    #[inline]
    fn judge(&mut self, span: &Span, raw: &[u8], failure: Option<Failure>) {
        let (in_context, is_counting) = (self.context_left > 0, self.kinds.len() < MAX_KINDS);
        self.context_left -= usize::from(in_context);
        let fingerprint = fingerprint(raw);
        let kind = self.kinds.get_mut(&fingerprint);
        let is_new = kind.is_none();
        let is_close = |next: &Failure| next.offset <= self.offset + BYTES_BEFORE_FAILURE && (next.is_new || is_new);
        let leads_to = self.upcoming.front().copied().filter(is_close);
        match kind {
            Some(kind) => kind.skipped += u64::from(is_counting && !in_context && failure.or(leads_to).is_none()),
            None if is_counting => _ = self.kinds.insert(fingerprint, Kind { first_line: span.first, skipped: 0 }),
            None => {}
        }
        if let Some(Failure { class, is_new, .. }) = failure {
            self.context = self.failures.next_of(class);
            self.context_left = self.context_left.max(if is_new { LINES_AFTER_FAILURE } else { LINES_AFTER_REPEAT });
            self.hold_in_pool(span, raw, self.context, false);
        } else if in_context {
            self.hold_in_pool(span, raw, self.context, true);
        } else if is_new && is_counting && self.novelty_bytes < NOVELTY_BYTES {
            let held = self.hold(span, raw, LINE_WIDTH);
            self.novelty_bytes += held.cost();
            self.held.push(held);
        } else if let Some(next) = leads_to {
            self.hold_in_pool(span, raw, self.failures.next_of(next.class), true);
        }
    }

    fn hold_in_pool(&mut self, span: &Span, raw: &[u8], reason: Reason, is_context: bool) {
        let held = self.hold(span, raw, LINE_WIDTH);
        self.failures.add(held, reason, is_context);
    }

    fn hold(&mut self, span: &Span, raw: &[u8], width: usize) -> Held {
        let mut line = span.line(raw);
        line.shorten(width);
        self.just_held = true;
        Held { line, previous: self.last_line, next: None }
    }

    /// The held lines in order, with a `Skipped` line for each run of the others.
    pub fn finish(mut self) -> Vec<Line> {
        let skipped: HashMap<u64, u64> = self.kinds.values().map(|kind| (kind.first_line, kind.skipped)).collect();
        self.held.extend(self.failures.into_lines());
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
        lines.extend(next.map(|next| skip(next, self.last_line)));
        lines
    }
}
