//! The account of a run: how it stands, why it failed, what else the reader should know, and an excerpt of its output.
//!
//! A [`Report`] is the same value for the call that started the run, a wait, a later session and each dialect. A front
//! end only lays it out. [`Report::reply`] fits that layout to the limit, and [`deliver`] records that it was sent.

mod account;
mod clues;
mod delivery;
mod directions;
mod ended;
mod excerpt;
mod failure;
mod fit;
mod hint;
mod limit;
mod news;
mod notes;
mod reply;
mod row;
mod screen;
mod status;
mod summary;

pub use account::{Occasion, Report, SessionNote, Unreadable};
pub use clues::{LostState, lost_state};
pub use delivery::{Delivery, deliver, note_fetch};
pub use directions::Directions;
pub use excerpt::{Compression, Excerpt, Omission, Style};
pub use failure::Failure;
pub use limit::Limit;
pub use news::News;
pub use reply::Reply;
pub use row::Row;
