//! The general reducer: gives each line of a log a score from its severity, its rarity and its position.

use foldhash::{HashMap, HashSet};

use super::filter::Mark;
use super::render::{HIDDEN, Score};
use super::repeats::{self, Allowance, Diagnostic, Extent};
use super::rows::Row;
use super::severity::{self, Severity};
use super::{layout, oddities, shape, surroundings};

const ENDING: Score = 125;
const KEPT_BY_USER: Score = 118;
const FAILING_TALLY: Score = 116;
pub const ERROR: Score = 100;
const KEPT: Score = 84;
/// A diagnostic with a location but no label, or the warning that must have failed the command.
const LIKELY_CAUSE: Score = 88;
const TALLY: Score = 80;
/// From here up are errors and what stands close to them.
pub const ALARMING: Score = 75;
const TROUBLE: Score = 72;
const NAMED: Score = 68;
const OPENING: Score = 66;
const WARNING: Score = 56;
/// From here up are all distinct diagnostics.
pub const DIAGNOSTIC: Score = 50;
const DEEP_IN_BODY: Score = 45;
/// Like many other lines, but for a number that stands out.
const ODD: Score = 42;
const ORDINARY: Score = 30;
const SAMPLE: Score = 24;

const ENDING_LINES: usize = 3;
/// How much of a long body counts as its start and as its end.
const BODY_START: usize = 30;
const BODY_END: usize = 8;
const MAX_HEADINGS: usize = 3;
/// A word of the command singles out a repeated line only if no more than this many have it.
const MAX_NAMED: usize = 2;
const WHOLE_FINDINGS: usize = 6;
/// This many similar diagnostics compete with other such crowds for room.
const CROWD: usize = 6;
const LAST_TALLIES: usize = 4;
const TABLE_BYTES: usize = 2_000;

const FOR_ERRORS: Allowance = Allowance { whole: 1_000, brief: 4_000 };
const FOR_CAUSES: Allowance = Allowance { whole: 500, brief: 1_200 };
const FOR_WARNINGS: Allowance = Allowance { whole: 300, brief: 600 };

pub struct Ranking {
    pub scores: Vec<Score>,
    /// Rows that repeat one another. Those that are not shown are counted on one that is.
    pub groups: Vec<Vec<usize>>,
}

impl Ranking {
    /// A target such as `make report` may print its result after a tool's log, and rows of results look alike.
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
    /// Where a CI job's steps are declared failed, or else the last error. Causes come shortly before them.
    verdicts: Vec<usize>,
    /// Where a CI job's steps begin.
    steps: Vec<usize>,
    scores: Vec<Score>,
    groups: Vec<Vec<usize>>,
}

/// `failed` is false only for a command that has exited with 0. `subjects` are the names in that command.
pub fn rank(rows: &[Row], failed: bool, subjects: &[String]) -> Ranking {
    let errors = || (0..rows.len()).filter(|&at| rows[at].is_head && rows[at].severity == Severity::Error);
    let mut verdicts: Vec<usize> = errors().filter(|&at| severity::is_job_verdict(rows[at].content)).collect();
    if verdicts.is_empty() {
        verdicts.extend(errors().next_back());
    }
    let steps = (0..rows.len()).filter(|&at| severity::is_step_title(rows[at].content)).collect();
    let mut ranker = Ranker { rows, failed, verdicts, steps, scores: vec![HIDDEN; rows.len()], groups: Vec::new() };
    ranker.score_ordinary_lines(subjects);
    let ordinary_groups = ranker.groups.len();
    ranker.score_diagnostics();
    let verdicts = if failed { &ranker.verdicts[..] } else { &[] };
    surroundings::raise(rows, verdicts, &ranker.groups[..ordinary_groups], &mut ranker.scores);
    ranker.score_ends();
    Ranking { scores: ranker.scores, groups: ranker.groups }
}

/// Whether a line with this score is more than a sample of many like it.
pub fn is_rare(score: Score) -> bool {
    score > SAMPLE
}

fn names(line: &str, subject: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    line.contains(subject)
        && line
            .match_indices(subject)
            .any(|(at, _)| !line[..at].ends_with(joins) && !line[at + subject.len()..].starts_with(joins))
}

