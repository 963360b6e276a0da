//! Plans the reply for output that its filters thin out: a log, or an answer with progress lines in it.

use super::choice::Choice;
use super::filter::{Filter, Mark};
use super::line::{CLIP_MARKER_BYTES, Line};
use super::rank::{ALARMING, DIAGNOSTIC, Ranking};
use super::render::{self, Candidate, HIDDEN, Plan, Score};
use super::repeats;
use super::rows::Row;
use super::severity::{self, Severity};

/// Lines that are neither errors nor near one stop being added at this size.
const MODEST_BYTES: usize = 4_000;
/// The same in a CI job that says which step failed, since the other steps passed.
const MODEST_JOB_BYTES: usize = 2_500;
/// Errors stop at this size where nothing is known of the command, since more of them are false alarms.
const GUESSED_LOG_BYTES: usize = 8_000;
const ORDINARY_WIDTH: usize = 300;
const ALARMING_WIDTH: usize = 500;
const KNOWN_ERROR_WIDTH: usize = 2_000;
const KEPT_WIDTH: usize = 4_000;

/// How much is known of the output's format, which sets how freely lines are left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Footing {
    /// A tool that prints logs, in a form that nothing here can read: only repeats go.
    Unread,
    Known,
    /// It only looks like a log.
    Guessed,
}

pub fn plan<'a>(
    lines: &[Line],
    rows: &[Row<'a>],
    choice: &Choice,
    ranking: Ranking,
    footing: Footing,
    budget: usize,
) -> Plan<'a> {
    let (essential, most_bytes) = match footing {
        Footing::Unread => (HIDDEN, budget),
        Footing::Known => (DIAGNOSTIC, budget),
        Footing::Guessed => (ALARMING - 10, budget.min(GUESSED_LOG_BYTES)),
    };
    // However small the budget, one line fits between two gaps.
    let widest = most_bytes.saturating_sub(2 * (render::marker_bytes(lines) + CLIP_MARKER_BYTES));
    let width = |row: &Row, score| match row.mark {
        Some(Mark::Keep) => KEPT_WIDTH.min(widest),
        _ if footing == Footing::Known && row.severity == Severity::Error => KNOWN_ERROR_WIDTH.min(widest),
        _ if score >= ALARMING => ALARMING_WIDTH.min(widest),
        _ => ORDINARY_WIDTH.min(widest),
    };
    let has_verdict = rows.iter().any(|row| severity::is_job_verdict(row.content));
    let modest_bytes = most_bytes.min(if has_verdict { MODEST_JOB_BYTES } else { MODEST_BYTES });
    Plan { essential, modest_bytes, most_bytes, ..assemble(rows, &choice.filters, ranking, width) }
}

/// Everything but what the filters' patterns name, however much that is.
pub fn plan_trimmed<'a>(rows: &[Row<'a>], filters: &[&Filter]) -> Plan<'a> {
    let mut scores: Vec<Score> = rows.iter().map(|row| if row.is_dropped() { HIDDEN } else { ALARMING }).collect();
    let progress: Vec<usize> = (0..rows.len()).filter(|&at| matches!(rows[at].mark, Some(Mark::Fold(_)))).collect();
    let groups = repeats::of_lines(rows, &progress);
    for members in &groups {
        members.iter().skip(1).rev().skip(1).for_each(|&member| scores[member] = HIDDEN);
    }
    if rows.iter().all(|row| !row.is_live()) {
        rows.iter().rposition(|row| !row.is_blank()).into_iter().for_each(|last| scores[last] = ALARMING);
    }
    assemble(rows, filters, Ranking { scores, groups }, |_, _| usize::MAX)
}

fn assemble<'a>(
    rows: &[Row<'a>],
    filters: &[&Filter],
    ranking: Ranking,
    width: impl Fn(&Row, Score) -> usize,
) -> Plan<'a> {
    let Ranking { mut scores, groups } = ranking;
    filters.iter().filter(|filter| filter.limits_lines()).for_each(|filter| limit(rows, filter, &mut scores));
    let candidate = |(row, score): (&Row<'a>, Score)| Candidate { text: row.text, score, width: width(row, score) };
    let candidates = rows.iter().zip(scores).map(candidate).collect();
    Plan { candidates, groups, essential: HIDDEN, modest_bytes: usize::MAX, most_bytes: usize::MAX, keeps_runs: false }
}

/// Applies a filter's `head` and `tail`. Errors and kept lines outlast them.
fn limit(rows: &[Row], filter: &Filter, scores: &mut [Score]) {
    let live: Vec<usize> = (0..rows.len()).filter(|&position| rows[position].is_live()).collect();
    let (head, tail) = (filter.spec.head.unwrap_or(0), filter.spec.tail.unwrap_or(0));
    for (nth, &position) in live.iter().enumerate() {
        let row = &rows[position];
        let is_error = rows[row.owner.unwrap_or(position)].severity == Severity::Error;
        if nth < head || live.len() - nth <= tail {
            scores[position] = scores[position].max(ALARMING);
        } else if !is_error && row.mark != Some(Mark::Keep) {
            scores[position] = HIDDEN;
        }
    }
}

/// Whether output from an unknown command, or from a file, reads as a log.
pub fn has_log_levels(lines: &[Line]) -> bool {
    let levels = ["INFO", "DEBUG", "WARN", "ERROR", "TRACE", "\"level\":", "level="];
    let sample =
        lines.iter().step_by(lines.len() / 200 + 1).map(|line| &line.text[..line.text.floor_char_boundary(120)]);
    2 * sample.clone().filter(|start| levels.iter().any(|level| start.contains(level))).count() > sample.count()
}

/// Whether most lines are noise or repeats.
pub fn is_repetitive(rows: &[Row], scores: &[Score]) -> bool {
    let (mut hidden, mut all) = (0, 0);
    for (row, &score) in rows.iter().zip(scores).filter(|(row, _)| !row.is_blank()) {
        hidden += u64::from(score == HIDDEN) + row.skipped_alike;
        all += 1 + row.skipped_alike;
    }
    hidden * 10 > all * 7
}
