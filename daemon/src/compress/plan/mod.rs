//! Decides what the reply holds, and writes it.
//!
//! `strategy` chooses how to shorten the `input`, by its filters and its `shape`. Then `log` or `excerpt` makes a
//! `Plan`, which gives each line a score and a width, and `render` writes the best lines that fit, with a `marker` for
//! the rest. A log's `reading` also has records: `records` decides how much of each to show, and `merge` puts that in
//! the plan. `reason` says why, if that is asked.

mod excerpt;
mod input;
mod log;
mod marker;
mod merge;
mod reading;
mod reason;
mod records;
mod render;
mod shape;
mod strategy;

pub use input::Input;
pub use reason::Reason;
pub use render::Shown;
pub use strategy::Strategy;