impl Ranker<'_> {
    fn raise(&mut self, position: usize, score: Score) {
        self.scores[position] = self.scores[position].max(score);
    }

    /// Up to 10 for coming shortly before a verdict, or before the end if there is none. Less than nothing for being in
    /// a step that passed, or in a job's clean-up.
    fn closeness(&self, position: usize) -> Score {
        let next = self.verdicts.get(self.verdicts.partition_point(|&verdict| verdict < position));
        let next_step = self.steps.get(self.steps.partition_point(|&step| step <= position));
        let is_job = self.verdicts.last().is_some_and(|&last| severity::is_job_verdict(self.rows[last].content));
        match next {
            None if is_job => -20,
            Some(verdict) if is_job && next_step.is_some_and(|step| step < verdict) => -20,
            _ => (1_500 / (150 + next.unwrap_or(&self.rows.len()) - position)) as Score,
        }
    }

    fn is_ordinary(&self, position: usize) -> bool {
        let row = &self.rows[position];
        row.is_live() && !row.is_head && row.owner.is_none()
    }

    fn score_ordinary_lines(&mut self, subjects: &[String]) {
        let ordinary: Vec<usize> = (0..self.rows.len()).filter(|&position| self.is_ordinary(position)).collect();
        for &position in &ordinary {
            self.scores[position] = ORDINARY + self.closeness(position).max(0);
        }
        let rows = self.rows;
        let last_tallies: Vec<usize> =
            ordinary.iter().rev().copied().filter(|&at| rows[at].is_tally).take(LAST_TALLIES).collect();
        for members in repeats::of_lines(self.rows, &ordinary) {
            let (first, last) = (members[0], members[members.len() - 1]);
            members.iter().for_each(|&member| self.scores[member] = HIDDEN);
            self.scores[first] = SAMPLE;
            if self.rows[last].content != self.rows[first].content {
                self.scores[last] = SAMPLE;
            }
            if rows[first].mark.is_none() {
                let contents: Vec<&str> = members.iter().map(|&member| rows[member].content).collect();
                oddities::among(&contents).into_iter().for_each(|nth| self.raise(members[nth], ODD));
            }
            for subject in subjects {
                let naming = members.iter().copied().filter(|&member| names(self.rows[member].content, subject));
                let naming: Vec<usize> = naming.take(MAX_NAMED + 1).collect();
                if naming.len() <= MAX_NAMED {
                    naming.into_iter().for_each(|member| self.raise(member, NAMED));
                }
            }
            self.groups.push(members);
        }
        last_tallies.into_iter().for_each(|position| self.raise(position, TALLY));
    }

    fn score_diagnostics(&mut self) {
        let diagnostics = Diagnostic::all(self.rows);
        let has_cause = diagnostics
            .iter()
            .map(|it| &self.rows[it.head])
            .any(|head| head.severity == Severity::Error && !head.is_tally);
        let (mut findings, mut accounts) = (0, HashSet::default());
        let mut turns: HashMap<u64, usize> = HashMap::default();
        let groups = repeats::of_diagnostics(self.rows, &diagnostics);
        let crowds = groups.iter().filter(|group| group.len() >= CROWD).count();
        for group in groups {
            let members: Vec<&Diagnostic> = group.iter().map(|&position| &diagnostics[position]).collect();
            let (base, allowance) = self.standing(&self.rows[members[0].head], has_cause);
            let mut extents = repeats::extents(self.rows, &members, allowance.shared_among(crowds));
            // The latest of a recurring error says whether it still happens.
            let (first, last) = (members[0].head, members[members.len() - 1].head);
            if let Some(extent @ Extent::Counted) = extents.last_mut()
                && (base >= ERROR || (base >= TROUBLE && !self.rows[first].is_located))
                && self.rows[first].content != self.rows[last].content
            {
                *extent = Extent::Brief;
            }
            let shown = members.iter().zip(extents).filter(|(_, extent)| *extent != Extent::Counted);
            let turn = turns.entry(shape::of_topic(self.rows[first].content)).or_default();
            for (member, mut extent) in shown {
                // A linter's findings are many and need little explaining.
                if self.rows[first].is_located && base < ERROR {
                    findings += 1;
                    extent = if findings > WHOLE_FINDINGS { Extent::Brief } else { extent };
                }
                // When one fault fails many tests, their names are all that is new.
                if member.account(self.rows).is_some_and(|account| !accounts.insert(account)) {
                    extent = Extent::Head;
                }
                // Every kind of problem gets its turn before any gets a second.
                let repetition = if *turn == 0 { 0 } else { (10 + 4 * *turn).min(40) as Score };
                *turn += 1;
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
            Severity::Trouble if head.is_located && self.failed => (LIKELY_CAUSE + 6, FOR_CAUSES),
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
        for position in diagnostic.gist(self.rows).filter(|_| extent != Extent::Head) {
            self.raise(position, score);
        }
        let rows = self.rows;
        for heading in std::iter::successors(rows[diagnostic.head].heading, |&at| rows[at].heading).take(MAX_HEADINGS) {
            if rows[heading].is_live() && rows[heading].owner.is_none() {
                self.raise(heading, score - 2);
            }
        }
    }

    fn score_body(&mut self, body: &[usize], head_score: Score) {
        let rows = self.rows;
        // Lines of a comparison look alike, but each is a value.
        let foldable = body.iter().copied().filter(|&position| {
            !layout::is_difference(rows[position].content) && !layout::is_excerpt(rows[position].content)
        });
        // Each paragraph may be a stack of its own, whose first frames matter.
        let foldable: Vec<usize> = foldable.collect();
        let paragraphs = foldable.chunk_by(|&above, &below| !rows[above..below].iter().any(Row::is_blank));
        let groups: Vec<_> = paragraphs.flat_map(|paragraph| repeats::of_lines(rows, paragraph)).collect();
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

    fn score_ends(&mut self) {
        let rows = self.rows;
        let live = || (0..rows.len()).filter(|&position| rows[position].is_live());
        for (nth, position) in live().rev().take(ENDING_LINES).enumerate() {
            if self.scores[position] > HIDDEN || (nth == 0 && rows[position].owner.is_none()) {
                self.raise(position, ENDING - 10 * nth as Score);
            }
        }
        live().take(1).for_each(|position| self.raise(position, OPENING));
        for position in live().filter(|&position| rows[position].mark == Some(Mark::Keep)) {
            self.raise(position, if rows[position].is_marked_by_user { KEPT_BY_USER } else { KEPT });
        }
        // With no error to show, the last line is the best clue to where a command stopped, noise or not.
        if live().next().is_none() || (self.failed && self.verdicts.is_empty()) {
            rows.iter().rposition(|row| !row.is_blank()).into_iter().for_each(|position| self.raise(position, ENDING));
        }
    }
}
