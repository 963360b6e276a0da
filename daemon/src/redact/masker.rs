//! Masks a stream, holding back only the bytes that may yet turn out to be secret.
//!
//! Every secret is a span of the stream, found without regard to the others, and spans that overlap become one mask.
//! That is why the result does not depend on how the stream was split.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::escapes::Escapes;
use super::findings::{Findings, Span, Undecided};
use super::formats::{self, LONGEST_PREFIX};
use super::look::Look;
use super::marks::{Identity, mark};
use super::secrets::Secrets;
use super::settings::{self, LOOK_BEHIND};
use super::values::is_distinctive;

/// Large inputs are scanned in blocks that stay in the processor's cache.
const BLOCK: usize = 64 * 1024;
/// The longest possible start of a secret that a quiet stream shows, since so few bytes give nothing away.
const HARMLESS_TAIL: usize = 3;
/// How many masked texts a terminal's masker remembers: more than the lines of the longest private key.
const MOST_RECENT: usize = 256;

/// Masks one stream of a run, whose [`Secrets`] every call is given. All positions count from the start of `window`.
#[derive(Default)]
pub struct Masker {
    /// The end of the stream so far.
    window: Vec<u8>,
    /// Every secret that starts before this has been found.
    scanned: usize,
    /// Everything before this has been written, as text or as a mask.
    written: usize,
    /// The end of the last mask written.
    masked: usize,
    /// What has been found and not yet written.
    findings: Findings,
    escapes: Escapes,
    /// The latest texts that were masked, if a screen is to be masked alike.
    recent: Option<VecDeque<(Vec<u8>, Identity)>>,
}

impl Masker {
    /// One for a stream that is also drawn on a screen. See [`Self::mask_screen`].
    pub fn for_terminal() -> Self {
        Self { recent: Some(VecDeque::new()), ..Self::default() }
    }

    /// Masks what the stream has drawn. What was masked in the stream is masked here too, since the text that gave it
    /// away, such as the first line of a private key, may have left the screen.
    pub fn mask_screen(&self, secrets: &mut Secrets, screen: &[u8]) -> Vec<u8> {
        let (mut masker, mut masked) = (Masker::default(), Vec::new());
        masker.escapes.take_out(screen, &mut masker.window);
        for (text, identity) in self.recent.iter().flatten() {
            let span = |at| Span { range: at..at + text.len(), identity: *identity, is_known: false };
            masker.findings.spans.extend(memchr::memmem::find_iter(&masker.window, text).map(span));
        }
        masker.finish(secrets, &mut masked);
        masked
    }

    /// The end of the stream that is held back because it may be the start of a secret.
    pub fn held_back(&self) -> &[u8] {
        &self.window[self.written..]
    }

    /// Masks a whole text, and also these parts of it.
    pub(super) fn mask_with_spans(secrets: &mut Secrets, text: &[u8], spans: Vec<Span>) -> Vec<u8> {
        let findings = Findings { spans, ..Findings::default() };
        let (mut masker, mut masked) = (Masker { window: text.to_vec(), findings, ..Masker::default() }, Vec::new());
        masker.finish(secrets, &mut masked);
        masked
    }

    /// Appends to `out` all of the stream that is now safe to show.
    pub fn push(&mut self, secrets: &mut Secrets, bytes: &[u8], out: &mut Vec<u8>) {
        for block in bytes.chunks(BLOCK) {
            self.slide();
            self.escapes.take_out(block, &mut self.window);
            self.scan(secrets, false);
            let hold_from = self.findings.undecided.iter().map(|open| open.hold_from).min();
            self.write(secrets, hold_from.unwrap_or(self.window.len()), out);
        }
    }

    /// Takes bytes that a secret may run on through. They are written with the text that follows.
    pub fn pass_over(&mut self, bytes: &[u8]) {
        self.escapes.pass_over(bytes, &mut self.window);
    }

