//! Turns raw output into plain text, by one of three readings of the carriage return.

use std::borrow::Cow;

use super::endings::{Endings, RETURN_MARK, returns_at_end};
use super::frames::{self, Evidence};
use super::row::{draw, has_controls};

/// What a carriage return inside a line means. A progress display redraws its line with it, but it also ends the rows
/// of some files, and drawing those over each other would lose them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Returns {
    /// What follows overwrites the line. For a terminal, and for a tool's log.
    Overwrite,
    /// The text before it stays, unless that looks like progress. For a program of which nothing is known.
    #[default]
    Guess,
    /// The text before it stays, unless that can only be progress. For an answer, such as a file or a diff.
    Keep,
}

/// [`Returns::plain`] for text of which nothing is known.
pub fn plain(raw: &[u8]) -> Cow<'_, str> {
    Returns::Guess.plain(raw)
}

impl Returns {
    /// The text without escape sequences, and with no control character but tab and line feed. NUL, the field
    /// separators and invalid bytes become U+FFFD. Every line ends in a bare line feed.
    ///
    /// Each line is drawn alone, so an escape sequence that never ends costs one line at most. A line that moves to
    /// other rows becomes several.
    pub fn plain(self, raw: &[u8]) -> Cow<'_, str> {
        self.draw_lines(raw, Endings::Plain)
    }

    /// The same, except that line endings show if they are mixed.
    pub fn with_endings(self, raw: &[u8]) -> (Cow<'_, str>, Endings) {
        let lines = memchr::memchr(b'\r', raw).into_iter().flat_map(|_| raw.split_inclusive(|byte| *byte == b'\n'));
        let endings = self.endings(lines.filter_map(returns_at_end));
        (self.draw_lines(raw, endings), endings)
    }

    /// What is worth telling of lines that end in so many carriage returns each.
    pub fn endings(self, lines: impl IntoIterator<Item = usize>) -> Endings {
        match (self, Endings::of(lines)) {
            (Self::Keep, Endings::Mixed) => Endings::Mixed,
            // There CRLF is usual, and so is a mix: each program has its own habit.
            _ if cfg!(windows) => Endings::Plain,
            (Self::Keep, endings) | (Self::Guess, endings @ Endings::Mixed) => endings,
            _ => Endings::Plain,
        }
    }

    fn draw_lines(self, raw: &[u8], endings: Endings) -> Cow<'_, str> {
        let text = String::from_utf8_lossy(raw);
        if !has_controls(&text) {
            return text;
        }
        let mut shown = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            let (body, is_ended) = line.strip_suffix('\n').map_or((line, false), |body| (body, true));
            let trimmed = body.trim_end_matches('\r');
            match self {
                Self::Guess if trimmed.contains('\r') => frames::draw(body, is_ended, Evidence::Likely, &mut shown),
                Self::Keep if trimmed.contains('\r') || (!is_ended && trimmed != body) => {
                    frames::draw(body, is_ended, Evidence::Certain, &mut shown)
                }
                _ => shown.push_str(&draw(trimmed)),
            }
            if endings == Endings::Mixed {
                shown.push_str(&RETURN_MARK.repeat(returns_at_end(line.as_bytes()).unwrap_or(0)));
            }
            shown.extend(is_ended.then_some('\n'));
        }
        Cow::Owned(shown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(count: usize, frame: impl Fn(usize) -> String) -> String {
        (1..=count).map(frame).collect()
    }

    #[test]
    fn rows_that_end_in_a_carriage_return_all_stay() {
        let files = [
            "id,name\r1,plum\r2,pear\r",
            "a,10%\rb,20%\rc,30%\r",
            "first line\r\rthird line",
            "Sales rose 5% in May.\rThey fell in June.\rNobody knows why.\n",
            "row 1\rrow 2\rrow 3\r",
            "2026/01/02\r2026/01/03\r2026/01/04\n",
            "MSH|^~&|LAB\rPID|1|77\rOBX|1|ok\n",
            "CPU 10%\rMEM 55%\rDISK 100%\r",
            "< CPU 10%\rMEM 55%\rDISK 91%\rend\n",
            "host,rate\rweb,12 MB/s\rdb,40 MB/s\r",
            "eth0 12 MB/s\reth1 40 MB/s\rlo 0\r",
            "Title\r=====\r1/2 cup\r",
            &frames(50, |n| format!("{n},{}\r", n * n)),
            &frames(50, |n| format!("{n}\t{}\r", n * n)),
        ];
        for (file, returns) in files.iter().flat_map(|file| [(file, Returns::Guess), (file, Returns::Keep)]) {
            assert_eq!(returns.plain(file.as_bytes()), file.replace('\r', RETURN_MARK), "{returns:?}");
        }
    }

    #[test]
    fn only_an_answer_keeps_rows_that_could_be_progress() {
        let cases = [
            (frames(50, |n| format!("row {n}\r")), "row 50"),
            ("10%\r50%\r100%\r".to_owned(), "100%"),
            ("\rstep 1\rstep 2\rstep 3\n".to_owned(), "step 3\n"),
            ("Downloading 99%\rDone\n".to_owned(), "Done\n"),
            ("[1/3] a.o\r[2/3] main.o\r[3/3] link\n".to_owned(), "[3/3] link\n"),
            ("milk\r      \rbread\n".to_owned(), "bread\n"),
            (frames(20, |n| format!("Processed {n},000 rows\r")), "Processed 20,000 rows"),
            (frames(20, |n| format!("\r{n},000/90,000 ({n}%)")), "20,000/90,000 (20%)"),
            (frames(20, |n| format!("\repoch {n},loss=0.{n}")), "epoch 20,loss=0.20"),
            (frames(20, |n| format!("\rstep {n}\tloss 0.{n}")), "step 20\tloss 0.20"),
            (frames(20, |n| format!("Reading {}\r", "ab".repeat(22 - n))) + "Reading z\n", "Reading z\n"),
            ("Working...\rFinished\n".to_owned(), "Finished\n"),
            ("Loading\rLoading done\n".to_owned(), "Loading done\n"),
            ("Compiling alpha\rCompiling b    \n".to_owned(), "Compiling b    \n"),
            ("| wait\r/ wait\r- wait\rdone\n".to_owned(), "done\n"),
        ];
        for (raw, last_frame) in cases {
            assert_eq!(Returns::Guess.plain(raw.as_bytes()), last_frame);
            assert_eq!(Returns::Keep.plain(raw.as_bytes()), raw.replace('\r', RETURN_MARK));
        }
    }

    #[test]
    fn progress_collapses_even_in_an_answer() {
        let cases = [
            (" 10%\r 55%\r100%\n", "100%\n"),
            ("Fetching 40%\rFetching 100%\rDone\n", "Done\n"),
            ("Rebasing (1/2)\rRebasing (2/2)\r              \rSuccess\n", "Success\n"),
            ("\r 10%|█   | 1/10, loss=3\r 20%|██  | 2/10, loss=2", " 20%|██  | 2/10, loss=2"),
            ("[==>   ] a\r[====> ] b\r", "[====> ] b"),
            ("32,768  0%  1.2MB/s\r99,000 100%  9.1MB/s\n", "99,000 100%  9.1MB/s\n"),
            ("⠋ one\r⠙ two\r✔ built\n", "✔ built\n"),
            ("reading a\r\x1b[Kreading b\r\x1b[2Kok\n", "ok\n"),
            ("reading a\x1b[K\rb\x1b[K\n", "b\n"),
            ("reading\r\x1b[K", ""),
        ];
        for ((raw, shown), returns) in cases.iter().flat_map(|case| [(case, Returns::Guess), (case, Returns::Keep)]) {
            assert_eq!(returns.plain(raw.as_bytes()), *shown, "{returns:?}");
        }
    }

    #[test]
    fn a_message_amid_progress_stays() {
        assert_eq!(plain(b"1%\r2%\rdisk is slow\r3%\r4%\n"), "disk is slow␍4%\n");
    }

    #[test]
    #[cfg(unix)]
    fn endings_show_only_when_they_are_mixed() {
        let cases: [(&[u8], &str, Endings); 6] = [
            (b"-one\n+one\r\n", "-one\n+one␍\n", Endings::Mixed),
            (b"-a\r\n+a\r\r\n", "-a␍\n+a␍␍\n", Endings::Mixed),
            (b"-a\n\x1b[32m+a\x1b[m\x1b[41m\r\x1b[m\n", "-a\n+a␍\n", Endings::Mixed),
            (b"a\r\nb\r\nc", "a\nb\nc", Endings::CrLf),
            (b"a\r\n1%\r100%\nb\r\n", "a\n100%\nb\n", Endings::CrLf),
            (b"a\n1%\r100%\r\nb", "a\n100%\nb", Endings::Plain),
        ];
        for (raw, shown, endings) in cases {
            assert_eq!(Returns::Keep.with_endings(raw), (shown.into(), endings));
            assert_eq!(Returns::Guess.with_endings(raw).0, shown);
            assert_eq!(Returns::Overwrite.with_endings(raw), (shown.replace(RETURN_MARK, "").into(), Endings::Plain));
        }
    }
}
