//! Groups the lines that repeat one another.

use crate::compress::annotate::Row;
use crate::compress::filters::Mark;
use crate::compress::grouping::group_by_key;
use crate::compress::template;
use crate::compress::weights::{BURST_GAP_LINES, MIN_IDENTICAL, MIN_SIMILAR, SMALL_GROUP_BYTES, SMALL_PROGRESS_BYTES};

/// Groups the rows at `positions` that repeat one another, in order. Rows in no group are worth reading each.
pub fn group_repeats(rows: &[Row], positions: &[usize]) -> Vec<Vec<usize>> {
    let contents: Vec<&str> = positions.iter().map(|&position| rows[position].content).collect();
    let keys =
        template::of_lines(&contents).into_iter().zip(positions).map(|(key, &position)| match rows[position].mark {
            Some(Mark::Fold(pattern)) => (pattern as u64, position),
            _ => (key, position),
        });
    let mut groups = group_by_key(keys);
    groups.retain(|members| {
        let first = &rows[members[0]];
        let bytes: usize = members.iter().map(|&member| rows[member].indent + rows[member].content.len()).sum();
        let small = if first.mark.is_some() { SMALL_PROGRESS_BYTES } else { SMALL_GROUP_BYTES };
        (members.len() >= MIN_SIMILAR && bytes >= small)
            || (members.len() >= MIN_IDENTICAL && members.iter().all(|&member| rows[member].content == first.content))
            || members.iter().map(|&member| rows[member].skipped_alike).sum::<u64>() >= MIN_IDENTICAL as u64
    });
    groups
}

/// For each row, whether it is a repeat with few of its kind nearby. Beside an error, such a row may still matter.
pub fn isolated(rows: &[Row], groups: &[Vec<usize>]) -> Vec<bool> {
    let mut is_isolated = vec![false; rows.len()];
    let bursts = groups.iter().flat_map(|members| members.chunk_by(|above, below| below - above <= BURST_GAP_LINES));
    for &position in bursts.filter(|burst| burst.len() < MIN_IDENTICAL).flatten() {
        is_isolated[position] = rows[position].mark.is_none();
    }
    is_isolated
}
