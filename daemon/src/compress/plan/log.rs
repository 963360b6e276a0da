//! Plans the reply for a log, and for an answer with progress lines in it.

use std::borrow::Cow;

use super::input::Input;
use super::render::{self, Candidate, Plan};
use crate::compress::annotate::{self, Row};
use crate::compress::capture::{CLIP_MARKER_BYTES, Line};
use crate::compress::failure::Severity;
use crate::compress::filters::{Filter, Mark, Role, Selection};
use crate::compress::formats::ci_job;
use crate::compress::score::{self, Ranking};
use crate::compress::weights::{self, ALARMING, HIDDEN, Score};
use crate::text;

const LEVELS: &[&str] = &["INFO", "DEBUG", "WARN", "ERROR", "TRACE", "\"level\":", "level="];
/// A level is looked for this far into a line, in about this many lines.
const LEVEL_REACH: usize = 120;
const LEVEL_SAMPLES: usize = 200;

/// How much is known of the output's format, which sets how freely lines are left out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Confidence {
    /// It comes from a tool that prints logs, but nothing in it was recognised. Only repeats go.
    Unrecognised,
    Known,
    /// It only looks like a log.
    Guessed,
}

/// For output that its filters call a log. `None` if it fits and is not in the format that they expect.
pub fn ranked<'a>(input: Input<'a>, selection: &Selection, may_hold_table: bool) -> Option<Plan<'a>> {
    let filters = &selection.filters;
    let texts = annotate::rewrite(input.lines(), filters);
    let rows = input.rows(&texts, filters, Role::Log);
    let is_recognised = rows.iter().any(|row| row.mark.is_some() || (row.is_head && row.is_located))
        || texts.iter().any(|text| matches!(text, Cow::Owned(_)))
        || filters.iter().any(|filter| filter.limits_lines());
    let confidence = match (is_recognised || !input.fits(), selection.expects_format()) {
        (true, _) => Confidence::Known,
        (false, true) if !input.is_mostly_copies() => return None,
        (false, _) => Confidence::Unrecognised,
    };
    let mut ranking = score::rank(&rows, input.failed, &selection.operands);
    if may_hold_table {
        ranking.unfold_tables(&rows);
    }
    Some(within_budget(input, &texts, &rows, filters, ranking, confidence))
}

/// For long output that no filter calls a log. `None` unless it reads as one; if it does, `selection` becomes a log's.
pub fn guessed<'a>(input: Input<'a>, selection: &mut Selection, is_log_file: bool) -> Option<Plan<'a>> {
    let mut guess = selection.clone();
    guess.recognise(input.lines());
    let shows_tool = guess.role == Role::Log;
    guess.treat_as_log();
    let texts = annotate::rewrite(input.lines(), &guess.filters);
    let mut rows = input.rows(&texts, &guess.filters, Role::Log);
    // A built-in filter keeps one tool's results, which are a side issue in the log of a whole job.
    rows.iter_mut()
        .filter(|row| row.mark == Some(Mark::Keep) && !row.is_marked_by_user)
        .for_each(|row| row.mark = None);
    let ranking = score::rank(&rows, input.failed, &guess.operands);
    let is_progress = || ranking.is_repetitive(&rows) && has_words(&rows);
    // In `cat a.py; false`, the failure does not make the file a log.
    let is_failure = input.failed && !guess.holds_answer;
    (is_log_file || shows_tool || is_failure || is_progress()).then(|| *selection = guess)?;
    Some(within_budget(input, &texts, &rows, &selection.filters, ranking, Confidence::Guessed))
}

