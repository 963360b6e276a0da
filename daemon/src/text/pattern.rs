//! Regular expressions that are written in the source.

use regex::Regex;

/// # Panics
///
/// If `source` is not valid, which any test that reaches it shows.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}
