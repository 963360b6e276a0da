//! A value that is known to be secret, and the search for it in any spelling.
//!
//! Encoders agree on leaving ASCII letters and digits alone, and on little else. So each other character may be written
//! in any of its forms, whatever the forms of the rest: as in JSON, a URL, a shell's quotes or Python's `repr`.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use super::findings::{Findings, Span, Undecided};
use super::marks::Identity;

/// No form is longer than this for each byte of its character.
const LONGEST_FORM: usize = 8;
/// What the forms start with, apart from the character itself.
const ESCAPES: &[u8] = b"\\%+`";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Known {
    pub text: Vec<u8>,
    pub identity: Identity,
    /// It is so short that it is masked only where no letter or digit touches it.
    pub is_whole_word: bool,
}

/// The forms of one character. A run of letters and digits counts as one, with one form.
type Forms = Vec<Vec<u8>>;

/// A known value, made ready to be searched for.
pub(super) struct Pattern {
    known: Known,
    /// The longest run of letters and digits, which every spelling has.
    anchor: Finder<'static>,
    /// How far into a spelling the anchor may start.
    offsets: Range<usize>,
    /// No spelling is longer.
    longest: usize,
    /// Made when a text first comes close, which most never do.
    parts: OnceLock<Vec<Forms>>,
}

impl Pattern {
    pub fn new(known: &Known) -> Self {
        let (mut anchor, mut offsets, mut shortest, mut longest) = (&[][..], 0..1, 0, 0);
        for (run, is_plain) in runs(&known.text) {
            if is_plain && run.len() > anchor.len() {
                (anchor, offsets) = (run, shortest..longest + 1);
            }
            shortest += run.len();
            longest += run.len() * if is_plain { 1 } else { LONGEST_FORM };
        }
        Self {
            known: known.clone(),
            anchor: Finder::new(anchor).into_owned(),
            offsets,
            longest,
            parts: OnceLock::new(),
        }
    }

    /// Finds the spellings that start at or after `from`.
    pub fn scan(&self, text: &[u8], from: usize, is_complete: bool, findings: &mut Findings) {
        let (finder, offsets) = (&self.anchor, &self.offsets);
        let mut untried = from;
        let mut try_starts = |starts: Range<usize>| {
            for start in starts.start.max(untried)..starts.end.min(text.len()) {
                if text[start] == self.known.text[0] || ESCAPES.contains(&text[start]) {
                    self.try_at(text, start, is_complete, findings);
                }
            }
            untried = untried.max(starts.end);
        };
        // A spelling that the end of the text cuts short may lack the anchor, so there every start is tried.
        let tail = if finder.needle().is_empty() { from } else { text.len().saturating_sub(self.longest) };
        let mut next = from;
        while let Some(at) = text.get(next..).filter(|_| tail > from).and_then(|it| finder.find(it)).map(|it| next + it)
        {
            try_starts((at + 1).saturating_sub(offsets.end)..(at + 1).saturating_sub(offsets.start).min(tail));
            next = at + 1;
        }
        try_starts(tail..text.len());
    }

    fn try_at(&self, text: &[u8], start: usize, is_complete: bool, findings: &mut Findings) {
        let is_touched = |at: usize| self.known.is_whole_word && text.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let plain_start = self.known.text.iter().take_while(|byte| byte.is_ascii_alphanumeric());
        if start.checked_sub(1).is_some_and(is_touched)
            || plain_start.zip(&text[start..]).any(|(ours, theirs)| ours != theirs)
        {
            return;
        }
        // Every place that the parts so far can reach: a backslash, for one, may be itself or the start of `\\`.
        let (mut ends, mut next, mut is_cut_short) = (vec![start], Vec::new(), false);
        for forms in self.parts.get_or_init(|| parts(&self.known.text)) {
            for end in ends.drain(..) {
                let rest = &text[end..];
                next.extend(forms.iter().filter(|form| rest.starts_with(form)).map(|form| end + form.len()));
                is_cut_short |= forms.iter().any(|form| form.len() > rest.len() && form.starts_with(rest));
            }
            if next.is_empty() {
                break;
            }
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut ends, &mut next);
        }
        if !is_complete && (is_cut_short || (self.known.is_whole_word && ends.last() == Some(&text.len()))) {
            findings.undecided.push(Undecided { rescan_from: start, hold_from: start });
        } else if let Some(&end) = ends.iter().rfind(|end| !is_touched(**end)) {
            findings.spans.push(Span { range: start..end, identity: self.known.identity, is_known: true });
        }
    }
}

