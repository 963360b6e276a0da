//! Finds the lines in a flood that would be diagnostics in a short log.
//!
//! Whole blocks are searched for clues: a term of the vocabulary, the form of a source location, or a match for a
//! filter's `error` pattern. Only a line with a clue is read, and then as a line of a short log is.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use regex::{RegexSet, bytes};

use super::fingerprint::fingerprint;
use crate::compress::failure::{self, Severity, TERMS};
use crate::compress::layout;
use crate::text;

/// A clue is common once it has led to this many kinds of failure of one severity. No reply has room for more.
const COMMON: u32 = 4_000;
/// One line in each so many bytes is read whatever its clues, so that failures with common ones are still sampled.
const SAMPLE_BYTES: u64 = 64 << 10;
/// How many failures are reported of those that differ only in numbers: more than a reply would list.
const MAX_REPEATS: u8 = 100;
/// The most kinds of failure whose repeats are counted, and of `unlocated` lines, which bounds the memory.
const MAX_KINDS: usize = 28_000;

/// Clues are numbered. The terms of the vocabulary follow these three.
type Clue = usize;
const SAMPLE: Clue = 0;
const LOCATION: Clue = 1;
const PATTERN: Clue = 2;
const FIRST_TERM: Clue = 3;

/// A group of failures, which compete with each other for room in the pool.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Class {
    severity: Severity,
    /// Of the failure's clues, the one that had led to the fewest others.
    rarest: Clue,
}

/// A line that reports a failure or a warning.
#[derive(Clone, Copy)]
pub struct Failure {
    /// Where it starts, in bytes from the start of the output.
    pub offset: u64,
    pub class: Class,
    /// It is the first of its kind.
    pub is_new: bool,
}

pub struct FailureScan {
    patterns: RegexSet,
    /// The same patterns, as they are looked for in raw output.
    loose_patterns: Vec<bytes::Regex>,
    /// For each clue and severity, how many kinds of failure it has led to that are at least so severe.
    counts: Vec<[u32; Severity::Error as usize + 1]>,
    /// How often each kind of failure has been reported.
    repeats: HashMap<u64, u8>,
    /// The kinds of line whose only clue looked like a location and was none, such as `listening on host:80`.
    unlocated: HashSet<u64>,
    /// How many bytes have been scanned.
    offset: u64,
}

impl FailureScan {
    /// Lines that match one of `patterns` are errors too.
    pub fn new(patterns: &[String]) -> Self {
        Self {
            patterns: RegexSet::new(patterns).unwrap_or_default(),
            loose_patterns: patterns.iter().filter_map(|pattern| loosen(pattern)).collect(),
            counts: vec![Default::default(); FIRST_TERM + TERMS.len()],
            repeats: HashMap::default(),
            unlocated: HashSet::default(),
            offset: 0,
        }
    }

