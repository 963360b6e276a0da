//! Raises the lines around an error. They often explain it, even when they are not indented under it.

use std::ops::Range;

use foldhash::HashSet;

use super::repeats;
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::formats::ci_job;
use crate::compress::layout;
use crate::compress::weights::*;

/// Raises `scores`. `verdicts` are the errors known to have failed the command; `groups` are the repeats.
pub fn raise(rows: &[Row], verdicts: &[usize], groups: &[Vec<usize>], scores: &mut [Score]) {
    let live: Vec<usize> = (0..rows.len()).filter(|&at| rows[at].is_live() && rows[at].owner.is_none()).collect();
    let is_isolated = repeats::isolated(rows, groups);
    let own = scores.to_vec();
    let mut raise = |position: usize, score: Score| scores[position] = scores[position].max(score);
    let mut raised: HashSet<&str> = HashSet::default();
    for (nth, &head) in live.iter().enumerate() {
        let is_verdict = own[head] > HIDDEN && verdicts.binary_search(&head).is_ok();
        if !rows[head].is_head || (own[head] < ALARMING && !is_verdict) {
            continue;
        }
        let is_error = rows[head].severity == Severity::Error;
        let score = if is_verdict { MAX_SURROUNDED } else { own[head].min(MAX_SURROUNDED) };
        let (reach, slope) = if is_verdict {
            (VERDICT_LINES, VERDICT_PENALTY_PER_LINE)
        } else {
            (NEIGHBOUR_LINES, NEIGHBOUR_PENALTY_PER_LINE)
        };
        let before = live[..nth].iter().rev().take(reach).zip((0..).step_by(slope));
        let below = if ci_job::is_verdict(rows[head].content) { &[] } else { &live[nth + 1..] };
        let after = below.iter().take(NEIGHBOUR_LINES).zip((0..).step_by(NEIGHBOUR_PENALTY_PER_LINE));
        for (&position, distance) in before.chain(after) {
            let row = &rows[position];
            // A repeated line just above an error may name the step that failed.
            let names_step = is_error && position + 1 == head && !row.is_head;
            if own[position] > EXAMPLE
                || names_step
                || (is_error && is_isolated[position] && raised.insert(row.content))
            {
                raise(position, score - NEIGHBOUR_PENALTY - distance);
            } else if own[position] > HIDDEN {
                raise(position, score - EXAMPLE_NEIGHBOUR_PENALTY - distance);
            }
        }
        if is_verdict && ci_job::is_verdict(rows[head].content) {
            failed_step(rows, head, &own).for_each(|(position, score)| raise(position, score));
        }
        if is_error && !rows[head].is_tally {
            let report =
                below.iter().take(DETAIL_REACH_LINES).take_while(|&&at| !rows[at].is_tally && !rows[at].starts_error());
            let details = report.filter(|&&at| rows[at].mark.is_none() && is_detail(rows[at].content));
            details
                .take(MAX_DETAILS)
                .zip(0..)
                .for_each(|(&position, nth)| raise(position, score - NEIGHBOUR_PENALTY - nth));
        }
    }
}

/// The end of a CI job's failed step, whether or not anything in it is labelled as an error, and the step's title.
fn failed_step(rows: &[Row], verdict: usize, own: &[Score]) -> impl Iterator<Item = (usize, Score)> {
    let is_edge = |row: &Row| ci_job::is_step_title(row.content) || ci_job::is_verdict(row.content);
    let edge = rows[..verdict].iter().rposition(is_edge);
    let telling = (edge.unwrap_or(verdict)..verdict).rev().filter(|&at| own[at] > EXAMPLE).take(FAILED_STEP_LINES);
    let scored = telling.zip(0..).map(|(position, nth)| (position, FAILED_STEP - nth / FAILED_STEP_LINES_PER_POINT));
    scored.chain(edge.filter(|&at| ci_job::is_step_title(rows[at].content)).map(|title| (title, ERROR)))
}

/// Whether the line gives a value that differs from the one expected, or a place in the source.
fn is_detail(content: &str) -> bool {
    let is_ruler = content.starts_with("--") || content.starts_with("++") || content.starts_with("+-");
    (layout::is_difference(content) && !is_ruler) || layout::is_frame(content)
}

/// Raises the lines on each side of a crash. In a service's log they say which request it was, and how that ended.
pub fn raise_near_crashes(rows: &[Row], crashes: &[Range<usize>], scores: &mut [Score]) {
    for crash in crashes.iter().take(MAX_SURROUNDED_CRASHES) {
        let is_unclaimed = |at: &usize| rows[*at].claim.is_none() || rows[*at].is_blank();
        let is_live = |at: &usize| rows[*at].is_live();
        let before = (0..crash.start).rev().take_while(is_unclaimed).filter(is_live).take(CRASH_LINES);
        let after = (crash.end..rows.len()).take_while(is_unclaimed).filter(is_live).take(CRASH_LINES);
        for (at, distance) in before.zip(0..).chain(after.zip(1..)) {
            if scores[at] > EXAMPLE || (distance == 0 && rows[at].mark.is_none()) {
                scores[at] = scores[at].max(ERROR - NEIGHBOUR_PENALTY - distance);
            }
        }
    }
}
