//! The terminal of an interactive run: an emulator that takes its output, and the keys that can be pressed on it.
//!
//! The `emulator` is given the output before it is masked, since a mask has another width than its secret. So cells
//! leave this module only through `snapshot`, which masks them. `moves` and `changes` follow what was drawn and when,
//! `highlights` finds a selection, `paint` turns cells into text, and `wraps` helps the stored output's masker.

mod changes;
mod emulator;
mod highlights;
mod keys;
mod limits;
mod moves;
mod paint;
mod snapshot;
#[cfg(test)]
mod tests;
mod wraps;

pub use emulator::{Fed, Terminal};
pub use keys::{Key, spells_out_key};
pub use snapshot::{Mask, Wanted};
