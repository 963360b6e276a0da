//! The general reducer: gives each line of a log a score from its severity, its rarity and its position.

use super::filter::Mark;
use super::layout;
use super::render::{ESSENTIAL, HIDDEN, Score};
use super::repeats::{self, Allowance, Diagnostic, Extent};
use super::rows::Row;
use super::severity::Severity;

const ENDING: Score = 125;
const KEPT: Score = 118;
const FAILING_TALLY: Score = 116;
const ERROR: Score = 100;
/// A diagnostic with a location but no label, or the warning that must have failed the command.
const LIKELY_CAUSE: Score = 88;
const TALLY: Score = 80;
const TROUBLE: Score = 72;
const OPENING: Score = 66;
const WARNING: Score = 56;
const DEEP_IN_BODY: Score = 45;
const ORDINARY: Score = 30;
const SAMPLE: Score = 24;

const ENDING_LINES: usize = 3;
/// How much of a long body counts as its start and as its end.
const BODY_START: usize = 30;
const BODY_END: usize = 8;
const NEAR_LINES: usize = 12;
const VERDICT_LINES: usize = 24;

const FOR_ERRORS: Allowance = Allowance { whole: 1_000, brief: 4_000 };
const FOR_CAUSES: Allowance = Allowance { whole: 500, brief: 1_200 };
const FOR_WARNINGS: Allowance = Allowance { whole: 300, brief: 600 };

pub struct Ranking {
    pub scores: Vec<Score>,
    /// Rows that repeat one another. Those that are not shown are counted on the first that is.
    pub groups: Vec<Vec<usize>>,
}

struct Ranker<'a> {
    rows: &'a [Row<'a>],
    failed: bool,
    last_error: Option<usize>,
    scores: Vec<Score>,
    groups: Vec<Vec<usize>>,
}

/// `failed` is false only for a command that has exited with 0.
pub fn rank(rows: &[Row], failed: bool) -> Ranking {
    let last_error = rows.iter().rposition(|row| row.is_head && row.severity == Severity::Error);
    let mut ranker = Ranker { rows, failed, last_error, scores: vec![HIDDEN; rows.len()], groups: Vec::new() };
    ranker.score_ordinary_lines();
    ranker.score_diagnostics();
    ranker.score_surroundings();
    ranker.score_ends();
    Ranking { scores: ranker.scores, groups: ranker.groups }
}

/// Whether a line with this score is more than a sample of many like it.
pub fn is_rare(score: Score) -> bool {
    score > SAMPLE
}

