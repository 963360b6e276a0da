//! Learns secrets from what is typed into a run's terminal.

use crate::redact::{Secrets, TypedLine, asks_for_secret};
use crate::sys::InputModes;

/// What a terminal sends around pasted text.
const PASTE_BRACKETS: [&str; 2] = ["\x1b[200~", "\x1b[201~"];

#[derive(Default)]
pub(super) struct Typing {
    line: TypedLine,
    /// The line that is being typed answers a prompt for a secret, or is hidden.
    is_secret: bool,
    /// A line has been typed since the last output, so the prompt on the screen has had its answer.
    is_answered: bool,
}

impl Typing {
    pub fn see_output(&mut self) {
        self.is_answered = false;
    }

    /// Call before the keys are sent, so that their echo is masked too. `prompt` is the text before the cursor.
    pub fn see_keys(&mut self, keys: &str, prompt: &str, modes: InputModes, secrets: &mut Secrets) {
        let keys = PASTE_BRACKETS.iter().fold(keys.to_owned(), |keys, bracket| keys.replace(bracket, ""));
        // The text is often a command.
        secrets.add_from_command(&keys.replace('\r', "\n"));
        // A line editor turns echo off too, but takes single keys and shows them by itself.
        let is_hidden = modes.takes_lines && !modes.echoes;
        let is_asked = || !self.is_answered && asks_for_secret(prompt) && !self.line.is_end_of(prompt);
        if !self.is_secret && (is_hidden || is_asked()) {
            // Keys that were pressed before, as in a menu, are no part of it.
            (self.line, self.is_secret) = (TypedLine::default(), true);
        }
        let lines = self.line.press(&keys);
        // A prompt is answered by one line.
        let secret_lines = if is_hidden { lines.len() } else { usize::from(self.is_secret) };
        lines.iter().take(secret_lines).for_each(|line| secrets.add_password(line.as_bytes()));
        if !lines.is_empty() || keys.contains('\x03') {
            (self.is_secret, self.is_answered) = (is_hidden && !keys.ends_with(char::is_control), true);
        }
    }
}
