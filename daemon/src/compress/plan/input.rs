//! What every strategy starts from: the captured output, and the caps on the reply.

use crate::compress::capture::{Line, Output, Source};
use crate::compress::record::Digest;

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub output: &'a Output,
    pub budget: usize,
    pub max_lines: usize,
    /// False only for a command that has exited with 0.
    pub failed: bool,
    /// The reply is to come with a digest, and to be compared with this one.
    pub remembers: bool,
    pub earlier: Option<&'a Digest>,
    /// The reply is to come with a reason for each line.
    pub explains: bool,
}

impl<'a> Input<'a> {
    pub fn lines(&self) -> &'a [Line] {
        &self.output.lines
    }

    /// The size of the output as text.
    pub fn bytes(&self) -> usize {
        let bytes: usize = self.lines().iter().map(|line| line.text.len() + 1).sum();
        bytes.saturating_sub(usize::from(!self.output.ends_in_newline))
    }

    /// Whether all of the output was captured, and is within the budget.
    pub fn fits_budget(&self) -> bool {
        self.bytes() <= self.budget && self.lines().iter().all(Line::is_whole)
    }

    /// Whether it is within the cap on lines as well.
    pub fn fits(&self) -> bool {
        self.fits_budget() && self.lines().iter().filter(|it| it.source == Source::Output).count() <= self.max_lines
    }

    /// Whether most lines equal the one before. Counting those loses nothing in any format.
    pub fn is_mostly_copies(&self) -> bool {
        let lines = self.lines();
        lines.windows(2).filter(|pair| pair[0].text == pair[1].text).count() > lines.len() / 2
    }
}