    /// Call when the stream has gone quiet. Releases a tail too short to matter, so that a prompt shows in full. If it
    /// was the start of a secret after all, the rest is still masked.
    pub fn idle(&mut self, secrets: &mut Secrets, out: &mut Vec<u8>) {
        let is_harmless = |open: &&Undecided| {
            let (before, tail) = self.window.split_at(open.hold_from);
            let is_port = before.ends_with(b":") && tail.len() <= 5 && tail.iter().all(u8::is_ascii_digit);
            let is_host = before.ends_with(b"://") && Look::of(tail).is_wordy();
            // What a prompt may have after its colon: a star for each key, or a default in brackets.
            let is_decoration = tail.iter().all(|byte| b"*.".contains(byte))
                || (before.ends_with(b": ") && matches!(tail, [b'[', .., b']'] | [b'(', .., b')']));
            tail.len() <= HARMLESS_TAIL || is_port || is_host || is_decoration || formats::is_public_prefix(tail)
        };
        let hold_from =
            self.findings.undecided.iter().filter(|open| !is_harmless(open)).map(|open| open.hold_from).min();
        self.write(secrets, hold_from.unwrap_or(self.window.len()), out);
    }

    /// Call at the end of the stream. Releases everything held back.
    pub fn finish(&mut self, secrets: &mut Secrets, out: &mut Vec<u8>) {
        self.escapes.finish(&mut self.window);
        self.scan(secrets, true);
        self.write(secrets, self.window.len(), out);
    }

    fn scan(&mut self, secrets: &mut Secrets, is_complete: bool) {
        let window = self.window.as_slice();
        self.findings.undecided.clear();
        formats::scan(window, self.scanned, is_complete, &mut self.findings);
        settings::scan(window, self.scanned, is_complete, &mut self.findings);
        for pattern in secrets.patterns() {
            pattern.scan(window, self.scanned, is_complete, &mut self.findings);
        }
        let split_prefix = window.len().saturating_sub(LONGEST_PREFIX).max(self.scanned);
        self.scanned = self.findings.undecided.iter().map(|open| open.rescan_from).fold(split_prefix, usize::min);
    }

    /// Writes the text before `end`, and the masks that start before it.
    fn write(&mut self, secrets: &mut Secrets, end: usize, out: &mut Vec<u8>) {
        // Of the spans that become one mask, the first in this order gives it its number.
        self.findings
            .spans
            .sort_unstable_by_key(|it| (it.range.start, Reverse(it.range.end), !it.is_known, it.identity));
        self.findings.spans.dedup();
        let due = self.findings.spans.partition_point(|span| span.range.start < end);
        for Span { range: span, identity, .. } in self.findings.spans.drain(..due) {
            if span.end <= self.written {
                continue;
            }
            if let Some(recent) = self.recent.as_mut().filter(|_| is_distinctive(&self.window[span.clone()])) {
                recent.retain(|(text, _)| *text != self.window[span.clone()]);
                recent.truncate(MOST_RECENT - 1);
                recent.push_front((self.window[span.clone()].to_vec(), identity));
            }
            if span.start >= self.masked {
                self.escapes.put_back(&self.window, self.written, span.start.max(self.written), out);
                out.extend_from_slice(mark(secrets.marks.number(identity)).as_bytes());
            }
            (self.written, self.masked) = (span.end, span.end);
        }
        // Codes inside a mask wait for text, or for the end, so that they land after the whole of it.
        if self.written < end || (self.written == self.window.len() && self.findings.undecided.is_empty()) {
            self.escapes.put_back(&self.window, self.written, end.max(self.written), out);
            self.written = end.max(self.written);
        }
    }

