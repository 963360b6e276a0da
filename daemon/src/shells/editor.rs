//! A stand-in for git's editor. It leaves the file as it is, as `true` does, and writes to the report that it ran.

use std::ffi::{OsStr, OsString};

use super::report::EDITOR;
use super::reporting::{Reporting, quoted};

const VARIABLES: [&str; 2] = ["GIT_EDITOR", "GIT_SEQUENCE_EDITOR"];

/// New values for those of git's editors that are `true`.
pub(super) fn stand_ins(reporting: &Reporting) -> Vec<(OsString, OsString)> {
    let (write, environment) = (reporting.append(r#"printf '%s\0' "$1""#), reporting.environment);
    // In a shell of its own, since other programs read these variables too, and only split them into words.
    let script = format!(r#"set -- "{EDITOR}${{0##*/}}"; {{ {write}; }} 2>/dev/null || :"#);
    let stand_in = format!("sh -c {}", quoted(&script));
    let ours = environment.iter().filter(|(name, value)| VARIABLES.iter().any(|it| name == it) && value == "true");
    ours.map(|(name, _)| (name.clone(), stand_in.as_str().into())).collect()
}

/// A stand-in writes to one run's report, so it must not outlive that run.
pub fn is_editor_stand_in(value: &OsStr) -> bool {
    memchr::memmem::find(value.as_encoded_bytes(), EDITOR.as_bytes()).is_some()
}
