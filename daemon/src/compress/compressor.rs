//! The compressor's public interface, which takes output through the stages.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::capture::{ErrorPatterns, Redraws, Window};
use super::filters::{Filters, Selection};
use super::plan::{Input, Shown, Strategy};
use super::record::Digest;
use super::weights::TOO_SHORT_TO_GAIN;
use crate::model::Loss;
use crate::text::Returns;

/// What was run, and how much of its output a reply may hold.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub command: &'a str,
    /// A hard cap on the text, in bytes.
    pub budget: usize,
    /// A hard cap on output lines, markers aside.
    pub max_lines: Option<usize>,
    /// When false the output is only normalised, and past a cap its start and end are kept.
    pub compress: bool,
    pub on_terminal: bool,
}

/// What a caller may ask for beside the reply's text.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extras<'a> {
    /// A digest of a log, to compare the command's next run with.
    pub remembers: bool,
    /// The digest of its last run. The reply then tells what changed, if that makes it shorter.
    pub earlier: Option<&'a Digest>,
    /// The reason for each line.
    pub explains: bool,
}

/// How the carriage returns in a command's output are read, by everything that shows it.
pub fn returns_of(command: &str, on_terminal: bool) -> Returns {
    let of_command = || Selection::from_command(&Filters::builtin(), command).returns();
    if on_terminal { Returns::Overwrite } else { catch_panic(of_command).unwrap_or_default() }
}

/// Takes output as it arrives, in bounded memory. It borrows nothing and is `Send`.
pub struct Compressor {
    filters: Filters,
    command: String,
    compress: bool,
    on_terminal: bool,
    /// A carriage return or an escape. Most output has none, and then the command need not be read to know what they
    /// mean.
    has_met_control: bool,
    budget: usize,
    max_lines: usize,
    redraws: Redraws,
    window: Window,
}

impl Compressor {
    pub fn new(filters: &Filters, request: Request<'_>) -> Self {
        let error_patterns = || -> ErrorPatterns {
            let (filters, command) = (filters.clone(), request.command.to_owned());
            Box::new(move || {
                catch_panic(|| Selection::from_command(&filters, &command).error_patterns()).unwrap_or_default()
            })
        };
        Self {
            filters: filters.clone(),
            command: request.command.to_owned(),
            compress: request.compress,
            on_terminal: request.on_terminal,
            has_met_control: false,
            budget: request.budget,
            max_lines: request.max_lines.unwrap_or(usize::MAX),
            redraws: Redraws::default(),
            window: Window::new(request.budget, request.compress.then(error_patterns)),
        }
    }

    /// Takes the next bytes, cut anywhere. `first_line` is the stored line number of the first of them. Only a line
    /// feed ends a line: a jump in the numbers does not.
    pub fn feed(&mut self, first_line: u64, bytes: &[u8]) {
        if !self.has_met_control && memchr::memchr2(b'\r', 0x1b, bytes).is_some() {
            (self.has_met_control, self.window.returns) = (true, returns_of(&self.command, self.on_terminal));
        }
        self.redraws.feed(first_line, bytes, &mut self.window);
    }

    /// Notes that these lines were not stored: for this cause, or else for the size cap.
    pub fn dropped(&mut self, first_line: u64, last_line: u64, bytes: u64, cause: Option<Loss>) {
        self.redraws.flush(&mut self.window);
        self.window.dropped(first_line, last_line, bytes, cause);
    }

    /// Makes the reply. `exit_code` is `None` while the command still runs.
    pub fn finish(self, exit_code: Option<i32>) -> Shown {
        self.finish_with(exit_code, Extras::default())
    }

    pub fn finish_with(mut self, exit_code: Option<i32>, extras: Extras) -> Shown {
        self.redraws.flush(&mut self.window);
        let overwritten = self.redraws.overwritten();
        let mut shown = self.plan(exit_code, extras);
        shown.gaps.extend(overwritten);
        shown.gaps.sort_by_key(|gap| *gap.start());
        shown
    }

    fn plan(self, exit_code: Option<i32>, Extras { remembers, earlier, explains }: Extras) -> Shown {
        let Self { filters, command, compress, budget, max_lines, window, .. } = self;
        let whole = window.whole(max_lines);
        let may_gain = compress && whole.as_ref().is_none_or(|(text, _)| text.len() > TOO_SHORT_TO_GAIN);
        let mut selection = may_gain.then(|| catch_panic(|| Selection::from_command(&filters, &command))).flatten();
        let passes =
            whole.as_ref().is_some_and(|(text, _)| selection.as_ref().is_none_or(|it| it.passes_whole(text.len())));
        if let Some((text, endings)) = whole.filter(|_| passes && !explains) {
            let filter = selection.and_then(|it| it.names());
            return Shown { text: text.into_owned(), filter, endings, ..Shown::default() };
        }
        let input = Input {
            output: &window.finish(),
            budget,
            max_lines,
            failed: exit_code != Some(0),
            remembers,
            earlier,
            explains,
        };
        let choose =
            |selection: &mut Selection| if passes { Strategy::Whole } else { Strategy::choose(input, selection) };
        let compressed = selection.as_mut().and_then(|it| catch_panic(|| choose(it).apply(input)));
        let filter = selection.filter(|_| compressed.is_some()).and_then(|it| it.names());
        let shown = compressed.unwrap_or_else(|| Strategy::uncompressed(input).apply(input));
        Shown { filter, endings: input.output.endings, ..shown }
    }
}

/// The result of `work`, or `None` if it panics, so that a fault in a filter costs only the compression.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    #[cfg(test)]
    PANICS.set(PANICS.get() + usize::from(outcome.is_err()));
    outcome.ok()
}

#[cfg(test)]
thread_local! {
    /// Lets the property tests see the panics that `catch_panic` hides.
    #[allow(clippy::missing_const_for_thread_local, reason = "it is const, which clippy misses on Windows")]
    pub static PANICS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}
