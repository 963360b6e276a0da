//! What a tool answers.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::Record;

/// An error may quote what it was given.
const LONGEST_ERROR: usize = 4000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub is_error: bool,
    pub meta: Map<String, Value>,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        let mut text: String = text.into().replace('\0', "\\0");
        text.truncate(text.floor_char_boundary(LONGEST_ERROR));
        Self { is_error: true, ..Self::text(text) }
    }

    pub fn about(mut self, record: &Record) -> Self {
        self.meta.insert("executionId".into(), record.id.to_string().into());
        self.meta.insert("status".into(), record.status.name().into());
        self.meta.insert("exitCode".into(), record.exit_code.into());
        self
    }

    /// Adds text that starts on a line of its own.
    pub fn push_line(&mut self, line: &str) {
        if !(self.text.is_empty() || self.text.ends_with('\n') || line.is_empty()) {
            self.text.push('\n');
        }
        self.text.push_str(line);
    }

    /// Adds our own words, set apart from a command's.
    pub fn push_note(&mut self, note: &str) {
        self.push_line(&format!("[{note}]"));
    }
}