/// The value in runs, each with whether it is of letters and digits.
fn runs(value: &[u8]) -> impl Iterator<Item = (&[u8], bool)> {
    let runs = value.chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
    runs.map(|run| (run, run[0].is_ascii_alphanumeric()))
}

fn parts(value: &[u8]) -> Vec<Forms> {
    let mut parts = Vec::new();
    for (run, is_plain) in runs(value) {
        if is_plain {
            parts.push(vec![run.to_vec()]);
            continue;
        }
        for chunk in run.utf8_chunks() {
            parts.extend(chunk.valid().chars().map(forms_of));
            parts.extend(chunk.invalid().iter().map(|byte| forms_of_bytes(&[*byte])));
        }
    }
    parts
}

/// The ways to write a character that is no ASCII letter or digit.
fn forms_of(character: char) -> Forms {
    let (code, mut forms) = (u32::from(character), Vec::new());
    let units = character.encode_utf16(&mut [0; 2]).to_vec();
    for backslash in ["\\", "\\\\"] {
        forms.push(units.iter().map(|unit| format!("{backslash}u{unit:04x}")).collect());
        forms.push(units.iter().map(|unit| format!("{backslash}u{unit:04X}")).collect());
    }
    match character {
        ' ' => forms.push("+".into()),
        '\t' => forms.push("\\t".into()),
        // In a shell's single quotes, as bash and as `shlex` write it, and in YAML, SQL and PowerShell.
        '\'' => forms.extend([r"'\''", r#"'"'"'"#, "''"].map(String::from)),
        '$' | '"' | '`' => forms.push(format!("`{character}")),
        '\u{80}'..='\u{ff}' => forms.push(format!("\\x{code:02x}")),
        '\u{10000}'.. => forms.push(format!("\\U{code:08x}")),
        _ => {}
    }
    // Escaped once, and escaped text that was escaped again, as with JSON in JSON.
    forms.extend((1..=3).map(|count| format!("{}{character}", "\\".repeat(count))));
    let mut forms: Vec<_> = forms.into_iter().map(String::into_bytes).collect();
    forms.extend(forms_of_bytes(character.encode_utf8(&mut [0; 4]).as_bytes()));
    forms
}

/// The bytes themselves, and the escapes that spell them one by one.
fn forms_of_bytes(bytes: &[u8]) -> Forms {
    let escapes: [fn(&u8) -> String; 5] = [
        |byte| format!("%{byte:02X}"),
        |byte| format!("%{byte:02x}"),
        |byte| format!("%25{byte:02X}"),
        |byte| format!("\\x{byte:02x}"),
        |byte| format!("\\{byte:03o}"),
    ];
    let escaped = escapes.iter().map(|escape| bytes.iter().map(escape).collect::<String>().into_bytes());
    escaped.chain([bytes.to_vec()]).collect()
}

#[cfg(test)]
mod tests {
    use crate::redact::secrets::tests::{masked, masked_in_pieces, secrets_of};

    #[test]
    fn every_spelling_gets_the_same_mark() {
        let spellings: [(&str, &[&str]); 4] = [
            (
                r#"plum"Tart/44&71$x"#,
                &[
                    r#"plum\"Tart/44&71$x"#,
                    r#"plum\"Tart\/44\u002671$x"#,
                    r#"plum\\\"Tart/44&71$x"#,
                    "plum%22Tart/44%2671%24x",
                    "plum%22Tart%2f44%2671$x",
                    r#"plum\"Tart/44&71\$x"#,
                    r#"plum\"Tart/44\&71\$x"#,
                ],
            ),
            (
                r"$fig's \jam 9",
                &[r"$fig'\''s \jam 9", r#"$fig'"'"'s \jam 9"#, r"\$fig\'s\ \\jam\ 9", "%24fig%27s+%5Cjam%209"],
            ),
            (
                "é-pear🍐7",
                &[
                    r"\u00e9-pear\ud83c\udf507",
                    r"\xe9-pear\U0001f3507",
                    r"\303\251-pear\360\237\215\2207",
                    "%C3%A9-pear🍐7",
                ],
            ),
            ("пароль", &[r"\u043f\u0430\u0440\u043E\u043B\u044C"]),
        ];
        for (value, others) in spellings {
            let secrets = secrets_of(&[("DB_PASSWORD", value)]);
            for spelling in others {
                let text = format!("<{value}> <{spelling}>{}", " and more".repeat(30));
                assert_eq!(masked(&secrets, &text), format!("<[REDACTED:1]> <[REDACTED:1]>{}", " and more".repeat(30)));
                assert_eq!(masked_in_pieces(&secrets, &text, 1), masked(&secrets, &text));
            }
        }
    }
}
