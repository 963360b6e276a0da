//! Searches finished runs, newest first: goes through their signatures, and reads only the chunks that may have the
//! text.

use std::ops::RangeInclusive;

use rusqlite::Connection;

use super::index::{heading, ids_of, run_of};
use super::needle::{Match, Needle, Window};
use super::output::Chunks;
use super::query::{Admitted, Found, Listing, Query};
use super::{Error, Result, Store, count, record};
use crate::model::RunId;

/// The work between two looks at the clock, counted in signatures. No transaction lasts longer, so that a slow search
/// holds up no checkpoint.
const STEP: u64 = 10_000;
/// What reading a run counts as, and how many of its bytes count as one more.
const READ_COST: u64 = 50;
const BYTES_PER_COST: u64 = 200;
const DAMAGED: &str = "its stored output is damaged, so searches pass over it";

/// A run whose signatures do not rule it out.
struct Candidate {
    run: RunId,
    /// The text may be in its command.
    has_first: bool,
    /// The offsets of the chunks to read, last first.
    stretches: Vec<RangeInclusive<u64>>,
}

struct Search<'a> {
    store: &'a Store,
    query: &'a Query,
    needle: &'a Needle,
    admitted: Admitted,
    chunks: Chunks,
    found: Vec<Found>,
}

impl Store {
    /// Some runs are searched however late it is, so that going on always gets somewhere.
    pub fn search(&self, query: &Query, needle: &Needle, is_late: &dyn Fn() -> bool) -> Result<Listing> {
        let (admitted, chunks) = (Admitted::by(query), Chunks::new()?);
        let mut search = Search { store: self, query, needle, admitted, chunks, found: Vec::new() };
        let mut before = Some(query.before.unwrap_or(RunId(i64::MAX)));
        while let Some(next) = before {
            before = self.read(|connection| search.step(connection, next))?;
            if is_late() {
                break;
            }
        }
        Ok(Listing { found: search.found, unsearched_before: before })
    }
}

impl Search<'_> {
    /// Searches some runs that are older than this one. Returns the last of them, unless the search is over.
    fn step(&mut self, connection: &Connection, before: RunId) -> Result<Option<RunId>> {
        let _snapshot = connection.unchecked_transaction()?;
        let sql = "SELECT id, first, last, bits FROM signatures WHERE id < ? AND id >= ? ORDER BY id DESC";
        let mut statement = connection.prepare_cached(sql)?;
        let oldest = self.query.since.unwrap_or_default().max(self.admitted.oldest());
        let mut rows = statement.query([*ids_of(before).start(), *ids_of(oldest).start()])?;
        let (mut stretches, mut cost) = (Vec::<RangeInclusive<u64>>::new(), 0);
        while self.found.len() < self.query.limit
            && let Some(row) = rows.next()?
        {
            let (id, bits) = (row.get(0)?, row.get_ref(3)?.as_blob_or_null().map_err(rusqlite::Error::from)?);
            let may_hold = self.needle.grams.may_be_in(bits.unwrap_or_default(), id);
            if may_hold {
                let (first, last) = (count(row, 1)?, count(row, 2)?);
                let next = stretches.pop_if(|next| *next.start() <= last);
                stretches.push(first..=next.map_or(last, |next| *next.end()));
            }
            cost += 1;
            // Every run has a first signature, which comes last here.
            let run = run_of(id);
            if id != *ids_of(run).start() {
                continue;
            }
            let candidate = Candidate { run, has_first: may_hold, stretches: std::mem::take(&mut stretches) };
            if !candidate.stretches.is_empty() && self.admitted.has(connection, run)? {
                match self.read(connection, candidate) {
                    // One run must not keep all older ones from being found.
                    Err(Error::Io(_)) => self.store.troubles.note(run, DAMAGED),
                    read => cost += read?,
                }
            }
            if cost >= STEP && self.found.len() < self.query.limit {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// Adds the run if it has the text. Returns what that cost.
    fn read(&mut self, connection: &Connection, Candidate { run, has_first, stretches }: Candidate) -> Result<u64> {
        let is_in_heading = has_first && heading(connection, run)?.is_some_and(|text| self.needle.is_in(&text));
        let (mut line, mut cost) = (None::<Match>, READ_COST);
        for offsets in stretches.into_iter().rev().filter(|_| !is_in_heading) {
            let mut window = Window::default();
            line = self.chunks.find(connection, run, offsets, |chunk| {
                cost += chunk.bytes.len() as u64 / BYTES_PER_COST;
                self.needle.find_in_chunk(window.move_to(chunk))
            })?;
            if line.is_some() {
                break;
            }
        }
        if is_in_heading || line.is_some() {
            self.found.extend(record::find(connection, run)?.map(|record| Found { record, line }));
        }
        Ok(cost)
    }
}
