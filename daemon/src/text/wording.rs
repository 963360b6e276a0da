//! Short forms for messages and listings: a command on one line, a size, a did-you-mean.

/// `text` on one line of at most `max_chars` characters, ending in `…` if it was cut.
pub fn one_line(text: &str, max_chars: usize) -> String {
    // Direction overrides are not control characters, but would make a listing show a command back to front.
    let separates =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let words = text.split(separates).filter(|word| !word.is_empty());
    let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(max_chars).collect();
    if characters.next().is_some() && line.pop().is_some() {
        line.push('…');
    }
    line
}

/// At most the first `max_bytes` of `text`, cut between characters.
pub fn start(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// Builds a reply line by line.
pub trait PushLines {
    /// Adds text that starts on a line of its own.
    fn push_line(&mut self, line: &str);

    /// Adds our own words, set apart from a command's.
    fn push_note(&mut self, note: &str) {
        self.push_line(&format!("[{note}]"));
    }
}

impl PushLines for String {
    fn push_line(&mut self, line: &str) {
        if !(self.is_empty() || self.ends_with('\n') || line.is_empty()) {
            self.push('\n');
        }
        self.push_str(line);
    }
}

/// The known word that `word` is most likely a slip for, in any letter case.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    let allowed_edits = (length / 3).min(3);
    let close = known.into_iter().filter_map(|candidate| {
        let lowered = candidate.to_lowercase();
        if lowered.chars().count().abs_diff(length) > allowed_edits {
            return None;
        }
        let edits = strsim::osa_distance(&word, &lowered);
        // Swapped letters are the likeliest slip: `gti` means `git` rather than `gtk`.
        let foreign_letters = lowered.chars().filter(|&letter| !word.contains(letter)).count();
        (edits <= allowed_edits).then_some((edits, foreign_letters, candidate))
    });
    close.min().map(|(_, _, candidate)| candidate)
}

/// The field and the known ones, if this is serde's complaint about an unknown field.
pub fn unknown_field(message: &str) -> Option<(&str, Vec<&str>)> {
    let rest = message.strip_prefix("unknown field `")?;
    let (field, known) = rest.rsplit_once("`, expected ").or_else(|| rest.rsplit_once("`, there are no fields"))?;
    Some((field, known.split('`').skip(1).step_by(2).collect()))
}

/// serde's complaint about a value, short and without Rust's names for types.
pub fn in_plain_types(message: &str) -> String {
    let terms = [
        ("a nonzero usize", "a whole number above 0"),
        ("expected usize", "expected a whole number"),
        ("expected u64", "expected a whole number"),
        ("expected i64", "expected a whole number"),
        ("expected f64", "expected a number"),
    ];
    let (start, expected) = message.split_at(message.rfind(", expected").unwrap_or(message.len()));
    let expected = terms.iter().fold(expected.to_owned(), |text, (rust, json)| text.replace(rust, json));
    one_line(start, 300) + &expected
}

/// A size in decimal units, such as `512 B` or `2.9 MB`.
pub fn byte_size(bytes: u64) -> String {
    if bytes < 1000 {
        return format!("{bytes} B");
    }
    let mut size = bytes as f64 / 1000.0;
    for unit in ["KB", "MB", "GB"] {
        if size < 999.95 {
            return format!("{size:.1} {unit}");
        }
        size /= 1000.0;
    }
    format!("{size:.1} TB")
}

/// How long ago, in its largest unit, such as `90s` or `3d`.
pub fn age(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// How long something took, such as `45ms`, `3.2s` or `4m10s`.
pub fn duration(time: std::time::Duration) -> String {
    match time.as_secs() {
        0 => format!("{}ms", time.as_millis()),
        seconds @ ..60 => format!("{seconds}.{}s", time.subsec_millis() / 100),
        seconds @ ..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_joins_and_cuts() {
        assert_eq!(one_line("  cat <<E\r\n\tx\x1b\u{202e}\nE\n", 40), "cat <<E x E");
        assert_eq!(one_line("héllo wörld", 11), "héllo wörld");
        assert_eq!(one_line("héllo wörld", 8), "héllo w…");
        assert_eq!(one_line("x", 0), "");
    }

    #[test]
    fn nearest_finds_slips_only() {
        let known = ["gtk", "git", "ls", "workingDir", "timeout"];
        assert_eq!(nearest("gti", known), Some("git"));
        assert_eq!(nearest("WORKING_DIR", known), Some("workingDir"));
        assert_eq!(nearest("timeoutMs", known), Some("timeout"));
        assert_eq!(nearest("LS", known), Some("ls"));
        assert_eq!(nearest("ps", known), None);
        assert_eq!(nearest("banana", known), None);
        assert_eq!(nearest("", known), None);
    }

    #[test]
    fn durations_have_two_units_at_most() {
        let times = [0, 999, 1000, 59_999, 250_000, 7_500_000].map(std::time::Duration::from_millis);
        assert_eq!(times.map(duration), ["0ms", "999ms", "1.0s", "59.9s", "4m10s", "2h05m"]);
    }

    #[test]
    fn sizes_round_into_the_next_unit() {
        let sizes = [0, 999, 1000, 999_949, 999_950, 2_900_000, 5_000_000_000_000].map(byte_size);
        assert_eq!(sizes, ["0 B", "999 B", "1.0 KB", "999.9 KB", "1.0 MB", "2.9 MB", "5.0 TB"]);
    }
}
