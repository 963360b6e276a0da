//! What a shell says as it exits: NUL-terminated fields holding its last pipeline's statuses, then perhaps its folder
//! and variables, then an end marker. Labelled fields may come before them, from bash and from git's editor.

use serde::{Deserialize, Serialize};
use shellkeep_link::hello::OsText;

use crate::model::Trace;
use crate::{programs, syntax, sys};

pub(super) const END: &str = "shellkeep-end";
/// The label of the name of a file that git wanted edited.
pub(super) const EDITOR: &str = "shellkeep-editor:";
/// The label of the last simple command that bash ran.
pub(super) const LAST_COMMAND: &str = "shellkeep-last:";

#[derive(Debug, Default, PartialEq)]
pub struct Report {
    pub stages: Vec<i32>,
    pub state: Option<FinalState>,
    pub trace: Trace,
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

    /// Reads a shell's report. Of one that was cut short, only the labelled fields count.
    pub fn parse(mut bytes: &[u8]) -> Self {
        let mut trace = Trace::default();
        while let Some(end) = memchr::memchr(0, bytes) {
            let field = String::from_utf8_lossy(&bytes[..end]);
            match (field.strip_prefix(EDITOR), field.strip_prefix(LAST_COMMAND)) {
                (Some("git-rebase-todo"), _) => trace.skipped_rebase_list = true,
                (Some(_), _) => trace.skipped_editor = true,
                (_, Some(command)) => trace.ends_in_query = is_query(command),
                _ => break,
            }
            bytes = &bytes[end + 1..];
        }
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
        Self { stages, state, trace }
    }
}

fn is_query(command: &str) -> bool {
    let pipelines = syntax::outline(command).unwrap_or_default().pipelines;
    pipelines.first().and_then(|stages| programs::query(&stages.last()?.words)).is_some()
}
