//! Chooses how to shorten a command's output, and carries that out.

use super::excerpt::{self, Excerpt};
use super::input::Input;
use super::reason::Reason;
use super::render::{self, Plan, Shown};
use super::{log, shape};
use crate::compress::capture::Listing;
use crate::compress::filters::{Role, Selection};
use crate::compress::formats::json;
use crate::compress::weights::{
    FILE_START_SHARE, FOOTER_BYTES, INDEX_NOTE_DIVISOR, JSON_NOTE_DIVISOR, MAX_FAVOURED, START_SHARE,
};

/// A way to make the reply. Where choosing it took most of the work, it carries the result.
pub enum Strategy<'a> {
    /// All of the output.
    Whole,
    /// Its start and its end, in equal shares. This is what is left with compression off.
    Ends,
    /// The lines that a plan picks: a log's best, or all of an answer but those that its filters name.
    Pick(Box<Plan<'a>>),
    /// An excerpt of a diff, a search or a list of paths, and a note of the files in the rest.
    Index(Listing),
    /// An excerpt of JSON, and this note of its fields.
    Json(String),
    /// The start of a file, the line to go on from, and a short end.
    File,
    /// The start and the end of any other answer, and the lines that stand out between them.
    Excerpt,
}

impl<'a> Strategy<'a> {
    pub fn uncompressed(input: Input) -> Self {
        if input.fits() { Self::Whole } else { Self::Ends }
    }

    /// Chooses by the command and by what the output looks like. The filters of the tools that show in the output are
    /// added to `selection`.
    pub fn choose(input: Input<'a>, selection: &mut Selection) -> Self {
        let (lines, fits) = (input.lines(), input.fits());
        let may_hold_table = selection.role == Role::Runner && fits;
        if selection.role != Role::Answer {
            selection.recognise(lines);
            if input.is_mostly_copies() {
                selection.treat_as_log();
            }
        }
        if selection.role == Role::Log {
            return log::ranked(input, selection, may_hold_table).map_or(Self::Whole, Self::pick);
        }
        let may_be_service = || !selection.holds_answer && shape::is_service_log(lines);
        let may_hold_records = selection.may_hold_records(input.failed) || (fits && may_be_service());
        let around_records = may_hold_records.then(|| log::around_records(input, selection)).flatten();
        if let Some(plan) = around_records.or_else(|| log::trimmed(input, selection)) {
            return Self::pick(plan);
        }
        if fits {
            return Self::Whole;
        }
        let is_table = !input.failed && shape::is_table(lines);
        let is_log_file = selection.views_log_file || (!is_table && shape::is_service_log(lines));
        if !is_log_file
            && !input.fits_budget()
            && let Some(note) = json::note(lines, input.budget / JSON_NOTE_DIVISOR)
        {
            return Self::Json(note);
        }
        // The times in a log look like the line numbers of a search.
        if let Some(listing) = input.output.index.listing()
            && (selection.is_known_answer || !(input.failed || is_log_file))
            && !selection.views_log_file
        {
            return Self::Index(listing);
        }
        if input.fits_budget() {
            // Only the cap on lines is exceeded, so the caller wants the ends.
            return Self::Excerpt;
        }
        if (selection.is_known_answer || is_table) && !is_log_file {
            return if selection.views_file { Self::File } else { Self::Excerpt };
        }
        log::guessed(input, selection, is_log_file).map_or(Self::Excerpt, Self::pick)
    }

    fn pick(plan: Plan<'a>) -> Self {
        Self::Pick(Box::new(plan))
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Whole => "whole",
            Self::Ends => "start and end",
            Self::Pick(_) => "records and picked lines",
            Self::Index(_) => "excerpt with a list of files",
            Self::Json(_) => "excerpt with an outline of the JSON",
            Self::File => "start of a file",
            Self::Excerpt => "excerpt",
        }
    }

    /// Writes the reply. Output that fits stays whole unless shortening it pays for the caller's footer.
    pub fn apply(self, input: Input) -> Shown {
        let (strategy, may_pass) = (self.name(), matches!(self, Self::Pick(_)) && input.fits());
        let shown = Shown { strategy, ..self.write(input) };
        if may_pass && shown.text.len() + FOOTER_BYTES >= input.bytes() {
            let strategy = "whole, since shortening would save too little";
            return Shown { strategy, digest: shown.digest, ..Self::Whole.write(input) };
        }
        shown
    }

    fn write(self, input: Input) -> Shown {
        let Input { budget, max_lines, explains, .. } = input;
        let lines = input.lines();
        let leaving = |note_bytes: usize| Excerpt::ends(lines, budget - note_bytes, max_lines, START_SHARE);
        match self {
            Self::Whole => {
                let mut text: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
                text.truncate(input.bytes());
                let reason = |line| Reason { is_kept: true, ..Reason::of(line, "all of the output is shown") };
                Shown { text, reasons: lines.iter().filter(|_| explains).map(reason).collect(), ..Shown::default() }
            }
            Self::Ends => Excerpt::ends(lines, budget, max_lines, 1).render(explains),
            Self::Pick(plan) => render::render(lines, &plan, max_lines),
            Self::File => {
                let note = |line: u64| format!("[to read on, start at line {line}]\n");
                let room = budget.saturating_sub(note(lines.last().map_or(0, |line| line.last)).len());
                let mut excerpt = Excerpt::ends(lines, room, max_lines, FILE_START_SHARE);
                excerpt.favour(excerpt::complaints(lines).filter(|_| input.failed).take(MAX_FAVOURED));
                let shown = excerpt.render(explains);
                let note = shown.gaps.first().filter(|_| room > 0).map(|gap| note(*gap.start())).unwrap_or_default();
                Shown { text: shown.text + &note, ..shown }
            }
            Self::Index(listing) => {
                let index = &input.output.index;
                let mut excerpt = leaving(index.note(&[0..=u64::MAX], budget / INDEX_NOTE_DIVISOR).len());
                if listing == Listing::Diff {
                    excerpt.share_among(&index.first_lines());
                } else {
                    excerpt.favour(excerpt::complaints(lines).take(MAX_FAVOURED));
                }
                let shown = excerpt.render(explains);
                let note = index.note(&shown.gaps, budget - shown.text.len());
                Shown { text: shown.text + &note, ..shown }
            }
            Self::Json(note) => {
                let mut excerpt = leaving(note.len());
                if input.failed {
                    excerpt.favour(excerpt::notable_lines(input));
                }
                let shown = excerpt.render(explains);
                Shown { text: shown.text + &note, ..shown }
            }
            Self::Excerpt => {
                let mut excerpt = leaving(0);
                excerpt.favour(excerpt::tree_roots(lines).chain(excerpt::notable_lines(input)));
                excerpt.render(explains)
            }
        }
    }
}
