//! Chooses how to shorten a command's output, and carries that out.

use super::excerpt::{self, Excerpt};
use super::input::Input;
use super::log;
use super::render::{self, Plan, Shown};
use crate::compress::capture::Listing;
use crate::compress::filters::{Role, Selection};
use crate::compress::formats::json;
use crate::compress::weights::{FOOTER_BYTES, INDEX_NOTE_DIVISOR, JSON_NOTE_DIVISOR, MAX_FAVOURED, START_SHARE};

/// A way to make the reply. Where choosing it took most of the work, it carries the result.
pub enum Strategy<'a> {
    /// All of the output.
    Whole,
    /// Its start and its end, in equal shares. This is what is left with compression off.
    Ends,
    /// The lines that a plan picks: a log's best, or all of an answer but those that its filters name.
    Pick(Plan<'a>),
    /// An excerpt of a diff, a search or a list of paths, and a note of the files in the rest.
    Index(Listing),
    /// An excerpt of JSON, and this note of its fields.
    Json(String),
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
            return log::ranked(input, selection, may_hold_table).map_or(Self::Whole, Self::Pick);
        }
        if let Some(plan) = log::trimmed(input, selection) {
            return Self::Pick(plan);
        }
        if fits {
            return Self::Whole;
        }
        if let Some(listing) = input.output.index.listing()
            && (selection.is_known_answer || !input.failed)
            && !selection.views_log_file
        {
            return Self::Index(listing);
        }
        if input.fits_budget() {
            // Only the cap on lines is exceeded, so the caller wants the ends.
            return Self::Excerpt;
        }
        let is_log_file = selection.views_log_file || log::has_levels(lines);
        if !is_log_file && let Some(note) = json::note(lines, input.budget / JSON_NOTE_DIVISOR) {
            return Self::Json(note);
        }
        if selection.is_known_answer && !is_log_file {
            return Self::Excerpt;
        }
        log::guessed(input, selection, is_log_file).map_or(Self::Excerpt, Self::Pick)
    }

    /// Writes the reply. Output that fits stays whole unless shortening it pays for the caller's footer.
    pub fn apply(self, input: Input) -> Shown {
        let Input { budget, max_lines, .. } = input;
        let lines = input.lines();
        let leaving = |note_bytes: usize| Excerpt::ends(lines, budget - note_bytes, max_lines, START_SHARE);
        match self {
            Self::Whole => {
                let mut text: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
                text.truncate(input.bytes());
                Shown { text, ..Shown::default() }
            }
            Self::Ends => Excerpt::ends(lines, budget, max_lines, 1).render(),
            Self::Pick(plan) => {
                let shorter = render::render(lines, &plan, max_lines);
                let gains = shorter.text.len() + FOOTER_BYTES < input.bytes();
                if gains || !input.fits() { shorter } else { Self::Whole.apply(input) }
            }
            Self::Index(listing) => {
                let index = &input.output.index;
                let mut excerpt = leaving(index.note(&[0..=u64::MAX], budget / INDEX_NOTE_DIVISOR).len());
                if listing == Listing::Diff {
                    excerpt.share_among(&index.first_lines());
                } else {
                    excerpt.favour(excerpt::complaints(lines).take(MAX_FAVOURED));
                }
                let shown = excerpt.render();
                let note = index.note(&shown.gaps, budget - shown.text.len());
                Shown { text: shown.text + &note, ..shown }
            }
            Self::Json(note) => {
                let mut excerpt = leaving(note.len());
                if input.failed {
                    excerpt.favour(excerpt::notable_lines(input));
                }
                let shown = excerpt.render();
                Shown { text: shown.text + &note, ..shown }
            }
            Self::Excerpt => {
                let mut excerpt = leaving(0);
                excerpt.favour(excerpt::tree_roots(lines).chain(excerpt::notable_lines(input)));
                excerpt.render()
            }
        }
    }
}
