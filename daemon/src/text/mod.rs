//! Turns what programs print into text that is safe to show, and words small things for people.

mod screen;
mod wording;

pub use screen::{escaped, plain};
pub use wording::{PushLines, byte_size, in_plain_types, nearest, one_line, start, unknown_field};
