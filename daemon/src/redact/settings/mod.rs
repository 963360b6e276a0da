//! Finds secret values under secret names in the lines of settings: env, YAML, JSON, TOML, INI and their like.
//!
//! Nothing says what kind of file a line is from, and `password = x` is also code. So `name` reads what leads up to a
//! value, `value` reads how far that goes, and `verdict` weighs the value's look against the way the line is written.

mod name;
#[cfg(test)]
pub(super) mod tests;
mod value;
mod verdict;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input};

use super::findings::{Findings, Span, Undecided, searcher};
use super::reader::Reading;
use name::Kinds;
pub(super) use name::LOOK_BEHIND;

/// Every secret name holds one of these. They are spelled out because ignoring case would cost the SIMD prefilter.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "pass", "Pass", "PASS", "secret", "Secret", "SECRET", "token", "Token", "TOKEN", "key", "Key", "KEY", "auth",
    "Auth", "AUTH", "cred", "Cred", "CRED", "webhook", "Webhook", "WEBHOOK", "pwd", "Pwd", "PWD", "_pw", "_PW", "_pat",
    "_PAT", "COOKIE", "BEARER",
];

static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| searcher(KEYWORDS));

/// Finds the secrets whose name has a keyword that starts at or after `from`.
pub(super) fn scan(text: &[u8], from: usize, is_complete: bool, findings: &mut Findings) {
    each(text, from, is_complete, |keyword, found| match found {
        Ok((range, value)) => findings.spans.push(Span::found(range, &value)),
        Err(hold_from) => findings.undecided.push(Undecided { rescan_from: keyword, hold_from }),
    });
}

/// The secret values in a complete text.
pub(super) fn values(text: &[u8]) -> Vec<Vec<u8>> {
    let mut values = Vec::new();
    each(text, 0, true, |_, found| values.extend(found.map(|(_, value)| value)));
    values
}

/// Where a secret is written, and its value without escapes.
type Found = (Range<usize>, Vec<u8>);

fn each(text: &[u8], mut from: usize, is_complete: bool, mut take: impl FnMut(usize, Reading<Found>)) {
    let mut kinds = Kinds::default();
    loop {
        // Much output has no `=` or `:`, and those are far quicker to look for.
        let separator = memchr::memchr2(b'=', b':', &text[from..]).map_or(text.len(), |offset| from + offset);
        from = from.max(separator.saturating_sub(name::REACH));
        let Some(keyword) = SEARCHER.find(Input::new(text).range(from..)) else { return };
        from = keyword.end();
        if let Some(found) = read(text, keyword.start(), is_complete, &mut kinds).transpose() {
            take(keyword.start(), found);
        }
    }
}

fn read<'a>(text: &'a [u8], keyword: usize, is_complete: bool, kinds: &mut Kinds<'a>) -> Reading<Option<Found>> {
    let Some((name, mut reader)) = name::read(text, keyword, is_complete, kinds)? else { return Ok(None) };
    let Some(value) = value::read(&name, &mut reader)? else { return Ok(None) };
    // The rest of the line is waited for only if it matters, so that a prompt which goes on after its colon shows.
    let is_secret = match verdict::verdicts(&name, &value) {
        [within, at_end] if within == at_end => within,
        verdicts => verdicts[usize::from(value::ends_line(reader).map_err(|_| value.range.start)?)],
    };
    Ok(is_secret.then(|| (value.range.clone(), value.decoded(&name))))
}
