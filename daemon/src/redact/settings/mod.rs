//! Finds secret values under secret names in the lines of settings: env, YAML, JSON, TOML, INI and their like.
//!
//! Nothing says what kind of file a line is from, and `password = x` is also code. So `name` reads what leads up to a
//! value, `layout` finds those in lists and on later lines, `value` reads how far one goes, and `verdict` weighs its
//! look against the way the line is written, unless it is plainly `code`.

mod code;
mod layout;
mod name;
#[cfg(test)]
pub(super) mod tests;
mod value;
mod verdict;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input};

use super::findings::{Findings, Span, Undecided, searcher};
use super::reader::{Reader, Reading};
use layout::Layout;
pub(super) use name::LOOK_BEHIND;
use name::{Kinds, Name};
use value::Value;

/// Every secret name holds one of these. They are spelled out because ignoring case would cost the SIMD prefilter,
/// and so would a keyword of two letters.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "pass", "Pass", "PASS", "secret", "Secret", "SECRET", "token", "Token", "TOKEN", "key", "Key", "KEY", "auth",
    "Auth", "AUTH", "cred", "Cred", "CRED", "webhook", "Webhook", "WEBHOOK", "pwd", "Pwd", "PWD", "_pw", "_PW", "_pat",
    "_PAT", "COOKIE", "BEARER", "pw=", "pw:", "pw ", "Pw:", "Pw ", "Pw\"", "PW=", "psk", "PSK", "salt", "SALT", "dsn",
    "DSN",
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
        let mut keep = |found| take(keyword.start(), Ok(found));
        if let Err(hold_from) = read(text, keyword.start(), is_complete, &mut kinds, &mut keep) {
            take(keyword.start(), Err(hold_from));
        }
    }
}

/// Reads the setting whose name has this keyword, and keeps each of its secrets.
fn read<'a>(
    text: &'a [u8],
    keyword: usize,
    is_complete: bool,
    kinds: &mut Kinds<'a>,
    keep: &mut impl FnMut(Found),
) -> Reading<()> {
    let Some((name, mut reader)) = name::read(text, keyword, is_complete, kinds)? else { return Ok(()) };
    let Some(layout) = layout::read(&name, &mut reader)? else { return Ok(()) };
    if let Layout::Block { is_quoted, .. } = layout {
        return read_block(&name, layout, is_quoted, reader, keep);
    }
    loop {
        if let Some(value) = value::read(&name, &mut reader)? {
            let [within, at_end] = verdict::verdicts(&name, &value);
            // Below its name, a word with more after it is a key of its own, or prose.
            let is_key = value.quote.is_none() && !matches!(layout, Layout::Beside | Layout::Brackets);
            let verdicts = if is_key { [false, at_end && !value.text.ends_with(b":")] } else { [within, at_end] };
            if decide(verdicts, &value, reader)? {
                keep((value.range.clone(), value.decoded(&name)));
            }
        } else if layout == Layout::Brackets {
            return Ok(());
        }
        if !layout.next(&mut reader)? {
            return Ok(());
        }
    }
}

/// The rest of the line is waited for only if it matters, so that a prompt which goes on after its colon shows.
fn decide([within, at_end]: [bool; 2], value: &Value, after: Reader) -> Reading<bool> {
    let is_at_end = within != at_end && value::ends_line(after).map_err(|_| value.range.start)?;
    Ok(if is_at_end { at_end } else { within })
}

/// A block is one secret, so its first line decides for all.
fn read_block(
    name: &Name,
    layout: Layout,
    is_quoted: bool,
    mut reader: Reader,
    keep: &mut impl FnMut(Found),
) -> Reading<()> {
    let mut is_first = true;
    loop {
        let line = value::line(&mut reader)?;
        let end = [b"\"\"\"", b"'''"].into_iter().find(|quotes| is_quoted && line.text.ends_with(*quotes));
        let length = line.text.len() - end.map_or(0, |quotes| quotes.len());
        let line = Value { range: line.range.start..line.range.start + length, text: &line.text[..length], ..line };
        if length == 0 || (is_first && !verdict::verdicts(name, &line)[1]) {
            return Ok(());
        }
        keep((line.range, line.text.to_vec()));
        if end.is_some() || !layout.next(&mut reader)? {
            return Ok(());
        }
        is_first = false;
    }
}
