//! What a shell says as it exits: NUL-terminated fields holding its last pipeline's statuses, then perhaps its folder
//! and variables, then an end marker.

use serde::{Deserialize, Serialize};
use shellkeep_link::hello::OsText;

use crate::sys;

pub(super) const END: &str = "shellkeep-end";

#[derive(Debug, Default, PartialEq)]
pub struct Report {
    pub stages: Vec<i32>,
    pub state: Option<FinalState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinalState {
    /// As the shell spells it.
    pub directory: OsText,
    pub variables: Vec<(OsText, OsText)>,
}

impl Report {
    pub fn is_whole(bytes: &[u8]) -> bool {
        Self::body(bytes).is_some()
    }

    fn body(bytes: &[u8]) -> Option<&[u8]> {
        bytes.strip_suffix(b"\0")?.strip_suffix(END.as_bytes())?.strip_suffix(b"\0")
    }

    /// Reads a shell's report. One that was cut short counts as empty.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut fields = Self::body(bytes).unwrap_or_default().split(|&byte| byte == 0);
        // The command may have changed IFS, which joins the statuses.
        let stages = String::from_utf8_lossy(fields.next().unwrap_or_default());
        let stages = stages.split(|c: char| !c.is_ascii_digit()).filter_map(|code| code.parse().ok()).collect();
        let text = |bytes: &[u8]| OsText(sys::os_text(bytes.to_vec()));
        let variable =
            |field: &[u8]| memchr::memchr(b'=', field).map(|at| (text(&field[..at]), text(&field[at + 1..])));
        let directory = fields.next().map(text);
        let variables: Vec<_> = fields.filter_map(variable).collect();
        // No variables at all means that `env` did not run.
        let state = directory.filter(|_| !variables.is_empty()).map(|directory| FinalState { directory, variables });
        Self { stages, state }
    }
}
