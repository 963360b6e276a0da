//! A cause of failure that is more particular than its kind, and so gives the better hint.

use super::{crlf, question};
use crate::model::{Record, Status, TIMEOUT_EXIT_CODE};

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
        let words = || record.command.split(|c: char| c.is_whitespace() || "'\"(;!".contains(c));
        let has_option = |letter| words().any(|it| it.starts_with('-') && it.len() < 5 && it.contains(letter));
        let is_in_sight = record.shell == "wsl" || (words().any(|word| word.ends_with("sh")) && has_option('c'));
        if record.exit_code == Some(TIMEOUT_EXIT_CODE) && words().any(|word| word == "pgrep") {
            return (has_option('f') && is_in_sight).then_some(Self::FoundOwnShell);
        }
        let script = (record.status == Status::Failed).then(|| crlf::faulty_script(record, last_words))?;
        (script.map(Self::CrLf))
            .or_else(|| question::wanted_editor(last_words).then_some(Self::WantedEditor))
            .or_else(|| question::wanted_terminal(record, last_words).then_some(Self::WantedTerminal))
    }
}
