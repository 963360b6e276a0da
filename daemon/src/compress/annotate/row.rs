//! A line of output, with all that the stages have found out about it.

use crate::compress::failure::Severity;
use crate::compress::filters::Mark;

#[derive(Debug, Default)]
pub struct Row<'a> {
    pub text: &'a str,
    /// The line without its prefix and indentation. Empty for a blank line and for one that is not output.
    pub content: &'a str,
    pub indent: usize,
    pub mark: Option<Mark>,
    /// The place among the filters of the one that gave it its mark.
    pub marked_by: Option<usize>,
    pub is_marked_by_user: bool,
    pub severity: Severity,
    /// It counts tests or problems: `3 failed, 242 passed`.
    pub is_tally: bool,
    /// It starts with a source location, or has one on the line below.
    pub is_located: bool,
    /// It is part of a record of this severity, and so is not ranked.
    pub claim: Option<Severity>,
    /// A format has dropped it, since it only repeats a record or comes from a test that passed.
    pub is_told: bool,
    /// It is part of a table of results.
    pub is_in_table: bool,
    /// It starts a diagnostic. This and the next two are set by `score::link`.
    pub is_head: bool,
    /// The head of the diagnostic that it continues.
    pub owner: Option<usize>,
    /// The file or suite that it is indented under.
    pub heading: Option<usize>,
    /// It stands for lines that the sampler skipped or the store lost.
    pub is_gap: bool,
    /// How many lines like it the sampler skipped.
    pub skipped_alike: u64,
}

impl Row<'_> {
    pub fn is_blank(&self) -> bool {
        self.content.is_empty()
    }

    pub fn is_dropped(&self) -> bool {
        matches!(self.mark, Some(Mark::Drop | Mark::DropBlock))
    }

    /// Whether it was dropped by a built-in rule, which a format may overrule. A user's filter has the last word.
    pub fn is_restorable(&self) -> bool {
        self.is_dropped() && !self.is_marked_by_user
    }

    /// Whether it starts a diagnostic that is labelled as an error.
    pub fn starts_error(&self) -> bool {
        self.is_head && self.severity == Severity::Error
    }

    /// Neither blank, nor dropped, nor part of a record.
    pub fn is_live(&self) -> bool {
        !self.is_blank() && !self.is_dropped() && self.claim.is_none()
    }

    /// Drops it on a format's word. A user's filter has the last word.
    pub fn drop(&mut self) {
        if !self.is_marked_by_user {
            (self.mark, self.is_told) = (Some(Mark::Drop), true);
        }
    }
}
