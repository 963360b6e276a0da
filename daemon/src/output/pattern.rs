//! A caller's regular expression, for matching lines.

use regex::{Regex, RegexBuilder};

const LONGEST_TEXT: usize = 4000;
const MAX_REGEX_BYTES: usize = 2 << 20;
/// These mean something else in a block of lines than in one line.
const PER_LINE_SYNTAX: [&str; 3] = [r"\A", r"\z", "(?"];

#[derive(Clone)]
pub struct Pattern {
    pub regex: Regex,
    /// It means the same in a block of lines, and so can pass over output without a match many times faster.
    fits_blocks: bool,
}

impl Pattern {
    /// `argument` names the pattern in an error.
    pub fn new(argument: &str, text: &str, ignores_case: bool) -> Result<Self, String> {
        if text.len() > LONGEST_TEXT {
            return Err(format!("`{argument}` has {} bytes, and the limit is {LONGEST_TEXT}.", text.len()));
        }
        let mut builder = RegexBuilder::new(text);
        // `^` and `$` match at each row of a line that moves the cursor, and at each line of a block.
        let regex = builder
            .case_insensitive(ignores_case)
            .multi_line(true)
            .size_limit(MAX_REGEX_BYTES)
            .build()
            .map_err(|error| {
                let message = error.to_string();
                let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
                format!("`{argument}` is not a valid regular expression: {cause}. A backslash makes a symbol literal.")
            })?;
        Ok(Self { regex, fits_blocks: !PER_LINE_SYNTAX.iter().any(|syntax| text.contains(syntax)) })
    }

    /// False only if none of these lines matches.
    pub(super) fn may_match_in(&self, lines: &str) -> bool {
        !self.fits_blocks || self.regex.is_match(lines)
    }
}
