//! Chooses how to shorten a command's output, and carries that out.

use super::excerpt::{self, Excerpt};
use super::input::Input;
use super::log;
use super::render::{self, Plan, Rendered};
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
    /// A log's best lines.
    Rank(Plan<'a>),
    /// An answer without the lines that its filters name.
    Trim(Plan<'a>),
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
            return log::ranked(input, selection, may_hold_table).map_or(Self::Whole, Self::Rank);
        }
        if let Some(plan) = log::trimmed(input, selection) {
            return Self::Trim(plan);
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
        log::guessed(input, selection, is_log_file).map_or(Self::Excerpt, Self::Rank)
    }

    /// Writes the reply. Output that fits stays whole unless shortening it pays for the caller's footer.
    pub fn apply(self, input: Input) -> Rendered {
        let Input { budget, max_lines, .. } = input;
        let lines = input.lines();
        let render = |plan: Plan| render::render(lines, &plan, max_lines);
        let leaving = |note_bytes: usize| Excerpt::ends(lines, budget - note_bytes, max_lines, START_SHARE);
        match self {
            Self::Whole => {
                let mut text: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
                text.truncate(input.bytes());
                Rendered { text, gaps: Vec::new() }
            }
            Self::Ends => render(Excerpt::ends(lines, budget, max_lines, 1).into_plan()),
            Self::Rank(plan) | Self::Trim(plan) => {
                let shorter = render(plan);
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
                let Rendered { text, gaps } = render(excerpt.into_plan());
                let note = index.note(&gaps, budget - text.len());
                Rendered { text: text + &note, gaps }
            }
            Self::Json(note) => {
                let mut excerpt = leaving(note.len());
                if input.failed {
                    excerpt.favour(excerpt::notable_lines(input));
                }
                let Rendered { text, gaps } = render(excerpt.into_plan());
                Rendered { text: text + &note, gaps }
            }
            Self::Excerpt => {
                let mut excerpt = leaving(0);
                excerpt.favour(excerpt::tree_roots(lines).chain(excerpt::notable_lines(input)));
                render(excerpt.into_plan())
            }
        }
    }
}
