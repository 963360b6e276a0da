//! What the checks found. Nothing can be reported as wrong without a way to mend it.

use std::fmt::{self, Display};

use crate::text;

const INDENT: &str = "\n                ";

#[derive(Default)]
pub struct Report(Vec<Finding>);

struct Finding {
    subject: &'static str,
    text: String,
    verdict: Verdict,
}

enum Verdict {
    Sound,
    Warning { fix: String },
    Failure { fix: String },
}

impl Report {
    pub fn ok(&mut self, subject: &'static str, text: impl Display) {
        self.add(subject, text, Verdict::Sound);
    }

    /// Reports something that lets commands run, but not as well as they could.
    pub fn warn(&mut self, subject: &'static str, text: impl Display, fix: impl Display) {
        self.add(subject, text, Verdict::Warning { fix: fix.to_string() });
    }

    pub fn fail(&mut self, subject: &'static str, text: impl Display, fix: impl Display) {
        self.add(subject, text, Verdict::Failure { fix: fix.to_string() });
    }

    pub fn has_failure(&self) -> bool {
        self.0.iter().any(|finding| matches!(finding.verdict, Verdict::Failure { .. }))
    }

    fn add(&mut self, subject: &'static str, text: impl Display, verdict: Verdict) {
        // The alternate form gives an error's causes.
        self.0.push(Finding { subject, text: format!("{text:#}"), verdict });
    }
}

impl Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|Finding { subject, text, verdict }| {
            let (label, text) = match verdict {
                Verdict::Sound => ("ok", text.clone()),
                Verdict::Warning { fix } => ("warn", format!("{}\nFix: {fix}", text.trim_end())),
                Verdict::Failure { fix } => ("FAIL", format!("{}\nFix: {fix}", text.trim_end())),
            };
            // It may quote a project's own files.
            writeln!(formatter, "{label:5} {subject:9} {}", text::plain(text.as_bytes()).replace('\n', INDENT))
        })
    }
}
