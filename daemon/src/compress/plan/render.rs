//! Picks the best lines that fit the caps, and writes them with a marker for each gap.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use super::marker;
use super::reason::Reason;
use crate::compress::capture::{Line, Source};
use crate::compress::grouping;
use crate::compress::record::Digest;
use crate::compress::weights::{HIDDEN, Score};
use crate::text::Endings;

/// Room for ` [+N similar]`.
const COUNT_BYTES: usize = 32;

/// The score of a record's text, which has been made to fit.
const BLOCK: Score = Score::MAX - 1;

/// A line that the reply may show.
#[derive(Clone)]
pub struct Candidate<'a> {
    /// Its place among the lines.
    pub position: usize,
    pub text: Cow<'a, str>,
    pub score: Score,
    /// Past this it is clipped.
    pub width: usize,
}

impl Candidate<'_> {
    /// Makes it stand for all the lines of a record.
    pub fn set_block(&mut self, text: &str) {
        (self.text, self.score) = (text.strip_suffix('\n').unwrap_or(text).to_owned().into(), BLOCK);
    }

    fn written<'a>(&'a self, line: &Line) -> Cow<'a, str> {
        if self.score == BLOCK { Cow::Borrowed(&self.text) } else { line.clip(&self.text, self.width) }
    }
}

#[derive(Clone, Default)]
pub struct Plan<'a> {
    /// Whole lines that go before the output.
    pub lead: String,
    /// In order. A line has none if the text of a record accounts for it, and then it needs no marker.
    pub candidates: Vec<Candidate<'a>>,
    /// The stored lines of the records that are not shown whole.
    pub gaps: Vec<RangeInclusive<u64>>,
    pub digest: Option<Digest>,
    /// One for each line, or none.
    pub reasons: Vec<Reason>,
    /// Lines that repeat one another.
    pub groups: Vec<Vec<usize>>,
    /// Lines with at least this score may use all the room.
    pub essential: Score,
    /// The size at which the others stop being added.
    pub background_bytes: usize,
    /// The size at which all lines stop being added.
    pub most_bytes: usize,
    /// Stop at the first line that does not fit, so that no later, shorter one is shown out of its context.
    pub is_contiguous: bool,
}

impl<'a> Plan<'a> {
    /// A plan in which nothing repeats, and every line may use all the room.
    pub fn new(candidates: Vec<Candidate<'a>>, room: usize) -> Self {
        Self { candidates, background_bytes: room, most_bytes: room, ..Self::default() }
    }
}

/// The text for a reply.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Shown {
    pub text: String,
    /// The stored lines that were left out, clipped or redrawn, in order.
    pub gaps: Vec<RangeInclusive<u64>>,
    /// The filters that were chosen, joined by `+`.
    pub filter: Option<String>,
    pub endings: Endings,
    /// The name of the strategy that made it.
    pub strategy: &'static str,
    /// What to compare the command's next run with, if that was asked for and the output is a log.
    pub digest: Option<Digest>,
    /// One for each line, if they were asked for.
    pub reasons: Vec<Reason>,
}

/// A plan's lines and groups, numbered as its candidates are.
struct Page<'a> {
    plan: &'a Plan<'a>,
    lines: Vec<&'a Line>,
    groups: Vec<Vec<usize>>,
    gap_bytes: usize,
    max_lines: usize,
}

/// Writes the reply, within `plan.most_bytes`.
pub fn render(all: &[Line], plan: &Plan, max_lines: usize) -> Shown {
    let nth = |position: &usize| plan.candidates.binary_search_by_key(position, |it| it.position).ok();
    let groups = plan.groups.iter().map(|members| members.iter().filter_map(nth).collect::<Vec<_>>());
    let page = Page {
        plan,
        lines: plan.candidates.iter().map(|candidate| &all[candidate.position]).collect(),
        groups: groups.filter(|members| !members.is_empty()).collect(),
        gap_bytes: marker::gap_bytes(all),
        max_lines,
    };
    let (mut shown, bytes, count) = select(&page);
    close_small_gaps(&page, &mut shown, bytes, count);
    let (lines, mut counts) = (&page.lines, vec![0; shown.len()]);
    for members in &page.groups {
        let hidden = members.iter().map(|&member| u64::from(!shown[member]) + lines[member].skipped_alike).sum();
        // The count goes on the line that the first hidden one follows, which is the most like it.
        let followed = members.iter().position(|&member| !shown[member] || lines[member].skipped_alike > 0);
        let (before, after) = members.split_at(followed.map_or(0, |nth| nth + 1));
        before.iter().rev().chain(after).find(|&&member| shown[member]).into_iter().for_each(|&it| counts[it] = hidden);
    }
    let mut rendered = write(&page, &shown, &counts);
    if rendered.text.len() > plan.most_bytes {
        // Only a budget too small for one marker comes to this.
        rendered.text.truncate(rendered.text.floor_char_boundary(plan.most_bytes));
    }
    rendered.gaps.extend(plan.gaps.iter().cloned());
    rendered.gaps.sort_by_key(|gap| *gap.start());
    if rendered.gaps.is_empty() {
        // Rewritten lines need no marker, but the caller must still learn where the originals are.
        let rewritten = lines.iter().zip(&plan.candidates).filter(|(line, it)| it.text != line.text);
        rendered.gaps.extend(rewritten.map(|(line, _)| line.first..=line.last));
    }
    rendered
}

