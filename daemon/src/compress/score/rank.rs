//! Gives each line of a log a score from its severity, its rarity and its position.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::diagnostic::{self, Diagnostic, Extent};
use super::{outliers, repeats, surroundings};
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::filters::Mark;
use crate::compress::formats::ci_job;
use crate::compress::weights::*;
use crate::compress::{layout, template};

pub struct Ranking {
    pub scores: Vec<Score>,
    /// Rows that repeat one another. Those that are not shown are counted on one that is.
    pub groups: Vec<Vec<usize>>,
}

impl Ranking {
    /// Whether most lines are noise or repeats.
    pub fn is_repetitive(&self, rows: &[Row]) -> bool {
        let (mut hidden, mut all) = (0, 0);
        for (row, &score) in rows.iter().zip(&self.scores).filter(|(row, _)| !row.is_blank() && row.claim.is_none()) {
            hidden += u64::from(score == HIDDEN) + row.skipped_alike;
            all += 1 + row.skipped_alike;
        }
        hidden * 100 > all * REPETITIVE_PERCENT
    }

    /// Shows short blocks of similar lines after all. A target such as `make report` may print a table of results
    /// after a tool's log, and its rows look like repeats.
    pub fn unfold_tables(&mut self, rows: &[Row]) {
        for members in &self.groups {
            let first = &rows[members[0]];
            let bytes: usize = members.iter().map(|&member| rows[member].text.len()).sum();
            let differs = members.windows(2).all(|pair| rows[pair[0]].content != rows[pair[1]].content);
            let is_one_block = members[members.len() - 1] - members[0] < members.len();
            if first.mark.is_none() && !first.is_head && is_one_block && differs && bytes <= TABLE_BYTES {
                members.iter().for_each(|&member| self.scores[member] = self.scores[member].max(ORDINARY));
            }
        }
    }
}

struct Ranker<'a> {
    rows: &'a [Row<'a>],
    failed: bool,
    has_failed_record: bool,
    /// Where a CI job's steps are declared failed, or else the last error. Causes come shortly before them.
    verdicts: Vec<usize>,
    /// Where a CI job's steps begin.
    steps: Vec<usize>,
    scores: Vec<Score>,
    groups: Vec<Vec<usize>>,
}

/// Scores the rows. `crashes` are the rows of the records that other lines may explain. `failed` is false only after
/// an exit with 0. `operands` are the names in the command.
pub fn rank(rows: &[Row], crashes: &[Range<usize>], failed: bool, operands: &[String]) -> Ranking {
    let errors = || (0..rows.len()).filter(|&at| rows[at].starts_error());
    let mut verdicts: Vec<usize> = errors().filter(|&at| ci_job::is_verdict(rows[at].content)).collect();
    if verdicts.is_empty() {
        verdicts.extend(errors().next_back());
    }
    let steps = (0..rows.len()).filter(|&at| ci_job::is_step_title(rows[at].content)).collect();
    let has_failed_record = rows.iter().any(|row| row.claim == Some(Severity::Error));
    let mut ranker = Ranker {
        rows,
        failed,
        has_failed_record,
        verdicts,
        steps,
        scores: vec![HIDDEN; rows.len()],
        groups: Vec::new(),
    };
    ranker.score_ordinary_lines(operands);
    let ordinary_groups = ranker.groups.len();
    ranker.score_diagnostics();
    let verdicts = if failed { &ranker.verdicts[..] } else { &[] };
    surroundings::raise(rows, verdicts, &ranker.groups[..ordinary_groups], &mut ranker.scores);
    surroundings::raise_near_crashes(rows, crashes, &mut ranker.scores);
    ranker.score_ends();
    Ranking { scores: ranker.scores, groups: ranker.groups }
}