    /// Scans the next whole lines. `representative` is a line that has words only if they do. The failures that are
    /// found do not depend on how the lines are divided among calls.
    pub fn scan(&mut self, lines: &[u8], representative: Option<&[u8]>, failures: &mut VecDeque<Failure>) {
        let mut clues = Vec::new();
        if representative.is_none_or(|line| !self.built_in_clues(line).is_empty()) {
            clues = self.built_in_clues(lines);
        }
        for pattern in self.loose_patterns.iter().filter(|_| !self.is_spent(PATTERN)) {
            clues.extend(starts_of_lines(lines, |text| pattern.is_match(text)).map(|at| (at, PATTERN)));
        }
        let first_sample = (self.offset.next_multiple_of(SAMPLE_BYTES) - self.offset) as usize;
        clues.extend((first_sample..lines.len()).step_by(SAMPLE_BYTES as usize).map(|at| (at, SAMPLE)));
        clues.sort();
        let (mut rest, mut in_line) = (&clues[..], Vec::new());
        while let Some(&(at, _)) = rest.first() {
            let start = memchr::memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1);
            let end = memchr::memchr(b'\n', &lines[at..]).map_or(lines.len(), |end| at + end + 1);
            let count = rest.iter().take_while(|(at, _)| *at < end).count();
            in_line.clear();
            in_line.extend(rest[..count].iter().map(|(_, clue)| *clue).filter(|&clue| !self.is_spent(clue)));
            failures.extend(self.read(&lines[start..end], &in_line, self.offset + start as u64));
            rest = &rest[count..];
        }
        self.offset += lines.len() as u64;
    }

    /// Whether the clue is common at the highest severity that it can give, and so no longer worth a reading.
    fn is_spent(&self, clue: Clue) -> bool {
        self.counts[clue][highest_severity(clue) as usize] >= COMMON
    }

    /// The positions of the terms and locations in these lines.
    fn built_in_clues(&self, lines: &[u8]) -> Vec<(usize, Clue)> {
        let mut clues = Vec::new();
        failure::find(lines, |at, term| {
            clues.extend((!self.is_spent(FIRST_TERM + term)).then_some((at, FIRST_TERM + term)));
        });
        if !self.is_spent(LOCATION) {
            clues.extend(starts_of_lines(lines, layout::may_hold_location).map(|at| (at, LOCATION)));
        }
        clues
    }

    /// The failure that the line reports, unless enough like it have been found.
    fn read(&mut self, raw: &[u8], clues: &[Clue], offset: u64) -> Option<Failure> {
        clues.first()?;
        // The clues tell apart lines that the fingerprint does not, such as `status=404` and `status=500`.
        let kind = clues.iter().fold(u64::from(fingerprint(raw)), |kind, &clue| kind.rotate_left(8) ^ clue as u64);
        let repeats = self.repeats.get(&kind).copied().unwrap_or(0);
        if repeats >= MAX_REPEATS || self.unlocated.contains(&kind) {
            return None;
        }
        let severity = self.severity(raw, clues);
        if severity == Severity::Plain {
            self.unlocated.extend((clues == [LOCATION] && self.unlocated.len() < MAX_KINDS).then_some(kind));
            return None;
        }
        let count = |clue: &Clue| if *clue == SAMPLE { COMMON - 1 } else { self.counts[*clue][severity as usize] };
        let rarest = clues.iter().copied().min_by_key(count).filter(|clue| count(clue) < COMMON)?;
        if repeats > 0 || self.repeats.len() < MAX_KINDS {
            self.repeats.insert(kind, repeats + 1);
        }
        for &clue in clues.iter().filter(|&&clue| repeats == 0 && clue != SAMPLE) {
            self.counts[clue][..=severity as usize].iter_mut().for_each(|count| *count = count.saturating_add(1));
        }
        Some(Failure { offset, class: Class { severity, rarest }, is_new: repeats == 0 })
    }

    fn severity(&self, raw: &[u8], clues: &[Clue]) -> Severity {
        let line = text::plain(raw);
        let body = layout::body(&line).trim_end();
        if clues.contains(&PATTERN) && (self.patterns.is_match(body) || self.patterns.is_match(line.trim_end())) {
            return highest_severity(PATTERN);
        }
        let is_located = |content| layout::is_pointer(content) || layout::location(content).is_some();
        match failure::severity(body) {
            Severity::Plain if clues.contains(&LOCATION) && is_located(body.trim_start()) => highest_severity(LOCATION),
            severity => severity,
        }
    }
}

/// The pattern without its anchors, since a raw line may have a timestamp or a colour around its text.
fn loosen(pattern: &str) -> Option<bytes::Regex> {
    let open = pattern.strip_suffix('$').filter(|rest| !rest.ends_with('\\')).unwrap_or(pattern);
    let mut open = open.trim_start_matches('^').replace("|^", "|");
    if open.starts_with("_+") {
        // One underscore matches the same lines, and lets the search skip those in names such as `test_parse`.
        open.remove(1);
    }
    bytes::Regex::new(&format!("(?mR){open}")).ok()
}

fn highest_severity(clue: Clue) -> Severity {
    match clue {
        LOCATION => Severity::Warning,
        SAMPLE | PATTERN => Severity::Error,
        _ => TERMS[clue - FIRST_TERM].severity,
    }
}

/// Where the lines start that pass `test`. It is tried on all of them at once first, which mostly rules them all out.
fn starts_of_lines(lines: &[u8], test: impl Fn(&[u8]) -> bool) -> impl Iterator<Item = usize> {
    let lines = if test(lines) { lines } else { &[] };
    let mut next = 0;
    memchr::memchr_iter(b'\n', lines).map(|at| at + 1).chain([lines.len()]).filter_map(move |end| {
        let start = std::mem::replace(&mut next, end);
        (start < end && test(&lines[start..end])).then_some(start)
    })
}
