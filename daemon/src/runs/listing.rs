//! Lists and searches runs, stored or not.

use std::collections::BTreeMap;

use super::{Entry, Run, Runs};
use crate::model::RunId;
use crate::store::{self, Found, Listing, Needle, Query};

impl Runs {
    /// A search ends early once `is_late` says so. Blocks.
    pub fn list(&self, query: &Query, is_late: &dyn Fn() -> bool) -> store::Result<Listing> {
        // Taken first: a run that is archived meanwhile is then seen twice rather than not at all.
        let unarchived: Vec<_> = self.unarchived.lock().values().rev().cloned().collect();
        let needle = query.search.as_deref().map(Needle::new);
        let Listing { found, mut unsearched_before } = match &needle {
            Some(needle) => self.store.search(query, needle, is_late)?,
            None => self.store.list(query)?,
        };
        let mut found: BTreeMap<_, _> = found.into_iter().map(|found| (found.record.id, found)).collect();

        let is_listed = |run: &Run| run.header.keep || !run.phase().is_finished;
        let admitted =
            unarchived.into_iter().filter(|run| is_listed(run) && query.admits(&run.record_in(&run.phase())));
        for (looked_at, entry) in admitted.map(Entry::InFolder).enumerate() {
            let id = entry.id();
            if Some(id) < unsearched_before || found.range(id..).nth(query.limit.saturating_sub(1)).is_some() {
                break;
            }
            if needle.is_some() && looked_at > 0 && is_late() {
                unsearched_before = Some(RunId(id.0 + 1));
                found = found.split_off(&RunId(id.0 + 1));
                break;
            }
            if let Some(new) = look_at(&entry, needle.as_ref()) {
                found.entry(id).or_insert(new);
            }
        }
        // With enough found, the older runs are not wanted.
        let unsearched_before = unsearched_before.filter(|_| found.len() < query.limit);
        Ok(Listing { found: found.into_values().rev().take(query.limit).collect(), unsearched_before })
    }
}

/// An output that cannot be read has no match.
fn look_at(entry: &Entry, needle: Option<&Needle>) -> Option<Found> {
    let record = entry.record();
    let line = match needle.filter(|needle| !needle.is_in_record(&record)) {
        Some(needle) => Some(needle.find_in(&*entry.output().ok()?).ok()??),
        None => None,
    };
    Some(Found { record, line })
}
