//! Keeps a search for a process from finding the shell that runs it, whose arguments would hold the name that is
//! searched for: `pgrep -f` would wait for that shell for ever, and `pkill -f` would end it.

use super::Shell;
use super::reporting::words;
use crate::programs::is_listed;
use crate::syntax;

/// Words that show a command to read other processes' arguments.
const SEARCHES: &str = "pgrep pkill ps pidof pstree cmdline";

/// The text for `eval`, if the command is to stay out of the shell's arguments. Most are not, since `eval` costs a fork
/// and shows in the shell's messages.
pub(super) fn text_to_hide(shell: &Shell, command: &str) -> Option<String> {
    // A program of the owner's choosing may have another language, or not pass variables on.
    let is_usual = shell.arguments.is_none() && shell.program.file_name()? == shell.kind.name() && !cfg!(windows);
    if !is_usual || !words(command).any(|word| is_listed(SEARCHES, word)) {
        return None;
    }
    // An exit from inside `eval` leaves the trap the last pipeline's statuses, and not eval's own.
    let with_exit = format!("{command}\nexit");
    let ends_in_exit = syntax::outline(&with_exit).is_ok_and(|outline| {
        outline.pipelines.last().is_some_and(|stages| matches!(&stages[..], [stage] if stage.words == ["exit"]))
    });
    Some(if ends_in_exit && syntax::outline(command).is_ok() { with_exit } else { command.to_owned() })
}
