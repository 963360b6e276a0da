//! Compares a run's records with those of the same command's last run.

use std::collections::VecDeque;
use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use super::keys::Keys;
use super::parts::{Part, Record, Subject};
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::layout;
use crate::compress::template::{hash, hash_all};

/// A run with more records than this is not remembered. No reply could name them all.
const MAX_RECORDS: usize = 2_000;
/// How many of the records that are no longer reported are named, and in how many bytes each.
const MAX_NAMED: usize = 5;
const NAME_BYTES: usize = 100;

/// What a session keeps of a reply, to tell what the next run changed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Digest {
    records: Vec<Known>,
    /// Hashes of the paragraphs outside any record that the reader has been shown.
    pub paragraphs: HashSet<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Known {
    /// Ways to find the same record in another run, the surest first.
    matches: [u64; 4],
    /// The reader has been shown its values.
    is_explained: bool,
    /// A test's name. The location of anything else would be out of date.
    name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Change {
    New,
    Changed,
    Unchanged { is_explained: bool },
}

pub struct Difference {
    /// One for each record.
    pub changes: Vec<Change>,
    gone: usize,
    gone_tests: Vec<String>,
}

/// The first three find a record that has not changed. Of several findings with one message and one statement, they
/// prefer the one amid the same source, or else the one that has not moved, and then the one in the same column. The
/// last finds a record that has changed.
fn matches(record: &Record, keys: &Keys, rows: &[Row]) -> [u64; 4] {
    let (same, location) = ((keys.subject, keys.content), record.location());
    let source =
        record.rows_of(Part::Source).map(|at| rows[at].content.trim_start_matches(|c: char| c.is_ascii_digit()));
    let setting = if record.has(Part::Source) { hash_all(source) } else { hash(location) };
    let column = location.rsplit([':', ',']).next();
    let slot = match record.subject {
        Subject::Test => hash(keys.subject),
        Subject::Finding | Subject::Crash => hash((keys.subject, location, keys.kind)),
    };
    [hash((same, setting)), hash((same, column)), hash(same), slot]
}

impl Digest {
    /// `is_explained` says of each record whether the reader has been shown its values, now or before.
    pub fn of(records: &[Record], keys: &[Keys], rows: &[Row], is_explained: &[bool]) -> Option<Self> {
        let known = |nth: usize| Known {
            matches: matches(&records[nth], &keys[nth], rows),
            is_explained: is_explained[nth],
            name: layout::clip(&records[nth].name, NAME_BYTES),
        };
        let records = (records.len() <= MAX_RECORDS).then(|| (0..records.len()).map(known).collect())?;
        Some(Self { records, paragraphs: HashSet::default() })
    }

    /// `None` if a test that seems to be gone is still named in a line of failure that no format could read.
    pub fn compare(&self, records: &[Record], keys: &[Keys], rows: &[Row]) -> Option<Difference> {
        let present: Vec<[u64; 4]> = records.iter().zip(keys).map(|(it, keys)| matches(it, keys, rows)).collect();
        let (mut changes, mut is_matched) = (vec![Change::New; records.len()], vec![false; self.records.len()]);
        for way in 0..4 {
            let mut earlier: HashMap<u64, VecDeque<usize>> = HashMap::default();
            for (nth, known) in self.records.iter().enumerate().filter(|(nth, _)| !is_matched[*nth]) {
                earlier.entry(known.matches[way]).or_default().push_back(nth);
            }
            for (change, matches) in changes.iter_mut().zip(&present).filter(|(change, _)| **change == Change::New) {
                if let Some(nth) = earlier.get_mut(&matches[way]).and_then(VecDeque::pop_front) {
                    let unchanged = Change::Unchanged { is_explained: self.records[nth].is_explained };
                    (*change, is_matched[nth]) = (if way < 3 { unchanged } else { Change::Changed }, true);
                }
            }
        }
        let gone = || self.records.iter().zip(&is_matched).filter(|(_, is_matched)| !**is_matched);
        // A test can have two records, as when its teardown fails too.
        let present: HashSet<String> = records.iter().map(|it| layout::clip(&it.name, NAME_BYTES)).collect();
        let names = gone().map(|(known, _)| known.name.clone()).filter(|it| !it.is_empty() && !present.contains(it));
        let gone_tests: Vec<String> = names.take(MAX_NAMED).collect();
        let mut failures = rows.iter().filter(|row| row.is_live() && row.severity > Severity::Warning);
        let is_still_named = failures.any(|row| gone_tests.iter().any(|name| layout::has_word(row.content, name)));
        (!is_still_named).then(|| Difference { changes, gone: gone().count(), gone_tests })
    }
}

impl Difference {
    /// The lines that a rerun's reply starts with. A test that is no longer reported may not have run, so nothing here
    /// calls it fixed.
    pub fn lead(&self) -> String {
        let count = |change| self.changes.iter().filter(|it| **it == change).count();
        let (new, changed, gone) = (count(Change::New), count(Change::Changed), self.gone);
        let unchanged = self.changes.len() - new - changed;
        let mut lead = format!(
            "[since the last run: {new} new, {changed} changed, {unchanged} unchanged, {gone} no longer reported"
        );
        if unchanged > 0 {
            lead.push_str(". For the detail of an unchanged one, fetch its lines");
        }
        lead.push_str("]\n");
        if !self.gone_tests.is_empty() {
            let _ = write!(lead, "[no longer reported: {}", self.gone_tests.join("; "));
            if gone > self.gone_tests.len() {
                let _ = write!(lead, "; and {} more", gone - self.gone_tests.len());
            }
            lead.push_str("]\n");
        }
        lead
    }
}
