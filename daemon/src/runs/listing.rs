//! Lists and searches runs, stored or not.

use std::collections::BTreeMap;
use std::io;

use super::{Entry, Run, Runs};
use crate::model::{Position, Record, Source};
use crate::store::{self, Query, SHORTEST_INDEXED};
use crate::text;

/// How much of a command, and of each end of its output, can be searched.
const SEARCHABLE_BYTES: u64 = 32 << 10;

impl Runs {
    /// Newest first. Blocks.
    pub fn list(&self, query: &Query) -> store::Result<Vec<Record>> {
        // Taken first: a run that is archived meanwhile is then seen twice rather than not at all.
        let unarchived: Vec<_> = self.unarchived.lock().values().rev().cloned().collect();
        let is_listed = |run: &Run| run.header.keep || !run.phase().is_finished;
        let admitted =
            unarchived.into_iter().filter(|run| is_listed(run) && query.admits(&run.record_in(&run.phase())));
        let found = admitted.map(Entry::InFolder).filter(|entry| match &query.search {
            Some(wanted) if wanted.chars().count() < SHORTEST_INDEXED => contains(&entry.record().command, wanted),
            Some(wanted) => {
                let text = entry.snapshot().and_then(|(record, output)| searchable(&record, &*output));
                text.is_ok_and(|text| contains(&text, wanted))
            }
            None => true,
        });
        let mut records: BTreeMap<_, _> = found.take(query.limit).map(|entry| (entry.id(), entry.record())).collect();
        records.extend(self.store.list(query)?.into_iter().map(|record| (record.id, record)));
        Ok(records.into_values().rev().take(query.limit).collect())
    }
}

fn contains(text: &str, wanted: &str) -> bool {
    text.to_lowercase().contains(&wanted.to_lowercase())
}

/// The command, and the start and end of its output as a person would see them.
pub(super) fn searchable(record: &Record, output: &dyn Source) -> io::Result<String> {
    let total = record.extent.bytes;
    let halves = [0..SEARCHABLE_BYTES, total.saturating_sub(SEARCHABLE_BYTES).max(SEARCHABLE_BYTES)..total];
    let mut raw = Vec::new();
    for range in halves.into_iter().filter(|range| range.start < total) {
        let (mut place, mut buffer) = (output.seek(Position::Offset(range.start))?, Vec::new());
        while place.offset < range.end
            && let Some(chunk) = output.next_chunk(&mut place, &mut buffer)?
        {
            let (before_end, _) = chunk.split_at(Position::Offset(range.end));
            raw.extend_from_slice(before_end.split_at(Position::Offset(range.start)).1.bytes);
        }
    }
    let command = text::start(&record.command, SEARCHABLE_BYTES as usize);
    Ok(format!("{command}\n{}", text::plain(&raw)))
}
