//! What every strategy starts from: the captured output, and the caps on the reply.

use std::borrow::Cow;

use crate::compress::annotate::{self, Row};
use crate::compress::capture::{Line, Output, Source};
use crate::compress::filters::{Filter, Role};
use crate::compress::{formats, score};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub output: &'a Output,
    pub budget: usize,
    pub max_lines: usize,
    /// False only for a command that has exited with 0.
    pub failed: bool,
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

    /// The rows, ready to be ranked. `texts` comes from `annotate::rewrite`.
    pub fn rows<'t>(&self, texts: &'t [Cow<str>], filters: &[&Filter], role: Role) -> Vec<Row<'t>> {
        let mut rows = annotate::rows(self.lines(), texts, filters);
        formats::amend(&mut rows, role);
        score::link(&mut rows);
        rows
    }
}
