//! Lists and searches runs, stored or not.

use std::collections::BTreeMap;
use std::io;
use std::ops::ControlFlow;

use super::{Run, Runs};
use crate::model::{Extent, Position, Record, Visit};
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
        let admitted = unarchived
            .iter()
            .filter(|run| is_listed(run) && query.admits(&run.record_in(&run.phase(), Extent::default())));
        let found = admitted.map(|run| (run, run.record())).filter(|(run, record)| match &query.search {
            Some(wanted) if wanted.chars().count() < SHORTEST_INDEXED => contains(&record.command, wanted),
            Some(wanted) => {
                searchable(record, &|from, visit| run.scan(from, visit)).is_ok_and(|text| contains(&text, wanted))
            }
            None => true,
        });
        let mut records: BTreeMap<_, _> = found.take(query.limit).map(|(_, record)| (record.id, record)).collect();
        records.extend(self.store.list(query)?.into_iter().map(|record| (record.id, record)));
        Ok(records.into_values().rev().take(query.limit).collect())
    }
}

fn contains(text: &str, wanted: &str) -> bool {
    text.to_lowercase().contains(&wanted.to_lowercase())
}

/// The command, and the start and end of its output as a person would see them.
pub(super) fn searchable(record: &Record, scan: &dyn Fn(Position, Visit) -> io::Result<()>) -> io::Result<String> {
    let total = record.extent.bytes;
    let halves = [0..SEARCHABLE_BYTES, total.saturating_sub(SEARCHABLE_BYTES).max(SEARCHABLE_BYTES)..total];
    let mut raw = Vec::new();
    for range in halves.into_iter().filter(|range| range.start < total) {
        scan(Position::Offset(range.start), &mut |chunk| {
            let wanted = chunk.from_offset(range.start);
            raw.extend_from_slice(
                &wanted.bytes[..wanted.bytes.len().min(range.end.saturating_sub(wanted.offset) as usize)],
            );
            if chunk.end() < range.end { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
    }
    let command = &record.command[..record.command.floor_char_boundary(SEARCHABLE_BYTES as usize)];
    Ok(format!("{command}\n{}", text::plain(&raw)))
}
