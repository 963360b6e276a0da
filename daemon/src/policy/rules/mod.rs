//! The rule language: what an owner can write, which commands an entry names, and how a refusal is worded.

mod entries;
mod grant;
mod layer;
mod matching;
pub mod references;
mod refusal;

pub use entries::{ArgumentPattern, InvalidRule, Rule};
pub use grant::Grant;
pub use layer::Rules;
pub use matching::Matcher;
pub use refusal::{Refusal, brief, listed};
