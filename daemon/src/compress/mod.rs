//! Shortens a command's output for a reply without losing the evidence in it. See docs/compression.md.
//!
//! `compressor` takes the output through these stages:
//!
//! 1. `capture` holds the lines while the command runs, in bounded memory.
//! 2. `filters` picks the TOML filters that apply, by the command and by its output.
//! 3. `annotate` makes each line a row: what the filters say of it, and how alarming it is.
//! 4. `formats` amends the rows with what is known of particular tools.
//! 5. `score` groups the rows into diagnostics and repeats, and ranks them.
//! 6. `plan` chooses a strategy, and writes the best lines that fit.
//!
//! A stage imports only the stages before it, and three modules that import none: `failure` knows the words that mean
//! failure, `layout` the forms of lines, and `weights` the numbers that decide what is shown.

mod annotate;
mod capture;
mod compressor;
mod failure;
mod filters;
mod formats;
mod layout;
mod plan;
mod score;
#[cfg(test)]
mod tests;
mod weights;

pub use compressor::{Compressor, Request, returns_of};
pub use failure::{is_error, telling_line};
pub use filters::{FilterError, Filters};
pub use plan::Shown;
