//! Why each line was kept or left out, for `shellkeep compress --explain`.

use super::records::{Extent, Shares};
use crate::compress::annotate::Row;
use crate::compress::capture::{Line, Source};
use crate::compress::failure::Severity;
use crate::compress::filters::{Filter, Mark};
use crate::compress::record::Record;
use crate::compress::score::Ranking;
use crate::compress::weights::{CLOSENESS_BONUS, HIDDEN, ORDINARY, Score};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reason {
    /// The stored line number.
    pub line: u64,
    pub is_kept: bool,
    pub why: String,
    pub text: String,
}

impl Reason {
    /// The line counts as left out until it is written.
    pub fn of(line: &Line, why: impl Into<String>) -> Self {
        let why = match line.source {
            Source::Output => why.into(),
            Source::Skipped => format!("passed over in a flood, up to line {}", line.last),
            Source::Lost => "lost by the store".to_owned(),
        };
        Self { line: line.first, is_kept: false, why, text: line.text.clone() }
    }
}

/// For the rows of a log, as if none were in a record.
pub fn of_rows(lines: &[Line], rows: &[Row], filters: &[&Filter], ranking: &Ranking) -> Vec<Reason> {
    let mut like = vec![None; rows.len()];
    for members in &ranking.groups {
        members.iter().skip(1).for_each(|&member| like[member] = Some(lines[members[0]].first));
    }
    let reason = |at: usize| {
        let (row, score) = (&rows[at], ranking.scores[at]);
        let filter = |verb| match row.marked_by {
            Some(number) => format!("{verb} by the {} filter", filters[number].name),
            None => format!("{verb}: a passing test, or what belongs to one"),
        };
        let what = match (row.mark, like[at]) {
            _ if row.is_blank() => "blank".to_owned(),
            _ if row.is_told => "dropped: it repeats a record, or a passing test printed it".to_owned(),
            (Some(Mark::Drop | Mark::DropBlock), _) => filter("dropped"),
            (Some(Mark::Fold(_)), _) => filter("folded"),
            (Some(Mark::Keep), _) if row.marked_by.is_some() => filter("kept"),
            _ if row.is_in_table => "row of a table".to_owned(),
            (_, Some(first)) => format!("like line {first}"),
            _ if row.is_tally => "summary".to_owned(),
            _ if row.starts_error() => "error".to_owned(),
            _ if row.is_head && row.severity == Severity::Warning => "warning".to_owned(),
            _ if row.is_head => "possible cause".to_owned(),
            _ if score > ORDINARY + CLOSENESS_BONUS as Score && row.owner.is_none() => {
                "near an error or an end".to_owned()
            }
            _ => row.owner.map_or("ordinary".to_owned(), |head| format!("detail of line {}", lines[head].first)),
        };
        let why = if score > HIDDEN && !row.is_blank() { format!("{what}, score {score}") } else { what };
        Reason { text: row.text.to_owned(), ..Reason::of(&lines[at], why) }
    };
    (0..rows.len()).map(reason).collect()
}

/// Replaces the reasons of the rows that are in a record.
pub fn add_records(reasons: &mut [Reason], records: &[Record], shares: &Shares) {
    for (nth, record) in records.iter().enumerate() {
        let fate = match (shares.extents[nth], shares.leaders[nth]) {
            (Extent::Listed, Some(leader)) => format!(", listed under {}", records[leader].label()),
            (_, Some(leader)) => format!(", counted under {}", records[leader].label()),
            (Extent::Counted, _) => ", for which there was no room".to_owned(),
            (Extent::Brief, _) => ", told in one line".to_owned(),
            _ => String::new(),
        };
        let parts = record.pieces.iter().map(|&(at, part)| (at, part.words()));
        let others = record.heading.clone().map(|at| (at, "heading")).chain(record.alias.map(|at| (at, "name")));
        for (at, part) in parts.chain(others) {
            reasons[at].why = format!("{part} of {} record {}{fate}", record.format, record.label());
        }
        shares.blocks[nth].rows.iter().for_each(|&at| reasons[at].is_kept = true);
    }
}