    /// Forgets the bytes that no later scan or write needs.
    fn slide(&mut self) {
        let done = self.scanned.saturating_sub(LOOK_BEHIND).min(self.written);
        self.window.drain(..done);
        self.escapes.forgotten += done as u64;
        self.scanned -= done;
        self.written -= done;
        self.masked = self.masked.saturating_sub(done);
        for span in &mut self.findings.spans {
            span.range = span.range.start - done..span.range.end - done;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::redact::reader::LOOK_AHEAD;
    use crate::redact::secrets::tests::{masked, masked_in_pieces, secrets_of};

    fn secrets() -> Secrets {
        secrets_of(&[("A_TOKEN", "canary-0000-1111"), ("B_TOKEN", "1111-canary"), ("C_TOKEN", "abababab")])
    }

    #[test]
    fn colour_codes_inside_a_secret_do_not_hide_it() {
        let coloured = "a \x1b[1mcanary-\x1b[01;31m\x1b[K0000\x1b[m\x1b[K-1111\x1b[0m \x1b[2Jb\x1b[";
        for step in 1..=coloured.len() {
            let (mut masker, mut secrets, mut out) = (Masker::default(), secrets(), Vec::new());
            coloured.as_bytes().chunks(step).for_each(|piece| masker.push(&mut secrets, piece, &mut out));
            masker.finish(&mut secrets, &mut out);
            assert_eq!(out, b"a \x1b[1m[REDACTED:1]\x1b[01;31m\x1b[K\x1b[m\x1b[K\x1b[0m \x1b[2Jb\x1b[");
        }
    }

    #[test]
    fn a_cursor_move_parts_words_as_a_line_break_or_a_blank_does() {
        let token = format!("ghp_{}", "a1".repeat(18));
        let drawn = format!("x\x1b[2;1H{token}\x1b[3;1HDB_PASSWORD=plumTart\x1b[4;1Hport=80\x1b[9C{token}\x1b(B\x1b[m");
        let expected = "x\x1b[2;1Hghp_[REDACTED:1]\x1b[3;1HDB_PASSWORD=[REDACTED:2]\
            \x1b[4;1Hport=80\x1b[9Cghp_[REDACTED:1]\x1b(B\x1b[m";
        (1..=drawn.len()).for_each(|size| assert_eq!(masked_in_pieces(&secrets(), &drawn, size), expected));
    }

    #[test]
    fn what_the_stream_gave_away_is_masked_on_its_screen() {
        let (mut masker, mut secrets) = (Masker::for_terminal(), secrets());
        masker.push(&mut secrets, b"DB_PASSWORD=plumTart4471\n", &mut Vec::new());
        let screen = masker.mask_screen(&mut secrets, b"plum\x1b[1mTart4471 canary-0000-1111");
        assert_eq!(screen, b"[REDACTED:1]\x1b[1m [REDACTED:2]");
    }

    /// What has been shown after each piece and a pause.
    fn shown(pieces: &[&str]) -> Vec<String> {
        let (mut masker, mut secrets) = (Masker::default(), secrets());
        let show = |piece: &&str| {
            let mut out = Vec::new();
            masker.push(&mut secrets, piece.as_bytes(), &mut out);
            masker.idle(&mut secrets, &mut out);
            String::from_utf8(out).unwrap()
        };
        pieces.iter().map(show).collect()
    }

    #[test]
    fn a_secret_written_in_pieces_is_masked_despite_pauses() {
        assert_eq!(shown(&["is canary-0", "000-1111\n"]), ["is ", "[REDACTED:1]\n"]);
        assert_eq!(shown(&["ca", "n", "a", "ry-0000-1111\n"]), ["ca", "n", "", "[REDACTED:1]\n"]);
        assert_eq!(shown(&["DB_PASS", "WORD=plum", "Tart", "\n"]), ["DB_PASS", "WORD=", "", "[REDACTED:1]\n"]);
        assert_eq!(shown(&["ghp_", &"a".repeat(18), &"b".repeat(18), "\n"]), ["ghp_", "", "", "[REDACTED:1]\n"]);
    }

    #[test]
    fn prompts_show_when_the_stream_is_quiet() {
        for prompt in [
            "name? ",
            "Password: ",
            "Password: ******",
            "API key: [none]",
            "Token: (leave empty) ",
            "DB_PASSWORD=",
            "pick a, b or c",
            "Listening on http://localhost:3000",
            "Open http://localhost",
            "Password:\n> ",
            "key, starting with sk-",
        ] {
            assert_eq!(shown(&[prompt]), [prompt]);
        }
        assert_eq!(shown(&["canary", " bird\n"]), ["", "canary bird\n"]);
    }

    #[test]
    fn secrets_that_overlap_become_one_mask() {
        assert_eq!(masked(&secrets(), "canary-0000-1111-canary ababababab."), "[REDACTED:1] [REDACTED:2].");
        assert_eq!(masked(&secrets(), "x://canary-0000-1111:pw@host"), "x://[REDACTED:1]:[REDACTED:2]@host");
    }

    #[test]
    fn little_is_held_back_whatever_follows_a_prefix() {
        for start in [
            "eyJ",
            "ghp_",
            "x://u:",
            "-----BEGIN PRIVATE KEY-----\n",
            "A_TOKEN=",
            "password: \"",
            "password: |\n ",
            "x://",
            "key",
            "",
        ] {
            let (mut masker, mut secrets, mut out) = (Masker::default(), secrets(), Vec::new());
            masker.push(&mut secrets, start.as_bytes(), &mut out);
            for _ in 0..10 {
                masker.push(&mut secrets, &b"ab".repeat(2048), &mut out);
                assert!(masker.window.len() < LOOK_AHEAD + LOOK_BEHIND + 2 * 4096, "{start}");
            }
        }
    }

    fn stream() -> impl Strategy<Value = Vec<u8>> {
        let mut pieces: Vec<String> = formats::samples().into_iter().map(|(text, _)| text).collect();
        pieces.extend(settings::tests::SETTINGS.lines().map(|line| line.replace(['«', '»'], "")));
        let others = [
            "canary%2D0000\\-1111",
            "\"",
            "'",
            "value: ",
            "canary-0000-1111",
            "-canary",
            "abab",
            "\n",
            " ",
            "\r\n",
            "\\n",
            "-",
            "@",
            ":",
            "é",
            "x://u:",
            "\x1b[2;1H",
            "\x1b[3C",
        ];
        pieces.extend(others.iter().cycle().take(120).map(|piece| (*piece).to_owned()));
        let piece = (prop::sample::select(pieces), 0..300usize);
        let join =
            |pieces: Vec<(String, usize)>| pieces.iter().flat_map(|(text, cut)| text.bytes().take(*cut)).collect();
        prop::collection::vec(piece, 0..24).prop_map(join)
    }

    /// Pieces of settings and commands, with `~` between them.
    const JUMBLE: &str = "A_PASSWORD=~password: ~\"token\":~key~value: ~plum~Tart4471~é~ ~\n~\r~\"~'~\\~\\n~=~:~,~;~&~|~$~(~)~\
                          [~{~}~#~-~.~%s~-1-~Bearer ~echo ~printf ~ | sudo -S ~<<E~\nE\n~<<<~canary-0000~%2D1111~\
                          password:~\n  ~- ~]~\"\"\"~x://~@~/~${A:-~ = ~+";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_jumble_of_names_and_signs_is_masked_alike_in_pieces(
            pieces in prop::collection::vec(prop::sample::select(JUMBLE.split('~').collect::<Vec<_>>()), 0..30),
            size in 1..9usize,
        ) {
            let text = pieces.concat();
            let whole = masked(&secrets(), &text);
            prop_assert_eq!(masked_in_pieces(&secrets(), &text, size), &*whole);
            prop_assert_eq!(whole.matches('\n').count(), text.matches('\n').count());
            prop_assert!(!secrets().mask_command(&text).contains(char::REPLACEMENT_CHARACTER));
        }

        #[test]
        fn splitting_never_changes_the_result(stream in stream(), sizes in prop::collection::vec(1..40usize, 1..5)) {
            let whole = secrets().mask(&stream);
            let (mut masker, mut secrets, mut out) = (Masker::default(), secrets(), Vec::new());
            let (mut pausing, mut same, mut paused) = (Masker::default(), secrets.clone(), Vec::new());
            let mut rest = stream.as_slice();
            for size in sizes.iter().cycle().take(stream.len()) {
                let Some(piece) = rest.split_off(..rest.len().min(*size)).filter(|piece| !piece.is_empty()) else { break };
                masker.push(&mut secrets, piece, &mut out);
                pausing.push(&mut same, piece, &mut paused);
                pausing.idle(&mut same, &mut paused);
            }
            masker.finish(&mut secrets, &mut out);
            pausing.finish(&mut same, &mut paused);

            prop_assert_eq!(String::from_utf8_lossy(&out), String::from_utf8_lossy(&whole));
            let lines = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
            prop_assert_eq!([lines(&whole), lines(&paused)], [lines(&stream); 2]);
            prop_assert!(!String::from_utf8_lossy(&paused).contains("canary-0000-1111"));
        }
    }
}
