//! Shortens a command's output for a reply without losing the evidence in it. See docs/compression.md.
//!
//! `compressor` takes the output through these stages:
//!
//! 1. `capture` holds the lines while the command runs, in bounded memory.
//! 2. `filters` picks the TOML filters that apply, by the command and by its output.
//! 3. `annotate` makes each line a row: what the filters say of it, and how alarming it is.
//! 4. `formats` reads the failures and findings of the tools that it knows, each as a `record`.
//! 5. `score` groups the other rows into diagnostics and repeats, and ranks them.
//! 6. `plan` chooses a strategy, and writes as much of the records and the best lines as fits.
//!
//! A stage imports only the stages before it, and five modules that import none: `failure` knows the words that mean
//! failure, `layout` the forms of lines, `template` which lines are alike, `grouping` how to group any items, and
//! `weights` the numbers that decide what is shown.

mod annotate;
mod capture;
mod compressor;
mod failure;
mod filters;
mod formats;
mod grouping;
mod layout;
mod plan;
mod record;
mod score;
mod template;
#[cfg(test)]
mod tests;
mod weights;

pub use compressor::{Compressor, Extras, Request, returns_of};
pub use failure::{is_error, telling_line};
pub use filters::{FilterError, Filters};
pub use plan::{Reason, Shown};
pub use record::Digest;
