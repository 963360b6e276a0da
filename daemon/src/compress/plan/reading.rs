//! A log as it has been read: its rows, and the records among them.

use std::borrow::Cow;

use super::input::Input;
use super::records::Sheet;
use crate::compress::annotate::{self, Row};
use crate::compress::filters::{Filter, Role};
use crate::compress::record::{Keys, Record, Subject};
use crate::compress::weights::{LEAST_BYTES_FOR_RECORDS, LEAST_LINES_FOR_RECORDS};
use crate::compress::{formats, score};

pub struct Reading<'t> {
    pub rows: Vec<Row<'t>>,
    pub records: Vec<Record>,
    keys: Vec<Keys>,
}

impl<'t> Reading<'t> {
    /// `texts` comes from `annotate::rewrite`. An answer has no records, and loses no passing tests. `Runner` is
    /// for tests beside an answer, in which a search could pass for findings: only failed tests are read.
    pub fn of(input: Input, texts: &'t [Cow<str>], filters: &[&Filter], role: Role) -> Self {
        let mut rows = annotate::rows(input.lines(), texts, filters, input.failed);
        // A filter with `head` or `tail` has said which lines it wants.
        let has_records = role != Role::Answer
            && input.budget >= LEAST_BYTES_FOR_RECORDS
            && input.max_lines >= LEAST_LINES_FOR_RECORDS
            && !filters.iter().any(|filter| filter.limits_lines());
        let mut records = if has_records { formats::read_tests(&mut rows) } else { Vec::new() };
        if role == Role::Log {
            // This comes first, since what a passing test printed is no failure, however much it looks like one.
            formats::drop_passes(&mut rows);
            records.extend(if has_records { formats::read_others(&mut rows) } else { Vec::new() });
        }
        records.sort_by_key(|record| record.pieces[0].0);
        score::link(&mut rows);
        Self { keys: Keys::of_all(&records, &rows), rows, records }
    }

    pub fn sheet<'a>(&'a self, input: Input<'a>) -> Sheet<'a> {
        Sheet { lines: input.lines(), rows: &self.rows, records: &self.records, keys: &self.keys }
    }

    pub fn rank(&self, input: Input, operands: &[String]) -> score::Ranking {
        let crashes = self.records.iter().filter(|record| record.subject == Subject::Crash).map(Record::span);
        score::rank(&self.rows, &crashes.collect::<Vec<_>>(), input.failed, operands)
    }
}
