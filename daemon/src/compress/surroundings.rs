//! Raises the lines around an error. They often explain it, even when they are not indented under it.

use foldhash::HashSet;

use super::rank::{self, ALARMING, ERROR};
use super::render::{HIDDEN, Score};
use super::rows::Row;
use super::severity::{self, Severity};
use super::{layout, repeats};

const NEAR_LINES: usize = 12;
const VERDICT_LINES: usize = 24;
const STEP_LINES: usize = 40;
/// How far below an error its comparison and its stack frames may go on, and how many of their lines count.
const ACCOUNT_LINES: usize = 120;
const ACCOUNT_DETAILS: usize = 24;

/// `verdicts` are the errors that are known to have failed the command; `groups` are the ordinary lines that repeat.
pub fn raise(rows: &[Row], verdicts: &[usize], groups: &[Vec<usize>], scores: &mut [Score]) {
    let live: Vec<usize> = (0..rows.len()).filter(|&at| rows[at].is_live() && rows[at].owner.is_none()).collect();
    let is_stray = repeats::strays(rows, groups);
    let own = scores.to_vec();
    let mut raise = |position: usize, score: Score| scores[position] = scores[position].max(score);
    let mut told: HashSet<&str> = HashSet::default();
    for (nth, &head) in live.iter().enumerate() {
        let is_verdict = own[head] > HIDDEN && verdicts.binary_search(&head).is_ok();
        if !rows[head].is_head || (own[head] < ALARMING && !is_verdict) {
            continue;
        }
        let is_error = rows[head].severity == Severity::Error;
        let score = if is_verdict { ERROR + 10 } else { own[head].min(ERROR + 10) };
        let (reach, slope) = if is_verdict { (VERDICT_LINES, 1) } else { (NEAR_LINES, 3) };
        let before = live[..nth].iter().rev().take(reach).zip((0..).step_by(slope));
        let below = if severity::is_job_verdict(rows[head].content) { &[] } else { &live[nth + 1..] };
        for (&position, distance) in before.chain(below.iter().take(NEAR_LINES).zip((0..).step_by(3))) {
            let row = &rows[position];
            // A repeated line just above an error may name the step that failed.
            let names_step = is_error && position + 1 == head && !row.is_head;
            if rank::is_rare(own[position])
                || names_step
                || (is_error && is_stray[position] && told.insert(row.content))
            {
                raise(position, score - 12 - distance);
            } else if own[position] > HIDDEN {
                raise(position, score - 30 - distance);
            }
        }
        if is_verdict && severity::is_job_verdict(rows[head].content) {
            failed_step(rows, head, &own).for_each(|(position, score)| raise(position, score));
        }
        if is_error && !rows[head].is_tally {
            let account = below.iter().take(ACCOUNT_LINES).take_while(|&&at| !starts_anew(&rows[at]));
            let details = account.filter(|&&at| rows[at].mark.is_none() && is_detail(rows[at].content));
            details.take(ACCOUNT_DETAILS).zip(0..).for_each(|(&position, nth)| raise(position, score - 12 - nth));
        }
    }
}

/// The end of a CI job's failed step, whether or not anything in it is labelled as an error, and the step's title.
fn failed_step(rows: &[Row], verdict: usize, own: &[Score]) -> impl Iterator<Item = (usize, Score)> {
    let is_edge = |row: &Row| severity::is_step_title(row.content) || severity::is_job_verdict(row.content);
    let edge = rows[..verdict].iter().rposition(is_edge);
    let telling = (edge.unwrap_or(verdict)..verdict).rev().filter(|&at| rank::is_rare(own[at])).take(STEP_LINES);
    let scored = telling.zip(0..).map(|(position, nth)| (position, ERROR - 14 - nth / 2));
    scored.chain(edge.filter(|&at| severity::is_step_title(rows[at].content)).map(|title| (title, ERROR)))
}

fn starts_anew(row: &Row) -> bool {
    row.is_tally || (row.is_head && row.severity == Severity::Error)
}

/// A value that differs from the one expected, or a place in the source.
fn is_detail(content: &str) -> bool {
    let is_ruler = content.starts_with("--") || content.starts_with("++") || content.starts_with("+-");
    (layout::is_difference(content) && !is_ruler) || layout::is_frame(content)
}
