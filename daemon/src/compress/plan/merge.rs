//! Makes one plan of a log's records and its other lines, and for a rerun a second that tells what changed.

use std::ops::Range;

use super::input::Input;
use super::records::{self, Extent, Room, Shares, Sheet};
use super::render::{self, Plan};
use super::{marker, reason};
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::grouping;
use crate::compress::record::{Change, Digest, Subject, stable_output};
use crate::compress::template::hash_all;
use crate::compress::weights::*;

/// How many paragraphs of a reply a session remembers.
const MAX_PARAGRAPHS: usize = 200;

/// Adds the records to `lines`, which is a plan of all the other rows. They may take `room` bytes, and the
/// reply `budget`.
pub fn with_records<'a>(input: Input, sheet: Sheet, lines: Plan<'a>, room: usize, budget: usize) -> Plan<'a> {
    let runs = sheet.rows.chunk_by(|above, below| above.claim.is_some() == below.claim.is_some());
    let (gaps, gap_bytes) = (runs.filter(|run| run[0].claim.is_none()).count(), marker::gap_bytes(sheet.lines));
    let room = Room {
        bytes: room.saturating_sub(gap_bytes),
        lines: input.max_lines.saturating_sub(ENDING_LINES),
        gaps,
        gap_bytes,
    };
    // If not all of the output was read, a record may be missing that the run did report.
    let is_whole = !sheet.rows.iter().any(|row| row.is_gap);
    let rerun = input.earlier.filter(|_| is_whole).and_then(|earlier| {
        let difference = earlier.compare(sheet.records, sheet.keys, sheet.rows)?;
        let mut plan = Plan { lead: difference.lead(), ..lines.clone() };
        hide_known_paragraphs(&mut plan, sheet.rows, earlier);
        Some((merge(sheet, plan, Some(&difference.changes), room, budget), difference.changes))
    });
    let full = merge(sheet, lines, None, room, budget);
    let Merged { plan, explained } = match rerun {
        Some((rerun, changes)) if is_better(input, &rerun, &changes, &full) => rerun,
        _ => full,
    };
    Plan { digest: (input.remembers && is_whole).then(|| digest(sheet, &explained)).flatten(), ..plan }
}

/// A plan with its records in it.
struct Merged<'a> {
    plan: Plan<'a>,
    /// For each record, whether the reader then has its values.
    explained: Vec<bool>,
}

/// Whether the reply that tells what changed is worth sending in place of the full one.
fn is_better(input: Input, rerun: &Merged, changes: &[Change], full: &Merged) -> bool {
    let size = |merged: &Merged| render::render(input.lines(), &merged.plan, input.max_lines).text.len();
    let (full_bytes, lead_bytes) = (size(full).min(input.bytes()), rerun.plan.lead.len());
    let saving = full_bytes.saturating_sub(size(rerun).saturating_sub(lead_bytes));
    let saves = saving >= LEAST_RERUN_SAVING.max(full_bytes / RERUN_SAVING_DIVISOR).max(lead_bytes);
    // Among many failures, the full reply may have no room for the one that is new.
    let is_news = |nth: usize| matches!(changes[nth], Change::New | Change::Changed);
    saves || (0..changes.len()).any(|nth| is_news(nth) && rerun.explained[nth] && !full.explained[nth])
}

fn merge<'a>(sheet: Sheet, mut plan: Plan<'a>, changes: Option<&[Change]>, room: Room, budget: usize) -> Merged<'a> {
    let shares = records::share(sheet, changes, Room { bytes: room.bytes.saturating_sub(plan.lead.len()), ..room });
    let (mut is_told, mut block_bytes) = (vec![false; sheet.rows.len()], 0);
    for (nth, record) in sheet.records.iter().enumerate() {
        let (block, start) = (&shares.blocks[nth], record.pieces[0].0);
        if block.text.is_empty() && shares.leaders[nth].is_none() {
            continue;
        }
        // A crash has no name. With no marker where a repeat stood, the line above it would seem to have no error.
        let follows_line = start.checked_sub(1).is_some_and(|above| sheet.rows[above].claim.is_none());
        if block.text.is_empty() && record.subject == Subject::Crash && follows_line {
            continue;
        }
        record.all_rows().for_each(|at| is_told[at] = true);
        plan.gaps.extend((block.is_abridged || block.text.is_empty()).then(|| sheet.stored(record.span())));
        if !block.text.is_empty() {
            plan.candidates[start].set_block(&block.text);
            (is_told[start], block_bytes) = (false, block_bytes + block.text.len());
        }
    }
    if !plan.reasons.is_empty() {
        reason::add_records(&mut plan.reasons, sheet.records, &shares);
    }
    plan.candidates.retain(|candidate| !is_told[candidate.position]);
    plan.background_bytes = budget.min(plan.background_bytes.saturating_add(block_bytes));
    plan.most_bytes = budget.min(plan.most_bytes.saturating_add(block_bytes));
    Merged { plan, explained: explained(sheet, &shares, changes) }
}

fn explained(sheet: Sheet, shares: &Shares, changes: Option<&[Change]>) -> Vec<bool> {
    let is_explained = |nth: usize| {
        let is_known = changes.is_some_and(|it| it[nth] == Change::Unchanged { is_explained: true });
        let shown = shares.leaders[nth].filter(|&it| sheet.keys[it].error == sheet.keys[nth].error).unwrap_or(nth);
        is_known || shares.extents[shown] >= Extent::Core
    };
    (0..shares.extents.len()).map(is_explained).collect()
}

fn digest(sheet: Sheet, explained: &[bool]) -> Option<Digest> {
    let mut digest = Digest::of(sheet.records, sheet.keys, sheet.rows, explained)?;
    digest.paragraphs = paragraphs(sheet.rows).take(MAX_PARAGRAPHS).map(|(_, key)| key).collect();
    Some(digest)
}

/// Leaves out the background that the last run printed too. A paragraph goes whole or not at all, so that a changed
/// line keeps its context.
fn hide_known_paragraphs(plan: &mut Plan, rows: &[Row], earlier: &Digest) {
    let is_background = |row: &Row| {
        let head = row.owner.map_or(row, |head| &rows[head]);
        head.severity <= Severity::Warning && !row.is_tally && !row.is_marked_by_user && !row.is_in_table
    };
    let last = rows.iter().rposition(Row::is_live).unwrap_or(0);
    for (paragraph, _) in paragraphs(rows).filter(|(_, key)| earlier.paragraphs.contains(key)) {
        if !paragraph.contains(&last) && rows[paragraph.clone()].iter().filter(|row| row.is_live()).all(is_background) {
            plan.candidates[paragraph].iter_mut().for_each(|candidate| candidate.score = HIDDEN);
        }
    }
}

/// Each run of rows outside the records, up to the next row that is not indented and follows a blank one. It comes with
/// a hash of the rows that could be shown.
fn paragraphs<'r>(rows: &'r [Row]) -> impl Iterator<Item = (Range<usize>, u64)> + 'r {
    let continues = |above: &Row, below: &Row| {
        above.claim.is_some() == below.claim.is_some() && !(above.is_blank() && !below.is_blank() && below.indent == 0)
    };
    grouping::runs(rows, continues).filter_map(|run| {
        let live = || rows[run.clone()].iter().filter(|row| row.is_live());
        let key = live().next().map(|_| hash_all(live().map(|row| stable_output(row.content))))?;
        Some((run, key))
    })
}