/// For each candidate, whether it is shown, and the bytes and lines that this takes at most. Lines are taken by score
/// while they fit, with their markers and counts.
fn select(page: &Page) -> (Vec<bool>, usize, usize) {
    let Page { plan, ref lines, ref groups, gap_bytes, max_lines } = *page;
    let score = |position: usize| match lines[position].source {
        Source::Output => plan.candidates[position].score,
        Source::Skipped => HIDDEN,
        Source::Lost => Score::MAX,
    };
    let mut order: Vec<usize> = (0..lines.len()).filter(|&position| score(position) > HIDDEN).collect();
    order.sort_by_key(|&position| std::cmp::Reverse(score(position)));
    let mut group_of = vec![None; lines.len()];
    for (number, members) in groups.iter().enumerate().filter(|(_, members)| has_count(lines, members)) {
        members.iter().for_each(|&member| group_of[member] = Some(number));
    }
    let mut is_counted = vec![false; groups.len()];
    let mut shown = vec![false; lines.len()];
    let (mut bytes, mut count) = (gap_bytes + plan.lead.len(), 0);
    for position in order {
        let (line, candidate) = (lines[position], &plan.candidates[position]);
        let is_output = line.source == Source::Output;
        if is_output && count >= max_lines {
            break;
        }
        let neighbours = [position.checked_sub(1), Some(position + 1).filter(|&next| next < lines.len())];
        let gaps_beside = neighbours.iter().flatten().filter(|&&neighbour| !shown[neighbour]).count();
        let count_bytes = if group_of[position].is_some_and(|group| !is_counted[group]) { COUNT_BYTES } else { 0 };
        let text = candidate.written(line);
        let text_bytes = text.len() + 1;
        // Showing a line splits its gap in two, shortens it or closes it.
        let grown = bytes + text_bytes + count_bytes + gaps_beside * gap_bytes - gap_bytes;
        let room = if score(position) >= plan.essential { plan.most_bytes } else { plan.background_bytes };
        if grown <= room {
            (shown[position], bytes, count) = (true, grown, count + usize::from(is_output) * text.split('\n').count());
            group_of[position].into_iter().for_each(|group| is_counted[group] = true);
        } else if plan.is_contiguous && is_output {
            break;
        }
    }
    (shown, bytes, count)
}

/// Shows the lines of each gap whose marker would save next to nothing, as far as there is room.
fn close_small_gaps(page: &Page, shown: &mut [bool], mut spent: usize, mut count: usize) {
    let Page { plan, ref lines, ref groups, gap_bytes, max_lines } = *page;
    let mut in_group = vec![false; lines.len()];
    for members in groups.iter().filter(|members| members.iter().all(|&member| !shown[member])) {
        // No room was set aside for this group's count.
        members.iter().for_each(|&member| in_group[member] = has_count(lines, members));
    }
    for gap in hidden_runs(shown) {
        let bytes: usize = plan.candidates[gap.clone()].iter().map(|candidate| candidate.text.len() + 1).sum();
        let grown = spent + bytes - gap_bytes;
        if marker::saves_little(bytes)
            && (grown <= plan.most_bytes || grown <= spent)
            && count + gap.len() <= max_lines
            && gap.clone().all(|position| lines[position].is_whole() && !in_group[position])
        {
            (spent, count) = (grown, count + gap.len());
            shown[gap].fill(true);
        }
    }
}

/// Whether the group stands for more than one line, so that it may need a count.
fn has_count(lines: &[&Line], members: &[usize]) -> bool {
    members.len() > 1 || lines[members[0]].skipped_alike > 0
}

fn hidden_runs(shown: &[bool]) -> Vec<Range<usize>> {
    grouping::runs(shown, |a, b| a == b).filter(|run| !shown[run.start]).collect()
}

fn write(Page { plan, lines, .. }: &Page, shown: &[bool], counts: &[u64]) -> Shown {
    let (text, digest, reasons) = (plan.lead.clone(), plan.digest.clone(), plan.reasons.clone());
    let mut rendered = Shown { text, digest, reasons, ..Shown::default() };
    let mut gaps = hidden_runs(shown).into_iter().peekable();
    for (position, (line, candidate)) in lines.iter().zip(&plan.candidates).enumerate() {
        if let Some(gap) = gaps.next_if(|gap| gap.start == position) {
            let last = lines[gap.end - 1].last;
            rendered.text.push_str(&marker::omitted(line.first..=last));
            rendered.gaps.push(line.first..=last);
        } else if shown[position] {
            let text = candidate.written(line);
            if let Some(reason) = rendered.reasons.get_mut(candidate.position).filter(|_| candidate.score != BLOCK) {
                reason.is_kept = true;
            }
            if matches!(text, Cow::Owned(_)) {
                rendered.gaps.push(line.first..=line.last);
            }
            rendered.text.push_str(&text);
            if counts[position] > 0 {
                let _ = write!(rendered.text, " [+{} similar]", counts[position]);
            }
            rendered.text.push('\n');
        }
    }
    rendered
}
