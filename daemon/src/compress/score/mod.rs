//! Gives each row of a log that is in no record a score, by which the reply is filled.
//!
//! `structure` finds which rows start a diagnostic and which continue one, and `tables` which are results. `repeats`
//! groups plain lines and `diagnostic` groups diagnostics. `rank` scores them all, `outliers` finds the repeats whose
//! numbers stand out, and `surroundings` raises the lines near an error.

mod diagnostic;
mod outliers;
mod rank;
mod repeats;
mod structure;
mod surroundings;
mod tables;

pub use rank::{Ranking, rank};
pub use repeats::group_repeats;
pub use structure::link;
