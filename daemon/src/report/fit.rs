//! Fits a report to the size that a reply may have, whatever its layout.

use std::io;

use super::reply::{Receipt, Reply};
use super::{Excerpt, Occasion, Omission, Report, SessionNote, Unreadable};
use crate::session::{LastReply, Left};

/// An excerpt gets this much, however long the rest of the reply is.
const LEAST_BUDGET: usize = 200;
/// Each further try reads the output again, so it aims a little low, and ever lower: fewer bytes need not mean fewer
/// lines.
const SHRINK_MARGIN: f64 = 0.95;
const MOST_TRIES: i32 = 8;

impl Report {
    /// `read` makes an excerpt within a budget of bytes, and `lay_out` the reply around it. The budget is what the
    /// layout leaves of the limit. It shrinks if the reply is too long all the same: JSON has escaped the text, or
    /// the client counts something other than bytes.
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
        let layout_bytes = lay_out(&sample).text.len();
        let (mut budget, mut tries) = (self.limit.bytes.saturating_sub(layout_bytes).max(LEAST_BUDGET), 1);
        loop {
            let excerpt = read(budget).map_err(|error| self.occasion.unreadable(error))?;
            let reply = lay_out(&excerpt);
            let load = self.limit.load(&reply);
            if load <= 1.0 || budget == LEAST_BUDGET || tries == MOST_TRIES {
                return Ok(Reply {
                    receipt: Some(self.receipt(&excerpt)),
                    news: self.news.clone(),
                    ..reply.about(&self.record)
                });
            }
            let (size, layout) = (reply.text.len() as f64, layout_bytes as f64);
            let share = ((size / load - layout) / (size - layout).max(1.0)).clamp(0.0, 1.0);
            let shown = budget.min(excerpt.stdout.len() + excerpt.stderr.len());
            budget = LEAST_BUDGET.max((shown as f64 * share * SHRINK_MARGIN.powi(tries * tries)) as usize);
            tries += 1;
        }
    }

    fn receipt<D>(&self, excerpt: &Excerpt<D>) -> Receipt {
        Receipt {
            entry: self.entry.clone(),
            left: Left::of(&self.record),
            tells_status: self.occasion != Occasion::Read,
            is_first: self.occasion == Occasion::Start,
            covers: excerpt.covers.clone(),
            spans: excerpt.spans.clone().unwrap_or(excerpt.covers.clone()),
            is_summary: excerpt.is_summary,
            omits_nothing: excerpt.omission.is_none(),
            root_news: self.session_notes.iter().find_map(|note| match note {
                SessionNote::Root(news) => Some(news.clone()),
                _ => None,
            }),
            for_rerun: excerpt.digest.clone().map(|digest| LastReply::new(&self.record, digest)),
            is_storable: true,
            hold: None,
        }
    }
}
