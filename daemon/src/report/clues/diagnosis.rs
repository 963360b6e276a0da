//! A cause of failure that is more particular than its kind, and so gives the better hint.

use std::sync::LazyLock;

use regex::Regex;

use super::scripts::Scripts;
use super::{crlf, question};
use crate::model::{Record, Status, TIMEOUT_EXIT_CODE};
use crate::text::pattern;

#[derive(Debug, PartialEq)]
pub enum Diagnosis {
    /// With the script's name, if it is known.
    CrLf(Option<String>),
    WantedEditor,
    WantedTerminal,
    /// It waited on `pgrep -f` in a shell whose arguments we could not keep the pattern out of.
    FoundOwnShell,
}

impl Diagnosis {
    /// Of a run that has failed or timed out. Blocks.
    pub fn of(record: &Record, last_words: &str) -> Option<Self> {
        let scripts = Scripts::of(record);
        if record.exit_code == Some(TIMEOUT_EXIT_CODE) && searches_in_sight_of_shell(record, &scripts) {
            return Some(Self::FoundOwnShell);
        }
        if record.status != Status::Failed {
            return question::waits_for_keys(record, last_words).then_some(Self::WantedTerminal);
        }
        (crlf::faulty_script(&scripts, last_words).map(Self::CrLf))
            .or_else(|| question::wanted_editor(last_words).then_some(Self::WantedEditor))
            .or_else(|| question::wanted_terminal(record, &scripts, last_words).then_some(Self::WantedTerminal))
    }
}

/// Whether `pgrep -f` runs below a shell that has the command's text among its arguments.
fn searches_in_sight_of_shell(record: &Record, scripts: &Scripts) -> bool {
    static SEARCH: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bpgrep(?: +-\S+)* +(?:-[a-z]*f[a-z]*|--full)\b"));
    static INNER_SHELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"sh(?: +-\S+)* +-[a-z]*c "));
    match SEARCH.is_match(&record.command) {
        true => record.shell == "wsl" || INNER_SHELL.is_match(&record.command),
        false => scripts.texts().any(|text| SEARCH.is_match(&text)),
    }
}
