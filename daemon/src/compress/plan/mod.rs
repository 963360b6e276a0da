//! Decides what the reply holds, and writes it.
//!
//! `strategy` chooses how to shorten the `input`. Then `log` or `excerpt` makes a `Plan`, which gives each line a score
//! and a width, and `render` writes the best lines that fit.

mod excerpt;
mod input;
mod log;
mod render;
mod strategy;

pub use input::Input;
pub use render::Shown;
pub use strategy::Strategy;
