//! Holds the failures of a flood, and the lines around them, within a limit on memory.

use foldhash::HashMap;

use super::failure_scan::Class;
use super::line::Line;

/// The size at which the pool is cut back, and the size that it is cut back to.
const FULL_BYTES: usize = 640 << 10;
const KEPT_BYTES: usize = 448 << 10;
/// What a held line costs beside its text.
const LINE_OVERHEAD: usize = 96;
/// How many failures of a class are worth as much as the lines around its first or latest one.
const FAILURES_PER_CONTEXT: u64 = 32;

/// A line that the sampler holds, and the numbers of its neighbours, which tell whether any were skipped in between.
pub struct Held {
    pub line: Line,
    pub previous: u64,
    /// `None` until the next line comes.
    pub next: Option<u64>,
}

impl Held {
    /// The memory that it takes.
    pub fn cost(&self) -> usize {
        self.line.text.len() + LINE_OVERHEAD
    }
}

/// Which failure a line is held for: the `nth` of its class, from zero.
#[derive(Clone, Copy, Default)]
pub struct Reason {
    pub class: Class,
    nth: u64,
}

/// The held failures and their context. When it is full, every class keeps its first and its latest failures, so that
/// thousands of one class do not push out the only one of another.
#[derive(Default)]
pub struct Pool {
    /// Each line, why it is held, and whether it only stands near that failure.
    lines: Vec<(Held, Reason, bool)>,
    bytes: usize,
    totals: HashMap<Class, u64>,
}

impl Pool {
    /// The reason for the lines that belong to the next failure of this class.
    pub fn next_of(&self, class: Class) -> Reason {
        Reason { class, nth: self.totals.get(&class).copied().unwrap_or(0) }
    }

    pub fn add(&mut self, held: Held, reason: Reason, is_context: bool) {
        if self.bytes > FULL_BYTES {
            self.cut_back();
        }
        *self.totals.entry(reason.class).or_default() += u64::from(!is_context);
        self.bytes += held.cost();
        self.lines.push((held, reason, is_context));
    }

    pub fn newest(&mut self) -> Option<&mut Held> {
        self.lines.last_mut().map(|(held, ..)| held)
    }

    /// The lines, in no order.
    pub fn into_lines(self) -> impl Iterator<Item = Held> {
        self.lines.into_iter().map(|(held, ..)| held)
    }

    fn cut_back(&mut self) {
        self.lines.sort_by_cached_key(|(_, Reason { class, nth }, is_context)| {
            let from_an_end = (*nth).min(self.totals[class].saturating_sub(nth + 1));
            (from_an_end + 1) * if *is_context { FAILURES_PER_CONTEXT } else { 1 }
        });
        while let Some((held, ..)) = self.lines.pop_if(|_| self.bytes > KEPT_BYTES) {
            self.bytes -= held.cost();
        }
    }
}