impl Ranker<'_> {
    fn raise(&mut self, position: usize, score: Score) {
        self.scores[position] = self.scores[position].max(score);
    }

    /// A bonus for coming shortly before a verdict, or before the end if there is none. A penalty for being in a CI
    /// step that passed, or in a job's clean-up.
    fn closeness(&self, position: usize) -> Score {
        let next = self.verdicts.get(self.verdicts.partition_point(|&verdict| verdict < position));
        let next_step = self.steps.get(self.steps.partition_point(|&step| step <= position));
        let is_job = self.verdicts.last().is_some_and(|&last| ci_job::is_verdict(self.rows[last].content));
        let distance = next.unwrap_or(&self.rows.len()) - position;
        match next {
            None if is_job => -PASSED_STEP_PENALTY,
            Some(verdict) if is_job && next_step.is_some_and(|step| step < verdict) => -PASSED_STEP_PENALTY,
            _ => (CLOSENESS_BONUS * CLOSENESS_HALF_LINES / (CLOSENESS_HALF_LINES + distance)) as Score,
        }
    }

    fn score_ordinary_lines(&mut self, operands: &[String]) {
        let rows = self.rows;
        let is_ordinary = |row: &Row| row.is_live() && !row.is_head && row.owner.is_none() && !row.is_in_table;
        let ordinary: Vec<usize> = (0..rows.len()).filter(|&position| is_ordinary(&rows[position])).collect();
        for &position in &ordinary {
            self.scores[position] = ORDINARY + self.closeness(position).max(0);
        }
        (0..rows.len()).filter(|&position| rows[position].is_in_table).for_each(|position| self.raise(position, TABLE));
        for members in repeats::group_repeats(self.rows, &ordinary) {
            let (first, last) = (members[0], members[members.len() - 1]);
            members.iter().for_each(|&member| self.scores[member] = HIDDEN);
            self.scores[first] = EXAMPLE;
            if self.rows[last].content != self.rows[first].content {
                self.scores[last] = EXAMPLE;
            }
            if rows[first].mark.is_none() {
                let contents: Vec<&str> = members.iter().map(|&member| rows[member].content).collect();
                outliers::among(&contents).into_iter().for_each(|nth| self.raise(members[nth], OUTLIER));
            }
            for operand in operands {
                let naming =
                    members.iter().copied().filter(|&member| layout::has_word(self.rows[member].content, operand));
                let naming: Vec<usize> = naming.take(MAX_NAMING_OPERAND + 1).collect();
                if naming.len() <= MAX_NAMING_OPERAND {
                    naming.into_iter().for_each(|member| self.raise(member, NAMES_OPERAND));
                }
            }
            self.groups.push(members);
        }
        let tallies = ordinary.into_iter().filter(|&position| rows[position].is_tally);
        tallies.rev().take(LAST_TALLIES).for_each(|position| self.raise(position, TALLY));
    }

    fn score_diagnostics(&mut self) {
        let has_cause = self.has_failed_record || self.rows.iter().any(|row| row.starts_error() && !row.is_tally);
        let mut bodies = HashSet::default();
        let mut turns: HashMap<u64, usize> = HashMap::default();
        for members in Diagnostic::grouped(self.rows) {
            let (base, allowance) = self.base_score(&self.rows[members[0].head], has_cause);
            let mut extents = diagnostic::extents(self.rows, &members, allowance);
            // The latest of a recurring error is shown, since it says whether the error still happens.
            let (first, last) = (members[0].head, members[members.len() - 1].head);
            if let Some(extent @ Extent::Counted) = extents.last_mut()
                && (base >= ERROR || (base >= TROUBLE && !self.rows[first].is_located))
                && self.rows[first].content != self.rows[last].content
            {
                *extent = Extent::Brief;
            }
            let shown = members.iter().zip(extents).filter(|(_, extent)| *extent != Extent::Counted);
            let turn = turns.entry(template::of_topic(self.rows[first].content)).or_default();
            for (member, mut extent) in shown {
                // When one fault fails many tests, its body is shown once, and only the names of the others.
                if member.long_body_key(self.rows).is_some_and(|key| !bodies.insert(key)) {
                    extent = Extent::Head;
                }
                // Each further diagnostic on a topic scores less, so that all topics are shown before any is repeated.
                let repetition = if *turn == 0 { 0 } else { REPEAT_PENALTY + REPEAT_PENALTY_PER_TURN * *turn };
                *turn += 1;
                let length = self.rows[member.head].content.len() / BYTES_PER_LENGTH_PENALTY;
                let penalty = repetition.min(MAX_REPEAT_PENALTY) + length.min(MAX_LENGTH_PENALTY);
                self.score_diagnostic(member, extent, base + self.closeness(member.head) - penalty as Score);
            }
            self.groups.push(members.iter().map(|member| member.head).collect());
        }
    }

    /// The score and the room for diagnostics like this one. `has_cause` says whether any is labelled as an error.
    fn base_score(&self, head: &Row, has_cause: bool) -> (Score, Allowance) {
        match head.severity {
            Severity::Error | Severity::Trouble if head.is_tally => (FAILING_TALLY, FOR_ERRORS),
            Severity::Error => (ERROR, FOR_ERRORS),
            _ if head.is_tally => (TALLY, FOR_WARNINGS),
            Severity::Trouble if head.is_located && self.failed => (LOCATED_TROUBLE, FOR_CAUSES),
            Severity::Plain if head.is_located && self.failed => (LIKELY_CAUSE, FOR_CAUSES),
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
        for position in diagnostic.brief_body(self.rows).filter(|_| extent != Extent::Head) {
            self.raise(position, score);
        }
        let rows = self.rows;
        for heading in std::iter::successors(rows[diagnostic.head].heading, |&at| rows[at].heading).take(MAX_HEADINGS) {
            if rows[heading].is_live() && rows[heading].owner.is_none() {
                self.raise(heading, score - HEADING_PENALTY);
            }
        }
    }

    fn score_body(&mut self, body: &[usize], head_score: Score) {
        let rows = self.rows;
        // The lines of a comparison or of quoted source never fold: they look alike, but each matters.
        let foldable = body.iter().copied().filter(|&position| {
            !layout::is_difference(rows[position].content) && !layout::is_excerpt(rows[position].content)
        });
        // Paragraphs fold apart, since each may be a stack of its own whose first frames matter.
        let foldable: Vec<usize> = foldable.collect();
        let paragraphs = foldable.chunk_by(|&above, &below| !rows[above..below].iter().any(Row::is_blank));
        let groups: Vec<_> = paragraphs.flat_map(|paragraph| repeats::group_repeats(rows, paragraph)).collect();
        let middles = groups.iter().flat_map(|members| members[..members.len() - 1].iter().skip(LEADING_REPEATS));
        let folded: HashSet<&usize> = middles.collect();
        let shown: Vec<usize> = body.iter().copied().filter(|position| !folded.contains(position)).collect();
        for (nth, &position) in shown.iter().enumerate() {
            let row = &rows[position];
            let is_telling = row.severity > Severity::Plain || layout::is_difference(row.content);
            let score = match nth {
                ..BODY_START_LINES => head_score - BODY_PENALTY - (nth / BODY_LINES_PER_POINT) as Score,
                _ if is_telling || shown.len() - nth <= BODY_END_LINES => head_score - LATE_BODY_PENALTY,
                _ => DEEP_IN_BODY.min(head_score - LATE_BODY_PENALTY),
            };
            self.raise(position, score);
        }
        self.groups.extend(groups);
    }

    /// Raises the first and the last lines, and those that a filter keeps.
    fn score_ends(&mut self) {
        let rows = self.rows;
        let live = || (0..rows.len()).filter(|&position| rows[position].is_live());
        for (nth, position) in live().rev().take(ENDING_LINES).enumerate() {
            if self.scores[position] > HIDDEN || (nth == 0 && rows[position].owner.is_none()) {
                self.raise(position, ENDING - ENDING_PENALTY_PER_LINE * nth as Score);
            }
        }
        live().take(1).for_each(|position| self.raise(position, OPENING));
        for position in live().filter(|&position| rows[position].mark == Some(Mark::Keep)) {
            self.raise(position, if rows[position].is_marked_by_user { KEPT_BY_USER } else { KEPT });
        }
        // With no error to show, the last line is the best clue to where a command stopped, noise or not.
        if rows.iter().all(|row| !row.is_live() && row.claim.is_none())
            || (self.failed && self.verdicts.is_empty() && !self.has_failed_record)
        {
            rows.iter().rposition(|row| !row.is_blank()).into_iter().for_each(|position| self.raise(position, ENDING));
        }
    }
}
