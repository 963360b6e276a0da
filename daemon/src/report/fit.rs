//! Fits a report to the size that a reply may have, whatever its layout.

use std::io;

use super::reply::{Receipt, Reply};
use super::{Excerpt, Occasion, Omission, Report, Unreadable};

/// An excerpt gets this much, however long the rest of the reply is.
const LEAST_BUDGET: usize = 200;
/// Each further try reads the output again, so it aims a little low.
const SHRINK_MARGIN: f64 = 0.95;
const MOST_TRIES: usize = 8;

impl Report {
    /// `read` makes an excerpt within a budget of bytes, and `lay_out` the reply around it. The budget is what the
    /// layout leaves of the limit. It shrinks if the reply is too long all the same, as when JSON escapes the text.
    pub fn reply<D: Default>(
        &self,
        read: impl Fn(usize) -> io::Result<Excerpt<D>>,
        mut lay_out: impl FnMut(&Excerpt<D>) -> Reply,
    ) -> Result<Reply, Unreadable> {
        let sample = Excerpt {
            stderr: "x".into(),
            omission: Some(Omission::Lines),
            is_summary: true,
            ..Excerpt::of("x".into())
        };
        let room = self.limit.saturating_sub(lay_out(&sample).text.len());
        let (mut budget, mut tries) = (room.max(LEAST_BUDGET), 1..MOST_TRIES);
        loop {
            let excerpt = read(budget).map_err(|error| self.occasion.unreadable(error))?;
            let reply = lay_out(&excerpt);
            let excess = reply.text.len().saturating_sub(self.limit);
            if excess == 0 || budget == LEAST_BUDGET || tries.next().is_none() {
                return Ok(Reply { receipt: Some(self.receipt(&excerpt)), ..reply.about(&self.record) });
            }
            let shown = budget.min(excerpt.stdout.len() + excerpt.stderr.len());
            budget = LEAST_BUDGET.max((shown as f64 * SHRINK_MARGIN * room as f64 / (room + excess) as f64) as usize);
        }
    }

    fn receipt<D>(&self, excerpt: &Excerpt<D>) -> Receipt {
        Receipt {
            entry: self.entry.clone(),
            is_live: self.record.is_live(),
            is_first: self.occasion == Occasion::Start,
            covers: excerpt.covers.clone(),
            is_summary: excerpt.is_summary,
            omits_nothing: excerpt.omission.is_none(),
            hold: None,
        }
    }
}
