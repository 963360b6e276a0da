//! Plans the reply for an answer that is over a cap. Every line shown is as it was printed.

use super::input::Input;
use super::marker;
use super::reading::Reading;
use super::reason::Reason;
use super::render::{self, Candidate, Plan, Shown};
use crate::compress::annotate;
use crate::compress::capture::{CLIP_MARKER_BYTES, Line, Source};
use crate::compress::failure::{self, Severity};
use crate::compress::filters::Role;
use crate::compress::weights::{self, HIDDEN, Score};

/// The score at an end of the output. From there scores count down, by the byte or by the line.
const TOP: Score = Score::MAX / 2;
/// Just under the last line, which scores `TOP`, and the first, which scores one less.
const FAVOURED: Score = TOP - 2;

pub struct Excerpt<'a> {
    lines: &'a [Line],
    budget: usize,
    max_lines: usize,
    width: usize,
    scores: Vec<Score>,
}

impl<'a> Excerpt<'a> {
    /// The start and the end, with `start_share` times as much of the start.
    pub fn ends(lines: &'a [Line], budget: usize, max_lines: usize, start_share: usize) -> Self {
        let width = width(lines, budget, max_lines);
        let mut excerpt = Self { lines, budget, max_lines, width, scores: vec![HIDDEN; lines.len()] };
        // If the cap on lines is the tighter one, the two ends take turns, a line each.
        let by_lines = max_lines < lines.len() && (0..max_lines).map(|at| excerpt.size(at)).sum::<usize>() < budget;
        let end_cost = if by_lines { 1 } else { start_share };
        excerpt.count_down((0..lines.len()).rev(), 0, |size| if by_lines { 2 } else { size * end_cost });
        excerpt.count_down(0..lines.len(), 1, |size| if by_lines { 2 } else { size });
        excerpt
    }

    /// Shows the start of every section, so that one huge file in a diff does not crowd out the others.
    pub fn share_among(&mut self, first_lines: &[u64]) {
        if first_lines.len() > weights::MAX_SHARING_FILES
            || first_lines.len() > self.max_lines / weights::LEAST_LINES_PER_FILE
        {
            return;
        }
        for first in first_lines {
            if let Ok(start) = self.lines.binary_search_by_key(first, |line| line.first) {
                self.count_down(start..self.lines.len(), 1, |size| size);
            }
        }
    }

    /// Puts these lines, best first, ahead of all but the first and the last, within their share of each cap.
    pub fn favour(&mut self, positions: impl Iterator<Item = usize>) {
        let gap_bytes = marker::gap_bytes(self.lines);
        let mut room = self.budget / weights::FAVOURED_DIVISOR;
        for position in positions.take(self.max_lines / weights::FAVOURED_DIVISOR) {
            if let Some(left) = room.checked_sub(self.size(position) + gap_bytes) {
                self.scores[position] = self.scores[position].max(FAVOURED);
                room = left;
            }
        }
    }

    pub fn render(self, explains: bool) -> Shown {
        let candidate = |(position, line): (usize, &'a Line)| {
            let width = if line.source == Source::Lost { usize::MAX } else { self.width };
            Candidate { position, text: line.text.as_str().into(), score: self.scores[position], width }
        };
        let candidates = self.lines.iter().enumerate().map(candidate).collect();
        let why = |score| {
            if score == FAVOURED { "stands out from the rest" } else { "by its distance from the start and the end" }
        };
        let reasons =
            self.lines.iter().zip(&self.scores).filter(|_| explains).map(|(line, &it)| Reason::of(line, why(it)));
        let plan = Plan { is_contiguous: true, reasons: reasons.collect(), ..Plan::new(candidates, self.budget) };
        render::render(self.lines, &plan, self.max_lines)
    }

    fn size(&self, position: usize) -> usize {
        self.lines[position].text.len().min(self.width) + 1
    }

    /// Scores a run of lines, each lower than the one before by the `cost` of that one's size.
    fn count_down(&mut self, positions: impl Iterator<Item = usize>, mut spent: usize, cost: impl Fn(usize) -> usize) {
        let lines = self.lines;
        for position in positions.take_while(|&position| lines[position].source != Source::Skipped) {
            let score = TOP - Score::try_from(spent).unwrap_or(TOP).min(TOP - 1);
            self.scores[position] = self.scores[position].max(score);
            spent += cost(self.size(position));
        }
    }
}

/// The widest that lines can be if all are to fit; where there are too many for that, a fair width.
fn width(lines: &[Line], budget: usize, max_lines: usize) -> usize {
    let room = budget.saturating_sub(2 * marker::gap_bytes(lines));
    let fits = |width: usize| {
        let size = |line: &Line| {
            let is_clipped = line.text.len() > width || line.cut.bytes > 0;
            line.text.len().min(width) + 1 + if is_clipped { CLIP_MARKER_BYTES } else { 0 }
        };
        let half = max_lines.div_ceil(2).min(lines.len());
        let rest = &lines[half..];
        lines[..half].iter().chain(rest.iter().rev().take(half)).map(size).sum::<usize>() <= room
    };
    // However small the budget, the first and the last line both fit.
    let half_room = (room / 2).saturating_sub(CLIP_MARKER_BYTES + 1);
    let (mut low, mut high) = (weights::LEAST_WIDTH.min(half_room), room);
    if !fits(low) {
        return low.max(room / weights::LONG_LINE_DIVISOR).min(half_room);
    }
    while low < high {
        let middle = low + (high - low).div_ceil(2);
        (low, high) = if fits(middle) { (middle, high) } else { (low, middle - 1) };
    }
    low
}

/// The top-level entries of a tree drawn as `npm ls`, `cargo tree` and `tree` draw it.
pub fn tree_roots(lines: &[Line]) -> impl Iterator<Item = usize> {
    let is_root = |line: &Line| ["├", "└", "+-- ", "`-- ", "|-- "].iter().any(|branch| line.text.starts_with(branch));
    (0..lines.len()).filter(move |&position| is_root(&lines[position]))
}

/// What a program says of itself amid its results, such as `grep: secrets: Permission denied`.
pub fn complaints(lines: &[Line]) -> impl Iterator<Item = usize> {
    let is_complaint = |line: &str| {
        line.split_once(": ").is_some_and(|(program, _)| program.bytes().all(|byte| byte.is_ascii_lowercase()))
            && failure::severity(line) > Severity::Plain
    };
    (0..lines.len()).filter(move |&position| is_complaint(&lines[position].text))
}

/// The errors in an answer and, if most of its lines are alike, the ones that are not. Best first.
pub fn notable_lines(input: Input) -> impl Iterator<Item = usize> {
    let texts = annotate::rewrite(input.lines(), &[]);
    let reading = Reading::of(input, &texts, &[], Role::Answer);
    let (ranking, rows) = (reading.rank(input, &[]), reading.rows);
    let is_repetitive = ranking.is_repetitive(&rows);
    let stands_out = |&at: &usize| {
        ranking.scores[at] > weights::EXAMPLE && (is_repetitive || rows[rows[at].owner.unwrap_or(at)].starts_error())
    };
    let mut notable: Vec<usize> = (0..rows.len()).filter(stands_out).collect();
    notable.sort_by_key(|&at| std::cmp::Reverse(ranking.scores[at]));
    notable.into_iter().take(weights::MAX_FAVOURED)
}
