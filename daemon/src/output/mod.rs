//! Reads a run's output, live or stored, for every front end.
//!
//! There is one [`Cursor`]. `page`, `tail`, `streams` and `follow` take its bytes; [`Lines`] turns them into numbered
//! text and matches it, for `search` and `wait`. All return data, and leave the wording to their callers. Whatever is
//! not async blocks.

mod cursor;
mod deadline;
mod follow;
mod lines;
mod page;
mod part;
mod past;
mod pattern;
mod search;
mod selection;
mod streams;
mod tail;
#[cfg(test)]
mod tests;
mod wait;

pub use cursor::{Cursor, Gap, Item};
pub use deadline::Deadline;
pub use follow::{Follow, Form};
pub use lines::{Line, Lines};
pub use page::{Page, page};
pub use part::Part;
pub use pattern::Pattern;
pub use search::{Found, Search, search};
pub use selection::{Resume, Room, Selection, line_number};
pub use streams::by_stream;
pub use tail::{Tail, tails};
pub use wait::{Goal, Quiet, Since, Until, wait};
