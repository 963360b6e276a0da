//! The forms that a record can take, and the first form in which each of its rows is shown.

use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::filters::Mark;
use crate::compress::record::{Part, Record, Subject};
use crate::compress::weights::*;
use crate::compress::{grouping, layout, template};

/// How much of a record is shown. Each holds all that the one before does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Nothing. It adds to a count.
    Counted,
    /// Its name and location, in a list under a record with the same error or a similar one.
    Listed,
    /// One line with its name, location and message.
    Brief,
    /// Its own rows for those, the statement that failed, and the first values.
    Core,
    Values,
    Frames,
    Output,
    /// Values and output of any usual length.
    LongValues,
    /// The line that a finding is about, and more of a stack.
    Statements,
    Source,
}

/// For each piece of the record, the least extent that shows it. `None` if none does.
pub fn of_pieces(record: &Record, rows: &[Row]) -> Vec<Option<Extent>> {
    // A finding's source is in the file that it names. It is needed only to read the labels under it.
    let needs_source =
        record.subject != Subject::Finding || record.rows_of(Part::Value).any(|at| rows[at].content.starts_with('|'));
    let (mut values, mut output) = (of_values(record, rows).into_iter(), of_output(record, rows).into_iter());
    let extent = |&(at, part): &(usize, Part)| {
        let extent = match part {
            Part::Title | Part::Location | Part::Message | Part::InnerFrame => Some(Extent::Core),
            Part::Statement if needs_source => Some(Extent::Core),
            Part::Value => values.next().flatten(),
            Part::Frame | Part::Remark => Some(Extent::Frames),
            Part::Statement | Part::OuterFrame => Some(Extent::Statements),
            Part::Output => output.next().flatten(),
            Part::Source => Some(Extent::Source),
            Part::Library | Part::Boilerplate | Part::Spacing => None,
        };
        match rows[at].mark.filter(|_| rows[at].is_marked_by_user) {
            Some(Mark::Keep | Mark::Error) => Some(Extent::Core),
            Some(Mark::Drop | Mark::DropBlock) => None,
            _ => extent,
        }
    };
    record.pieces.iter().map(extent).collect()
}

/// Values are read from their start. Where they hold a diff, the lines that differ come before the rest.
fn of_values(record: &Record, rows: &[Row]) -> Vec<Option<Extent>> {
    let values: Vec<&str> = record.rows_of(Part::Value).map(|at| rows[at].content).collect();
    let differs: Vec<bool> = values.iter().map(|value| layout::is_difference(value)).collect();
    let distance = |nth: usize| {
        let is_near = |far: &usize| differs[nth.saturating_sub(*far)..values.len().min(nth + far + 1)].contains(&true);
        (0..=DIFF_CONTEXT_LINES).find(is_near).unwrap_or(DIFF_CONTEXT_LINES + 1)
    };
    let is_at_an_end = |nth: usize| nth < LEADING_VALUES || nth + 1 == values.len();
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by_cached_key(|&nth| if is_at_an_end(nth) { 0 } else { distance(nth) });
    let (mut extents, mut bytes) = (vec![None; values.len()], 0);
    for (rank, nth) in order.into_iter().enumerate() {
        extents[nth] = match rank {
            ..CORE_VALUE_LINES if bytes < CORE_VALUE_BYTES => Some(Extent::Core),
            ..VALUE_LINES if bytes < VALUE_BYTES => Some(Extent::Values),
            ..LONG_VALUE_LINES => Some(Extent::LongValues),
            _ => None,
        };
        bytes += values[nth].len().min(ORDINARY_WIDTH);
    }
    extents
}

/// Of what a test printed, the end is nearest to the failure. A line unlike the rest may be a new print.
fn of_output(record: &Record, rows: &[Row]) -> Vec<Option<Extent>> {
    let output: Vec<&Row> = record.rows_of(Part::Output).map(|at| &rows[at]).collect();
    let kinds = template::of_lines(&output.iter().map(|row| row.content).collect::<Vec<_>>());
    let groups = grouping::group_by_key(kinds.into_iter().zip(0..));
    let rare = groups.into_iter().filter(|alike| alike.len() < MIN_SIMILAR).flatten();
    let errors = (0..output.len()).filter(|&nth| output[nth].severity > Severity::Warning);
    let ends = (0..output.len()).filter(|&nth| nth < FIRST_OUTPUT_LINES || output.len() - nth <= LAST_OUTPUT_LINES);
    let is_short = output.len() <= 2 * (FIRST_OUTPUT_LINES + LAST_OUTPUT_LINES);
    let mut extents = vec![is_short.then_some(Extent::LongValues); output.len()];
    let telling = ends.chain(errors.take(FIRST_OUTPUT_LINES)).chain(rare.take(LAST_OUTPUT_LINES));
    telling.for_each(|nth| extents[nth] = Some(Extent::Output));
    extents
}
