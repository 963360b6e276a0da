//! Picks the best lines that fit the caps, and writes them with a marker for each gap.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use crate::compress::capture::{Line, Source};
use crate::compress::weights::{HIDDEN, Score};
use crate::text::Endings;

/// Room for ` [+N similar]`.
const COUNT_BYTES: usize = 32;

/// A line that the reply may show.
pub struct Candidate<'a> {
    pub text: Cow<'a, str>,
    pub score: Score,
    /// Past this it is clipped.
    pub width: usize,
}

pub struct Plan<'a> {
    /// One for each line.
    pub candidates: Vec<Candidate<'a>>,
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
        let groups = Vec::new();
        Self { candidates, groups, essential: HIDDEN, background_bytes: room, most_bytes: room, is_contiguous: false }
    }
}

/// The text for a reply.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Shown {
    pub text: String,
    /// The stored lines that were left out or clipped, in order.
    pub gaps: Vec<RangeInclusive<u64>>,
    /// The filters that were chosen, joined by `+`.
    pub filter: Option<String>,
    pub endings: Endings,
}

fn marker(first: u64, last: u64) -> String {
    if first == last { format!("[line {first} omitted]\n") } else { format!("[lines {first}-{last} omitted]\n") }
}

/// The most that one gap among these lines can cost.
pub fn marker_bytes(lines: &[Line]) -> usize {
    let last = lines.iter().map(|line| line.last).max().unwrap_or(0).max(1);
    marker(last - 1, last).len() + 1
}

/// Writes the reply, within `plan.most_bytes`.
pub fn render(lines: &[Line], plan: &Plan, max_lines: usize) -> Shown {
    let mut shown = select(lines, plan, max_lines);
    close_small_gaps(lines, plan, max_lines, &mut shown);
    let mut counts = vec![0; lines.len()];
    for members in &plan.groups {
        let hidden = members.iter().map(|&member| u64::from(!shown[member]) + lines[member].skipped_alike).sum();
        // The count goes on the line that the first hidden one follows, which is the most like it.
        let followed = members.iter().position(|&member| !shown[member] || lines[member].skipped_alike > 0);
        let (before, after) = members.split_at(followed.map_or(0, |nth| nth + 1));
        before.iter().rev().chain(after).find(|&&member| shown[member]).into_iter().for_each(|&it| counts[it] = hidden);
    }
    let mut rendered = write(lines, plan, &shown, &counts);
    if rendered.text.len() > plan.most_bytes {
        // Only a budget too small for one marker comes to this.
        rendered.text.truncate(rendered.text.floor_char_boundary(plan.most_bytes));
    }
    if rendered.gaps.is_empty() {
        // Rewritten lines need no marker, but the caller must still learn where the originals are.
        let rewritten = lines.iter().zip(&plan.candidates).filter(|(line, it)| it.text != line.text);
        rendered.gaps.extend(rewritten.map(|(line, _)| line.first..=line.last));
    }
    rendered
}

/// For each line, whether it is shown. Lines are taken by score while they fit, with their markers and counts.
fn select(lines: &[Line], plan: &Plan, max_lines: usize) -> Vec<bool> {
    let score = |position: usize| match lines[position].source {
        Source::Output => plan.candidates[position].score,
        Source::Skipped => HIDDEN,
        Source::Lost => Score::MAX,
    };
    let mut order: Vec<usize> = (0..lines.len()).filter(|&position| score(position) > HIDDEN).collect();
    order.sort_by_key(|&position| std::cmp::Reverse(score(position)));
    let mut group_of = vec![None; lines.len()];
    for (number, members) in plan.groups.iter().enumerate().filter(|(_, members)| has_count(lines, members)) {
        members.iter().for_each(|&member| group_of[member] = Some(number));
    }
    let mut is_counted = vec![false; plan.groups.len()];
    let gap_bytes = marker_bytes(lines);
    let mut shown = vec![false; lines.len()];
    let (mut bytes, mut count) = (gap_bytes, 0);
    for position in order {
        let (line, candidate) = (&lines[position], &plan.candidates[position]);
        let is_output = line.source == Source::Output;
        if is_output && count == max_lines {
            break;
        }
        let neighbours = [position.checked_sub(1), Some(position + 1).filter(|&next| next < lines.len())];
        let gaps_beside = neighbours.iter().flatten().filter(|&&neighbour| !shown[neighbour]).count();
        let count_bytes = if group_of[position].is_some_and(|group| !is_counted[group]) { COUNT_BYTES } else { 0 };
        let text_bytes = line.clip(&candidate.text, candidate.width).len() + 1;
        // Showing a line splits its gap in two, shortens it or closes it.
        let grown = bytes + text_bytes + count_bytes + gaps_beside * gap_bytes - gap_bytes;
        let room = if score(position) >= plan.essential { plan.most_bytes } else { plan.background_bytes };
        if grown <= room {
            (shown[position], bytes, count) = (true, grown, count + usize::from(is_output));
            group_of[position].into_iter().for_each(|group| is_counted[group] = true);
        } else if plan.is_contiguous && is_output {
            break;
        }
    }
    shown
}

/// Shows the lines of each gap that would be no longer than its marker.
fn close_small_gaps(lines: &[Line], plan: &Plan, max_lines: usize, shown: &mut [bool]) {
    let mut count = shown.iter().zip(lines).filter(|(shown, line)| **shown && line.source == Source::Output).count();
    let mut in_group = vec![false; lines.len()];
    for members in plan.groups.iter().filter(|members| members.iter().all(|&member| !shown[member])) {
        // No room was set aside for this group's count.
        members.iter().for_each(|&member| in_group[member] = has_count(lines, members));
    }
    for gap in hidden_runs(shown) {
        let bytes: usize = plan.candidates[gap.clone()].iter().map(|candidate| candidate.text.len() + 1).sum();
        if bytes <= marker(lines[gap.start].first, lines[gap.end - 1].last).len()
            && count + gap.len() <= max_lines
            && gap.clone().all(|position| lines[position].is_whole() && !in_group[position])
        {
            count += gap.len();
            shown[gap].fill(true);
        }
    }
}

/// Whether the group stands for more than one line, so that it may need a count.
fn has_count(lines: &[Line], members: &[usize]) -> bool {
    members.len() > 1 || lines[members[0]].skipped_alike > 0
}

fn hidden_runs(shown: &[bool]) -> Vec<Range<usize>> {
    let mut start = 0;
    let runs = shown.chunk_by(|a, b| a == b).filter_map(|run| {
        start += run.len();
        (!run[0]).then_some(start - run.len()..start)
    });
    runs.collect()
}

fn write(lines: &[Line], plan: &Plan, shown: &[bool], counts: &[u64]) -> Shown {
    let mut rendered = Shown::default();
    let mut gaps = hidden_runs(shown).into_iter().peekable();
    for (position, (line, candidate)) in lines.iter().zip(&plan.candidates).enumerate() {
        if let Some(gap) = gaps.next_if(|gap| gap.start == position) {
            let last = lines[gap.end - 1].last;
            rendered.text.push_str(&marker(line.first, last));
            rendered.gaps.push(line.first..=last);
        } else if shown[position] {
            let text = line.clip(&candidate.text, candidate.width);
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
