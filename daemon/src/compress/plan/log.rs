//! Plans the reply for a log, and for an answer with progress lines in it.

use std::borrow::Cow;

use super::input::Input;
use super::reading::Reading;
use super::render::{self, Candidate, Plan};
use super::{marker, merge, reason, shape};
use crate::compress::annotate::{self, Row};
use crate::compress::capture::{CLIP_MARKER_BYTES, Line};
use crate::compress::failure::Severity;
use crate::compress::filters::{Filter, Mark, Role, Selection};
use crate::compress::formats::ci_job;
use crate::compress::score::{self, Ranking};
use crate::compress::weights::{self, ALARMING, HIDDEN, Score};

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
    let reading = Reading::of(input, &texts, filters, Role::Log);
    let is_recognised = !reading.records.is_empty()
        || reading.rows.iter().any(|row| row.mark.is_some() || (row.is_head && row.is_located))
        || texts.iter().any(|text| matches!(text, Cow::Owned(_)))
        || filters.iter().any(|filter| filter.limits_lines());
    let confidence = match (is_recognised || !input.fits(), selection.expects_format()) {
        (true, _) => Confidence::Known,
        (false, true) if !input.is_mostly_copies() => return None,
        (false, _) => Confidence::Unrecognised,
    };
    let mut ranking = reading.rank(input, &selection.operands);
    if may_hold_table {
        ranking.unfold_tables(&reading.rows);
    }
    Some(within_budget(input, &texts, &reading, filters, ranking, confidence))
}

/// For long output that no filter calls a log. `None` unless it reads as one; if it does, `selection` becomes a log's.
pub fn guessed<'a>(input: Input<'a>, selection: &mut Selection, is_log_file: bool) -> Option<Plan<'a>> {
    let mut guess = selection.clone();
    guess.recognise(input.lines());
    let shows_tool = guess.role == Role::Log;
    // In `cat a.py; false`, the failure does not make the file a log.
    let is_log = is_log_file || shows_tool || (input.failed && !guess.holds_answer);
    (is_log || guess.runs_tool || shape::is_progress(input.lines()) || input.is_mostly_copies()).then_some(())?;
    guess.treat_as_log();
    let texts = annotate::rewrite(input.lines(), &guess.filters);
    let mut reading = Reading::of(input, &texts, &guess.filters, Role::Log);
    // A built-in filter keeps one tool's results, which are a side issue in the log of a whole job.
    let is_result = |row: &&mut Row| row.mark == Some(Mark::Keep) && !row.is_marked_by_user;
    reading.rows.iter_mut().filter(is_result).for_each(|row| row.mark = None);
    let ranking = reading.rank(input, &guess.operands);
    let has_records = guess.runs_tool && !reading.records.is_empty();
    (is_log || has_records || ranking.is_repetitive(&reading.rows)).then(|| *selection = guess)?;
    Some(within_budget(input, &texts, &reading, &selection.filters, ranking, Confidence::Guessed))
}

/// For a command that may print an answer as well as a tool's records, such as a script that runs tests. All other
/// lines stay, but for those that the filters name. `None` if there are no records, or the rest does not fit.
pub fn around_records<'a>(input: Input<'a>, selection: &mut Selection) -> Option<Plan<'a>> {
    input.lines().iter().all(Line::is_whole).then_some(())?;
    let mut guess = selection.clone();
    // No pattern may take lines from a known answer.
    if !guess.holds_answer {
        guess.recognise(input.lines());
        guess.treat_as_log();
    }
    let texts = annotate::rewrite(input.lines(), &guess.filters);
    let reading = Reading::of(input, &texts, &guess.filters, if guess.holds_answer { Role::Runner } else { Role::Log });
    let plan = match selection.role {
        _ if reading.records.is_empty() => return None,
        Role::Answer if guess.holds_answer || !shape::is_service_log(input.lines()) => {
            all_but_named(input, &texts, &reading, &guess.filters)?
        }
        _ => {
            let mut ranking = reading.rank(input, &guess.operands);
            ranking.unfold_tables(&reading.rows);
            within_budget(input, &texts, &reading, &guess.filters, ranking, Confidence::Known)
        }
    };
    *selection = guess;
    Some(plan)
}

/// For an answer: everything but what its filters' patterns name. `None` if there are none, or the rest does not fit.
pub fn trimmed<'a>(input: Input<'a>, selection: &Selection) -> Option<Plan<'a>> {
    (selection.expects_format() && input.lines().iter().all(Line::is_whole)).then_some(())?;
    let texts = annotate::rewrite(input.lines(), &selection.filters);
    let reading = Reading::of(input, &texts, &selection.filters, Role::Answer);
    all_but_named(input, &texts, &reading, &selection.filters)
}

