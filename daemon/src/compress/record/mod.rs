//! A failure or a finding as one value, which `formats` makes and of which `plan` decides how much to show.
//!
//! `parts` has the record and the parts that its rows play. `keys` tells which records say the same, with the help of
//! `stable`, and `rerun` compares those of two runs.

mod keys;
mod parts;
mod rerun;
mod stable;

pub use keys::Keys;
pub use parts::{Part, Record, Subject};
pub use rerun::{Change, Digest};
pub use stable::stable_output;
