//! Recognises well-known secret formats by a public prefix and a small check of what follows it.

mod shapes;
mod table;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input};

use super::findings::{Findings, Span, Undecided, searcher};
use super::reader::Reader;
use shapes::Shape;
use table::FORMATS;
#[cfg(test)]
pub(super) use table::tests::samples;

/// A bound on the length of a prefix. This much is scanned again, in case a read has split one.
pub(super) const LONGEST_PREFIX: usize = 24;

/// A search for every prefix, and the shape that follows each, by its pattern number.
static PREFIXES: LazyLock<(AhoCorasick, Vec<Shape>)> = LazyLock::new(|| {
    let (prefixes, shapes): (Vec<&str>, _) =
        FORMATS.iter().flat_map(|format| format.prefixes.iter().map(|prefix| (*prefix, format.shape))).unzip();
    (searcher(&prefixes), shapes)
});

/// Finds the secrets whose prefix starts at or after `from`.
pub(super) fn scan(text: &[u8], mut from: usize, is_complete: bool, findings: &mut Findings) {
    let (searcher, shapes) = &*PREFIXES;
    while let Some(prefix) = searcher.find(Input::new(text).range(from..)) {
        from = prefix.start() + 1;
        let shape = shapes[prefix.pattern()];
        if shape.must_start_a_word() && !ends_between_words(&text[..prefix.start()]) {
            continue;
        }
        let mut ranges = Vec::new();
        if let Err(hold_from) = shape.read(Reader::new(text, prefix.end(), is_complete), &mut ranges) {
            findings.undecided.push(Undecided { rescan_from: prefix.start(), hold_from });
        }
        for range in ranges {
            let value = shape.value(&text[prefix.range()], &text[range.clone()]);
            findings.spans.push(Span::found(range, &value));
        }
    }
}

/// The passwords of the URLs in a complete text: where each is, and its value.
pub(super) fn url_passwords(text: &[u8]) -> Vec<(Range<usize>, Vec<u8>)> {
    let mut spans = Vec::new();
    for at in memchr::memmem::find_iter(text, "://") {
        // A complete text leaves nothing undecided.
        let _ = Shape::UrlPassword.read(Reader::new(text, at + 3, true), &mut spans);
    }
    spans.into_iter().map(|span| (span.clone(), Shape::UrlPassword.value(b"", &text[span]))).collect()
}

/// Whether these bytes say no more than which kind of token may follow.
pub(super) fn is_public_prefix(bytes: &[u8]) -> bool {
    FORMATS.iter().flat_map(|format| format.prefixes).any(|prefix| prefix.as_bytes().starts_with(bytes))
}

fn ends_between_words(before: &[u8]) -> bool {
    match before {
        // `\n` in a string, `%3D` in a URL, and the end of a colour code.
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'[' | b'0'..=b'9', b'm' | b'K'] => true,
        [.., byte, b'-' | b'_'] | [.., byte] => !byte.is_ascii_alphanumeric(),
        [] => true,
    }
}
