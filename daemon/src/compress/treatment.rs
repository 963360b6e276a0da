//! Chooses between passing output whole, thinning it, ranking it and taking an excerpt.

use std::borrow::Cow;

use super::catalog::Filters;
use super::choice::Choice;
use super::excerpt::{self, Excerpt};
use super::filter::{Filter, Role};
use super::index::Format;
use super::intake::Output;
use super::line::{Kind, Line};
use super::render::{self, HIDDEN, Plan, Rendered};
use super::rows::{self, Row};
use super::severity::Severity;
use super::{json, log, rank};

/// What the caller adds to a reply that has a gap. Leaving out less than this is a loss.
pub const FOOTER_BYTES: usize = 100;
/// An answer is read from its start, so it gets this many times the room of its end.
const START_SHARE: usize = 5;
const MAX_ERRORS_IN_ANSWER: usize = 12;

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
        if choice.role != Role::Answer {
            choice.recognise(catalog, self.lines());
        }
        let shorter = if choice.role == Role::Log { self.log(choice, whole.is_some()) } else { self.trimmed(choice) };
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
            let rewritten =
                self.lines().iter().zip(&plan.candidates).filter(|(_, it)| matches!(it.text, Cow::Owned(_)));
            rendered.gaps.extend(rewritten.map(|(line, _)| line.first..=line.last));
        }
        rendered
    }

    /// `None` for output that fits and is not in the format that its filter expects.
    fn log(&self, choice: &Choice, fits: bool) -> Option<Rendered> {
        let rows = rows::read(self.lines(), &choice.filters);
        let is_understood = !choice.expects_format()
            || choice.filters.iter().any(|filter| filter.limits_lines() || self.is_rewritten_by(filter))
            || rows.iter().any(|row| row.mark.is_some() || (row.is_head && row.is_located));
        let plan = || log::plan(self.lines(), &rows, &choice.filters, self.failed, true, self.budget);
        (is_understood || !fits).then(|| self.render(&plan()))
    }

    fn is_rewritten_by(&self, filter: &Filter) -> bool {
        self.lines().iter().any(|line| matches!(filter.rewrite(Cow::Borrowed(&line.text)), Cow::Owned(_)))
    }

    /// The answer without its filter's progress lines, if that fits.
    fn trimmed(&self, choice: &Choice) -> Option<Rendered> {
        if !choice.expects_format() || !self.lines().iter().all(Line::is_whole) {
            return None;
        }
        let plan = log::plan_trimmed(self.lines(), &rows::read(self.lines(), &choice.filters), &choice.filters);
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
            let mut rendered = self.render(&self.excerpt(self.budget - note.len()).into_plan());
            rendered.text.push_str(&note);
            return rendered;
        }
        let may_be_log = is_over_budget && (is_log_file || !choice.is_known_answer);
        let mut recognised = choice.clone();
        if may_be_log {
            recognised.recognise(catalog, lines);
        }
        let shows_tool = recognised.role == Role::Log;
        recognised.treat_as_log(catalog);
        let filters = if may_be_log { recognised.filters.as_slice() } else { &[] };
        let rows = rows::read(lines, filters);
        let scores = rank::rank(&rows, self.failed).scores;
        let is_repetitive = log::is_repetitive(&rows, &scores);
        let is_flood = lines.iter().any(|line| line.kind == Kind::Skipped);
        if may_be_log && (is_log_file || shows_tool || self.failed || (is_repetitive && has_words(&rows))) {
            let rendered = self.render(&log::plan(lines, &rows, filters, self.failed, false, self.budget));
            *choice = recognised;
            return rendered;
        }
        let mut excerpt = self.excerpt(self.budget);
        let stands_out = |&at: &usize| {
            let is_error = rows[at].is_head && rows[at].severity == Severity::Error;
            scores[at] > HIDDEN && (is_error || (is_repetitive && rank::is_rare(scores[at])))
        };
        let mut outliers: Vec<usize> = (0..lines.len()).filter(stands_out).collect();
        outliers.sort_by_key(|&at| std::cmp::Reverse(scores[at]));
        outliers.truncate(if is_flood { 4 * MAX_ERRORS_IN_ANSWER } else { MAX_ERRORS_IN_ANSWER });
        excerpt.favour(excerpt::tree_roots(lines).chain(outliers));
        self.render(&excerpt.into_plan())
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
