//! Notices a command whose only effect is on its own shell, which ends with it.

use crate::programs::is_listed;
use crate::syntax::{self, CommandKind, Word};

/// A longer command is not read, since that would cost every call more than the note is worth.
const LONGEST_COMMAND: usize = 4 << 10;

const FOLDER_CHANGERS: &str = "cd pushd chdir set-location sl push-location";
const VARIABLE_CHANGERS: &str = "export unset source . set $env:*";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LostState {
    Folder,
    /// And perhaps the folder.
    Variables,
}

pub fn lost_state(command: &str) -> Option<LostState> {
    let script =
        (command.len() <= LONGEST_COMMAND).then(|| syntax::parse(command, syntax::DEFAULT_MAX_NESTING))?.ok()?;
    let mut lost = None;
    for command in script.list.iter().flat_map(|pipeline| &pipeline.commands) {
        let CommandKind::Simple { words, .. } = &command.kind else { return None };
        let words: Vec<_> = words.iter().map(Word::text).map(|word| word.to_lowercase()).collect();
        let is_listing = words.len() == 1 || words.get(1).is_some_and(|word| word == "-p");
        match words.first().map(String::as_str) {
            Some(name) if is_listed(FOLDER_CHANGERS, name) => lost = lost.or(Some(LostState::Folder)),
            Some("export" | "set") if is_listing => return None,
            Some("eval") if words.len() == 2 && words[1].starts_with("$(") => lost = Some(LostState::Variables),
            Some(name) if !is_listed(VARIABLE_CHANGERS, name) => return None,
            _ => lost = Some(LostState::Variables),
        }
    }
    lost
}