fn all_but_named<'a>(input: Input, texts: &[Cow<'a, str>], reading: &Reading, filters: &[&Filter]) -> Option<Plan<'a>> {
    let rows = &reading.rows;
    let score = |row: &Row| if row.is_dropped() || row.claim.is_some() { HIDDEN } else { ALARMING };
    let mut scores: Vec<Score> = rows.iter().map(score).collect();
    let is_progress = |row: &Row| row.is_live() && matches!(row.mark, Some(Mark::Fold(_)));
    let progress: Vec<usize> = (0..rows.len()).filter(|&at| is_progress(&rows[at])).collect();
    let groups = score::group_repeats(rows, &progress);
    for members in &groups {
        members.iter().skip(1).rev().skip(1).for_each(|&member| scores[member] = HIDDEN);
    }
    if reading.records.is_empty() && rows.iter().all(|row| !row.is_live()) {
        rows.iter().rposition(|row| !row.is_blank()).into_iter().for_each(|last| scores[last] = ALARMING);
    }
    let plan = unbounded(input, texts, rows, filters, Ranking { scores, groups }, |_, _| usize::MAX);
    let count = plan.candidates.iter().filter(|candidate| candidate.score > HIDDEN).count();
    let bytes = render::render(input.lines(), &plan, input.max_lines).text.len();
    let fits = bytes <= input.budget && count <= input.max_lines;
    if reading.records.is_empty() {
        return fits.then_some(plan);
    }
    let room = input.budget.checked_sub(bytes).filter(|room| fits && *room >= input.budget / 2)?;
    Some(merge::with_records(input, reading.sheet(input), plan, room, input.budget))
}

fn within_budget<'a>(
    input: Input,
    texts: &[Cow<'a, str>],
    reading: &Reading,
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
        _ if row.is_in_table => weights::KEPT_WIDTH,
        _ if confidence == Confidence::Known && row.severity == Severity::Error => weights::KNOWN_ERROR_WIDTH,
        _ if score >= ALARMING => weights::ALARMING_WIDTH,
        _ => weights::ORDINARY_WIDTH,
    };
    // However small the budget, one line fits between two gaps.
    let gap_bytes = marker::gap_bytes(input.lines());
    let widest = most_bytes.saturating_sub(2 * (gap_bytes + CLIP_MARKER_BYTES));
    let plan = unbounded(input, texts, &reading.rows, filters, ranking, |row, score| width(row, score).min(widest));
    let is_job = reading.rows.iter().any(|row| ci_job::is_verdict(row.content));
    let background_bytes = if is_job { weights::JOB_BACKGROUND_BYTES } else { weights::BACKGROUND_BYTES };
    let budget = if is_job { most_bytes } else { input.budget };
    // The summary and the errors that no format claims are sure of a share. Warnings give way to all of them.
    let alarming = plan.candidates.iter().filter(|candidate| candidate.score >= ALARMING);
    let alarming_bytes: usize = alarming.map(|it| it.text.len().min(it.width) + 1 + gap_bytes).sum();
    let share = budget / weights::OTHER_LINES_DIVISOR;
    let has_errors = reading.records.iter().any(|record| record.severity == Severity::Error);
    let room = budget - alarming_bytes.min(if has_errors { share } else { budget - share });
    let plan = Plan { essential, background_bytes: background_bytes.min(most_bytes), most_bytes, ..plan };
    merge::with_records(input, reading.sheet(input), plan, room, budget)
}

fn unbounded<'a>(
    input: Input,
    texts: &[Cow<'a, str>],
    rows: &[Row],
    filters: &[&Filter],
    mut ranking: Ranking,
    width: impl Fn(&Row, Score) -> usize,
) -> Plan<'a> {
    filters.iter().filter(|filter| filter.limits_lines()).for_each(|filter| limit(rows, filter, &mut ranking.scores));
    let reasons = if input.explains { reason::of_rows(input.lines(), rows, filters, &ranking) } else { Vec::new() };
    let Ranking { scores, groups } = ranking;
    let candidate = |position: usize| {
        let score = if rows[position].claim.is_some() { HIDDEN } else { scores[position] };
        Candidate { position, text: texts[position].clone(), score, width: width(&rows[position], score) }
    };
    Plan { groups, reasons, ..Plan::new((0..rows.len()).map(candidate).collect(), usize::MAX) }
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
