//! Notices a command whose only effect is on its own shell, which ends with it.

use crate::programs::is_listed;
use crate::syntax::{self, CommandKind, Word};

/// A longer command is not read, since that would cost every call more than the note is worth.
const LONGEST_COMMAND: usize = 4 << 10;

const FOLDER_CHANGERS: &str = "cd pushd chdir set-location sl push-location";
const VARIABLE_CHANGERS: &str = "export unset source . $env:*";
/// These only decide whether the others run.
const GUARDS: &str = "set exit [ test";

/// What a command changed in its own shell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LostState {
    Folder,
    /// And perhaps the folder.
    Variables,
}

/// `None` if the command does anything else, or changes nothing.
pub fn lost_state(command: &str) -> Option<LostState> {
    let script =
        (command.len() <= LONGEST_COMMAND).then(|| syntax::parse(command, syntax::DEFAULT_MAX_NESTING))?.ok()?;
    let mut lost = None;
    for command in script.list.iter().flat_map(|pipeline| &pipeline.commands) {
        let CommandKind::Simple { words, assignments } = &command.kind else { return None };
        if command.redirects.iter().any(|it| it.replaces_stdout() && !it.source.ends_with("/dev/null")) {
            return None;
        }
        let is_literal = words.iter().all(|word| word.literal().is_some());
        let words: Vec<_> = words.iter().map(Word::text).map(|word| word.to_lowercase()).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        match words[..] {
            // These print, as `cd` alone does in cmd.
            ["export" | "set" | "cd" | "chdir"] | ["export", "-p", ..] => return None,
            [name, ..] if is_listed(FOLDER_CHANGERS, name) => lost = lost.or(Some(LostState::Folder)),
            [name, ..] if is_listed(VARIABLE_CHANGERS, name) => lost = Some(LostState::Variables),
            // The second is cmd's way to set a variable.
            ["declare", "-x", _, ..] | ["set", _] if words.concat().contains('=') => lost = Some(LostState::Variables),
            ["eval", text] if text.starts_with("$(") => lost = Some(LostState::Variables),
            [] if !assignments.is_empty() => lost = Some(LostState::Variables),
            [name, ..] if is_listed(GUARDS, name) => {}
            // As in `source activate && echo done`.
            ["echo", ..] if is_literal && lost == Some(LostState::Variables) => {}
            _ => return None,
        }
    }
    lost
}
