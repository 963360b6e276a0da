//! What the checks found. Nothing can be reported as wrong without a way to mend it.

use std::fmt::Display;

use crate::text;

const INDENT: &str = "\n                ";

#[derive(Default)]
pub struct Report {
    pub text: String,
    pub has_failure: bool,
}

impl Report {
    pub fn ok(&mut self, subject: &str, text: impl Display) {
        self.add("ok", subject, &format!("{text:#}"));
    }

    /// Reports something that lets commands run, but not as well as they could.
    pub fn warn(&mut self, subject: &str, text: impl Display, fix: impl Display) {
        self.add("warn", subject, &with_fix(text, fix));
    }

    pub fn fail(&mut self, subject: &str, text: impl Display, fix: impl Display) {
        self.has_failure = true;
        self.add("FAIL", subject, &with_fix(text, fix));
    }

    fn add(&mut self, label: &str, subject: &str, text: &str) {
        // It may quote a project's own files.
        self.text += &format!("{label:5} {subject:9} {}\n", text::plain(text.as_bytes()).replace('\n', INDENT));
    }
}

fn with_fix(text: impl Display, fix: impl Display) -> String {
    // The alternate form gives an error's causes.
    format!("{}\nFix: {fix}", format!("{text:#}").trim_end())
}
