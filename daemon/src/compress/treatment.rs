//! Chooses between passing output whole, thinning it, ranking it and taking an excerpt.

use std::borrow::Cow;

use super::catalog::Filters;
use super::choice::Choice;
use super::excerpt::{self, Excerpt};
use super::filter::{Mark, Role};
use super::index::Format;
use super::intake::Output;
use super::line::{Kind, Line};
use super::log::Footing;
use super::render::{self, HIDDEN, Plan, Rendered};
use super::rows::{self, Row};
use super::severity::Severity;
use super::{json, log, rank};

/// What the caller adds to a reply that has a gap. Leaving out less than this is a loss.
pub const FOOTER_BYTES: usize = 100;
/// An answer is read from its start, so it gets this many times the room of its end.
const START_SHARE: usize = 5;
const MAX_OUTLIERS: usize = 16;

pub struct Treatment<'a> {
    pub output: &'a Output,
    pub budget: usize,
    pub max_lines: usize,
    pub failed: bool,
}

impl Treatment<'_> {
    /// With compression off: everything, or else the start and the end.
    pub fn uncompressed(&self) -> Rendered {
        let ends = || Excerpt::ends(self.lines(), self.budget, self.max_lines, 1).into_plan();
        self.whole().unwrap_or_else(|| self.render(&ends()))
    }

    pub fn compressed<'a>(&self, catalog: &'a Filters, choice: &mut Choice<'a>) -> Rendered {
        let whole = self.whole();
        let may_hold_data = choice.role == Role::Runner && whole.is_some();
        if choice.role != Role::Answer {
            choice.recognise(catalog, self.lines());
            if self.mostly_repeats() {
                choice.treat_as_log(catalog);
            }
        }
        let shorter = match choice.role {
            Role::Log => self.log(choice, whole.is_some(), may_hold_data),
            _ => self.trimmed(choice),
        };
        match (whole, shorter) {
            (Some(whole), Some(shorter)) if shorter.text.len() + FOOTER_BYTES < whole.text.len() => shorter,
            (Some(whole), _) => whole,
            (None, Some(shorter)) => shorter,
            (None, None) => self.over_cap(catalog, choice),
        }
    }

    fn lines(&self) -> &[Line] {
        &self.output.lines
    }

    fn whole(&self) -> Option<Rendered> {
        let lines = self.lines();
        let bytes: usize = lines.iter().map(|line| line.text.len() + 1).sum();
        let bytes = bytes.saturating_sub(usize::from(!self.output.ends_in_newline));
        let count = lines.iter().filter(|line| line.kind == Kind::Text).count();
        (bytes <= self.budget && count <= self.max_lines && lines.iter().all(Line::is_whole)).then(|| {
            let mut text: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
            text.truncate(bytes);
            Rendered { text, gaps: Vec::new() }
        })
    }

    fn render(&self, plan: &Plan) -> Rendered {
        let mut rendered = render::render(self.lines(), plan, self.max_lines);
        if rendered.gaps.is_empty() {
            // Rewritten lines need no marker, but the caller must still learn where the originals are.
            let rewritten = self.lines().iter().zip(&plan.candidates).filter(|(line, it)| it.text != line.text);
            rendered.gaps.extend(rewritten.map(|(line, _)| line.first..=line.last));
        }
        rendered
    }

    /// `None` for output that fits and is not in the format that its filter expects.
    fn log(&self, choice: &Choice, fits: bool, may_hold_data: bool) -> Option<Rendered> {
        let texts = rows::rewritten(self.lines(), &choice.filters);
        let rows = rows::read(self.lines(), &texts, &choice.filters, Role::Log);
        let is_read = rows.iter().any(|row| row.mark.is_some() || (row.is_head && row.is_located))
            || texts.iter().any(|text| matches!(text, Cow::Owned(_)))
            || choice.filters.iter().any(|filter| filter.limits_lines());
        let footing = match (is_read || !fits, choice.expects_format()) {
            (true, _) => Footing::Known,
            (false, true) if !self.mostly_repeats() => return None,
            (false, _) => Footing::Unread,
        };
        let mut ranking = rank::rank(&rows, self.failed, &choice.subjects);
        if may_hold_data {
            ranking.unfold_tables(&rows);
        }
        Some(self.render(&log::plan(self.lines(), &rows, choice, ranking, footing, self.budget)))
    }

    /// Counting equal lines loses nothing in any format.
    fn mostly_repeats(&self) -> bool {
        let lines = self.lines();
        lines.windows(2).filter(|pair| pair[0].text == pair[1].text).count() > lines.len() / 2
    }

    /// The answer without its filter's progress lines, if that fits.
    fn trimmed(&self, choice: &Choice) -> Option<Rendered> {
        if !choice.expects_format() || !self.lines().iter().all(Line::is_whole) {
            return None;
        }
        let texts = rows::rewritten(self.lines(), &choice.filters);
        let rows = rows::read(self.lines(), &texts, &choice.filters, Role::Answer);
        let plan = log::plan_trimmed(&rows, &choice.filters);
        let count = plan.candidates.iter().filter(|candidate| candidate.score > HIDDEN).count();
        Some(self.render(&plan)).filter(|rendered| rendered.text.len() <= self.budget && count <= self.max_lines)
    }

    /// Output over a cap that no filter calls a log. What it looks like decides.
    fn over_cap<'a>(&self, catalog: &'a Filters, choice: &mut Choice<'a>) -> Rendered {
        let lines = self.lines();
        let is_over_budget = Self { max_lines: usize::MAX, ..*self }.whole().is_none();
        let is_log_file = choice.views_log_file || log::has_log_levels(lines);
        let format = self.output.index.format();
        if format != Format::Other && (choice.is_known_answer || !self.failed) && !choice.views_log_file {
            return self.indexed(format);
        }
        if let Some(note) = (is_over_budget && !is_log_file).then(|| json::note(lines, self.budget / 8)).flatten() {
            let mut excerpt = self.excerpt(self.budget - note.len());
            if self.failed {
                excerpt.favour(self.outliers().into_iter());
            }
            let mut rendered = self.render(&excerpt.into_plan());
            rendered.text.push_str(&note);
            return rendered;
        }
        if is_over_budget
            && (is_log_file || !choice.is_known_answer)
            && let Some(rendered) = self.guessed_log(catalog, choice, is_log_file)
        {
            return rendered;
        }
        let mut excerpt = self.excerpt(self.budget);
        excerpt.favour(excerpt::tree_roots(lines).chain(self.outliers()));
        self.render(&excerpt.into_plan())
    }

    /// `None` unless the output reads as a log.
    fn guessed_log<'a>(&self, catalog: &'a Filters, choice: &mut Choice<'a>, is_log_file: bool) -> Option<Rendered> {
        let mut guess = choice.clone();
        guess.recognise(catalog, self.lines());
        let shows_tool = guess.role == Role::Log;
        guess.treat_as_log(catalog);
        let texts = rows::rewritten(self.lines(), &guess.filters);
        let mut rows = rows::read(self.lines(), &texts, &guess.filters, Role::Log);
        // What a tool's own caller wants to read is a side issue in the log of a whole job.
        rows.iter_mut()
            .filter(|row| row.mark == Some(Mark::Keep) && !row.is_marked_by_user)
            .for_each(|row| row.mark = None);
        let ranking = rank::rank(&rows, self.failed, &guess.subjects);
        let is_progress = || log::is_repetitive(&rows, &ranking.scores) && has_words(&rows);
        // A failure beside `cat` does not make the file a log.
        let is_failure = self.failed && !guess.holds_answer;
        (is_log_file || shows_tool || is_failure || is_progress()).then(|| *choice = guess)?;
        Some(self.render(&log::plan(self.lines(), &rows, choice, ranking, Footing::Guessed, self.budget)))
    }

    /// The errors in an answer and, if most of its lines are alike, the ones that are not. Best first.
    fn outliers(&self) -> Vec<usize> {
        let texts = rows::rewritten(self.lines(), &[]);
        let rows = rows::read(self.lines(), &texts, &[], Role::Answer);
        let scores = rank::rank(&rows, self.failed, &[]).scores;
        let is_repetitive = log::is_repetitive(&rows, &scores);
        let stands_out = |&at: &usize| {
            let head = &rows[rows[at].owner.unwrap_or(at)];
            rank::is_rare(scores[at]) && (is_repetitive || (head.is_head && head.severity == Severity::Error))
        };
        let mut outliers: Vec<usize> = (0..rows.len()).filter(stands_out).collect();
        outliers.sort_by_key(|&at| std::cmp::Reverse(scores[at]));
        outliers.truncate(MAX_OUTLIERS);
        outliers
    }

    fn excerpt(&self, budget: usize) -> Excerpt<'_> {
        Excerpt::ends(self.lines(), budget, self.max_lines, START_SHARE)
    }

    /// An excerpt, and a note of the files in the rest.
    fn indexed(&self, format: Format) -> Rendered {
        let index = &self.output.index;
        let room = index.note(&[0..=u64::MAX], self.budget / 4).len();
        let mut excerpt = self.excerpt(self.budget - room);
        if format == Format::Diff {
            excerpt.share_among(&index.first_lines());
        } else {
            excerpt.favour(excerpt::complaints(self.lines()).take(MAX_OUTLIERS));
        }
        let mut rendered = self.render(&excerpt.into_plan());
        let note = index.note(&rendered.gaps, self.budget - rendered.text.len());
        rendered.text.push_str(&note);
        rendered
    }
}

/// Progress is told in words; rows of bare numbers or names are data.
fn has_words(rows: &[Row]) -> bool {
    let is_word = |token: &str| token.len() > 1 && token.trim_end_matches(':').chars().all(char::is_alphabetic);
    2 * rows.iter().filter(|row| row.content.contains(' ') && row.content.split(' ').any(is_word)).count() > rows.len()
}
