//! Sums up the output that a reader has not seen: by a terminal's screen where it takes that, and otherwise by its
//! lines.

use std::io;

use super::account::Report;
use super::excerpt::{Excerpt, Style};
use crate::compress::{Digest, Extras};
use crate::model::Status;

impl Report {
    pub fn summary(&self, style: Style, budget: usize) -> io::Result<Excerpt> {
        self.summary_with(style, budget, Extras::default())
    }

    /// The first reply, for a reader who may have had `earlier` from the same command. A run that was cut short is not
    /// compared, since it may not have got to every failure.
    pub fn summary_since(&self, style: Style, budget: usize, earlier: Option<&Digest>) -> io::Result<Excerpt> {
        let has_ended =
            matches!(self.record.status, Status::Completed | Status::Failed) && self.record.signal.is_none();
        let remembers = has_ended && !self.record.is_live() && !style.streams_apart;
        self.summary_with(style, budget, Extras { remembers, earlier: earlier.filter(|_| remembers), explains: false })
    }

    fn summary_with(&self, style: Style, budget: usize, extras: Extras) -> io::Result<Excerpt> {
        self.drawn(style, budget).map_or_else(|| self.summary_of_lines(style, budget, extras), Ok)
    }
}