impl Ranker<'_> {
    fn raise(&mut self, position: usize, score: Score) {
        self.scores[position] = self.scores[position].max(score);
    }

    /// Up to 10 for being close to where the log last reported an error, or else to its end.
    fn closeness(&self, position: usize) -> Score {
        let focus = self.last_error.unwrap_or(self.rows.len());
        let distance = if position > focus { (position - focus) * 4 } else { focus - position };
        (1_500 / (150 + distance)) as Score
    }

    fn is_ordinary(&self, position: usize) -> bool {
        let row = &self.rows[position];
        row.is_live() && !row.is_head && row.owner.is_none()
    }

    fn score_ordinary_lines(&mut self) {
        let ordinary: Vec<usize> = (0..self.rows.len()).filter(|&position| self.is_ordinary(position)).collect();
        for &position in &ordinary {
            let base = if self.rows[position].is_tally { TALLY } else { ORDINARY };
            self.scores[position] = base + self.closeness(position);
        }
        for members in repeats::of_lines(self.rows, &ordinary) {
            let (first, last) = (members[0], members[members.len() - 1]);
            let last_score = if self.rows[last].is_tally { TALLY } else { SAMPLE };
            members.iter().for_each(|&member| self.scores[member] = HIDDEN);
            self.scores[first] = SAMPLE;
            if self.rows[last].content != self.rows[first].content {
                self.scores[last] = last_score;
            }
            self.groups.push(members);
        }
    }

    fn score_diagnostics(&mut self) {
        let diagnostics = Diagnostic::all(self.rows);
        let has_cause = diagnostics
            .iter()
            .map(|it| &self.rows[it.head])
            .any(|head| head.severity == Severity::Error && !head.is_tally);
        for group in repeats::of_diagnostics(self.rows, &diagnostics) {
            let members: Vec<&Diagnostic> = group.iter().map(|&position| &diagnostics[position]).collect();
            let (base, allowance) = self.standing(&self.rows[members[0].head], has_cause);
            let mut extents = repeats::extents(self.rows, &members, allowance);
            // The latest of a recurring error says whether it still happens.
            let (first, last) = (members[0].head, members[members.len() - 1].head);
            if let Some(extent @ Extent::Counted) = extents.last_mut()
                && base >= ERROR
                && self.rows[first].content != self.rows[last].content
            {
                *extent = Extent::Brief;
            }
            let shown = members.iter().zip(extents).filter(|(_, extent)| *extent != Extent::Counted);
            for (nth, (member, extent)) in shown.enumerate() {
                // Every kind of problem gets its turn before any gets a second.
                let repetition = if nth == 0 { 0 } else { (11 + nth).min(24) as Score };
                let wordiness = (self.rows[member.head].content.len() / 150).min(6) as Score;
                self.score_diagnostic(member, extent, base + self.closeness(member.head) - repetition - wordiness);
            }
            self.groups.push(members.iter().map(|member| member.head).collect());
        }
    }

    fn standing(&self, head: &Row, has_cause: bool) -> (Score, Allowance) {
        match head.severity {
            Severity::Error | Severity::Trouble if head.is_tally => (FAILING_TALLY, FOR_ERRORS),
            Severity::Error => (ERROR, FOR_ERRORS),
            _ if head.is_tally => (TALLY, FOR_WARNINGS),
            Severity::Trouble | Severity::Plain if head.is_located && self.failed => (LIKELY_CAUSE, FOR_CAUSES),
            _ if self.failed && !has_cause => (LIKELY_CAUSE, FOR_CAUSES),
            Severity::Trouble => (TROUBLE, FOR_CAUSES),
            Severity::Warning | Severity::Plain => (WARNING, FOR_WARNINGS),
        }
    }

    fn score_diagnostic(&mut self, diagnostic: &Diagnostic, extent: Extent, score: Score) {
        self.raise(diagnostic.head, score);
        if extent == Extent::Whole {
            self.score_body(&diagnostic.body, score);
        }
        for position in diagnostic.gist(self.rows) {
            self.raise(position, score - 1);
        }
        // The file or suite that an indented diagnostic stands under.
        let mut indent = self.rows[diagnostic.head].indent;
        for position in (0..diagnostic.head).rev().take(300) {
            let row = &self.rows[position];
            if indent == 0 {
                break;
            } else if !row.is_blank() && row.indent < indent && !(row.is_head && row.is_located) {
                indent = row.indent;
                if row.is_live() && row.owner.is_none() {
                    self.raise(position, score - 2);
                }
            }
        }
    }

    fn score_body(&mut self, body: &[usize], head_score: Score) {
        let rows = self.rows;
        // Lines of a comparison look alike, but each is a value.
        let foldable = body.iter().copied().filter(|&position| {
            !layout::is_difference(rows[position].content) && !layout::is_excerpt(rows[position].content)
        });
        let groups = repeats::of_lines(rows, &foldable.collect::<Vec<_>>());
        let mut folded: Vec<usize> =
            groups.iter().flat_map(|members| &members[3.min(members.len() - 1)..members.len() - 1]).copied().collect();
        folded.sort_unstable();
        let shown: Vec<usize> =
            body.iter().copied().filter(|position| folded.binary_search(position).is_err()).collect();
        for (nth, &position) in shown.iter().enumerate() {
            let row = &rows[position];
            let is_telling = row.severity > Severity::Plain || layout::is_difference(row.content);
            let score = match nth {
                ..BODY_START => head_score - 6 - (nth / 2) as Score,
                _ if is_telling || shown.len() - nth <= BODY_END => head_score - 22,
                _ => DEEP_IN_BODY.min(head_score - 22),
            };
            self.raise(position, score);
        }
        self.groups.extend(groups);
    }

    /// What stands around an error often explains it, even when it is not indented under it.
    fn score_surroundings(&mut self) {
        let rows = self.rows;
        let live: Vec<usize> = (0..rows.len()).filter(|&at| rows[at].is_live() && rows[at].owner.is_none()).collect();
        let scores = self.scores.clone();
        for (nth, &head) in live.iter().enumerate() {
            let is_verdict = self.failed && Some(head) == self.last_error;
            if !rows[head].is_head || (scores[head] < ESSENTIAL && !is_verdict) {
                continue;
            }
            let score = if is_verdict { ERROR + 10 } else { scores[head].min(ERROR + 10) };
            let (reach, slope) = if is_verdict { (VERDICT_LINES, 1) } else { (NEAR_LINES, 3) };
            let before = live[..nth].iter().rev().take(reach).zip((0..).step_by(slope));
            let after = live[nth + 1..].iter().take(NEAR_LINES).zip((0..).step_by(3));
            for (&position, distance) in before.chain(after) {
                // A repeated line just above an error may name the step that failed.
                let names_step =
                    position + 1 == head && rows[head].severity == Severity::Error && self.is_ordinary(position);
                if is_rare(scores[position]) || names_step {
                    self.raise(position, score - 12 - distance);
                }
            }
        }
    }

    fn score_ends(&mut self) {
        let rows = self.rows;
        let live = || (0..rows.len()).filter(|&position| rows[position].is_live());
        for (nth, position) in live().rev().take(ENDING_LINES).enumerate() {
            if self.scores[position] > HIDDEN || (nth == 0 && rows[position].owner.is_none()) {
                self.raise(position, ENDING - 10 * nth as Score);
            }
        }
        live().take(1).for_each(|position| self.raise(position, OPENING));
        live()
            .filter(|&position| rows[position].mark == Some(Mark::Keep))
            .for_each(|position| self.raise(position, KEPT));
        // With no error to show, the last line is the best clue to where a command stopped, noise or not.
        if live().next().is_none() || (self.failed && self.last_error.is_none()) {
            rows.iter().rposition(|row| !row.is_blank()).into_iter().for_each(|position| self.raise(position, ENDING));
        }
    }
}
