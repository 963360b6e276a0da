//! Turns what programs print into text that is safe to show, and words small things for people.

mod endings;
mod frames;
mod pattern;
mod returns;
mod row;
mod wording;

pub use endings::{Endings, RETURN_MARK, returns_at_end};
pub use pattern::pattern;
pub use returns::{Returns, plain};
pub use row::{escaped, redraw, unfinished_length};
pub use wording::{PushLines, age, byte_size, duration, in_plain_types, nearest, one_line, start, unknown_field};