/// For an answer: everything but what its filters' patterns name. `None` if there are none, or the rest does not fit.
pub fn trimmed<'a>(input: Input<'a>, selection: &Selection) -> Option<Plan<'a>> {
    if !selection.expects_format() || !input.lines().iter().all(Line::is_whole) {
        return None;
    }
    let texts = annotate::rewrite(input.lines(), &selection.filters);
    let rows = input.rows(&texts, &selection.filters, Role::Answer);
    let mut scores: Vec<Score> = rows.iter().map(|row| if row.is_dropped() { HIDDEN } else { ALARMING }).collect();
    let progress: Vec<usize> = (0..rows.len()).filter(|&at| matches!(rows[at].mark, Some(Mark::Fold(_)))).collect();
    let groups = score::group_repeats(&rows, &progress);
    for members in &groups {
        members.iter().skip(1).rev().skip(1).for_each(|&member| scores[member] = HIDDEN);
    }
    if rows.iter().all(|row| !row.is_live()) {
        rows.iter().rposition(|row| !row.is_blank()).into_iter().for_each(|last| scores[last] = ALARMING);
    }
    let plan = unbounded(&texts, &rows, &selection.filters, Ranking { scores, groups }, |_, _| usize::MAX);
    let count = plan.candidates.iter().filter(|candidate| candidate.score > HIDDEN).count();
    let bytes = render::render(input.lines(), &plan, input.max_lines).text.len();
    (bytes <= input.budget && count <= input.max_lines).then_some(plan)
}

fn within_budget<'a>(
    input: Input,
    texts: &[Cow<'a, str>],
    rows: &[Row],
    filters: &[&Filter],
    ranking: Ranking,
    confidence: Confidence,
) -> Plan<'a> {
    let (essential, most_bytes) = match confidence {
        Confidence::Unrecognised => (HIDDEN, input.budget),
        Confidence::Known => (weights::DIAGNOSTIC, input.budget),
        Confidence::Guessed => (weights::ESSENTIAL_IN_GUESSED_LOG, input.budget.min(weights::GUESSED_LOG_BYTES)),
    };
    let width = |row: &Row, score| match row.mark {
        Some(Mark::Keep) => weights::KEPT_WIDTH,
        _ if confidence == Confidence::Known && row.severity == Severity::Error => weights::KNOWN_ERROR_WIDTH,
        _ if score >= ALARMING => weights::ALARMING_WIDTH,
        _ => weights::ORDINARY_WIDTH,
    };
    // However small the budget, one line fits between two gaps.
    let widest = most_bytes.saturating_sub(2 * (render::marker_bytes(input.lines()) + CLIP_MARKER_BYTES));
    let plan = unbounded(texts, rows, filters, ranking, |row, score| width(row, score).min(widest));
    let is_job = rows.iter().any(|row| ci_job::is_verdict(row.content));
    let background_bytes = if is_job { weights::JOB_BACKGROUND_BYTES } else { weights::BACKGROUND_BYTES };
    Plan { essential, background_bytes: background_bytes.min(most_bytes), most_bytes, ..plan }
}

fn unbounded<'a>(
    texts: &[Cow<'a, str>],
    rows: &[Row],
    filters: &[&Filter],
    Ranking { mut scores, groups }: Ranking,
    width: impl Fn(&Row, Score) -> usize,
) -> Plan<'a> {
    filters.iter().filter(|filter| filter.limits_lines()).for_each(|filter| limit(rows, filter, &mut scores));
    let candidate =
        |at: usize| Candidate { text: texts[at].clone(), score: scores[at], width: width(&rows[at], scores[at]) };
    Plan { groups, ..Plan::new((0..rows.len()).map(candidate).collect(), usize::MAX) }
}

/// Applies a filter's `head` and `tail`. Errors and kept lines are shown wherever they are.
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

/// Whether most lines start with a level, as those of a service's log do.
pub fn has_levels(lines: &[Line]) -> bool {
    let sample = lines.iter().step_by(lines.len() / LEVEL_SAMPLES + 1);
    let starts = sample.map(|line| text::start(&line.text, LEVEL_REACH));
    2 * starts.clone().filter(|start| LEVELS.iter().any(|level| start.contains(level))).count() > starts.count()
}

/// Whether most rows hold words. Progress does; rows of bare numbers or names are data.
fn has_words(rows: &[Row]) -> bool {
    let is_word = |token: &str| token.len() > 1 && token.trim_end_matches(':').chars().all(char::is_alphabetic);
    2 * rows.iter().filter(|row| row.content.contains(' ') && row.content.split(' ').any(is_word)).count() > rows.len()
}
