//! Learns secrets from what is typed into a run's terminal.

use crate::redact::{Secrets, TypedLine, asks_for_secret};
use crate::sys::InputModes;

#[derive(Default)]
pub(super) struct Typing {
    line: TypedLine,
    /// Whether a prompt asked for a secret when the line that is being typed was begun. `None` between lines.
    was_asked: Option<bool>,
    /// A line has been typed since the last output, so the prompt on the screen has had its answer.
    is_answered: bool,
}

impl Typing {
    pub fn see_output(&mut self) {
        self.is_answered = false;
    }

    /// Call before the keys are sent, so that their echo is masked too. `prompt` is the text before the cursor.
    pub fn see_keys(&mut self, keys: &str, prompt: &str, modes: InputModes, secrets: &mut Secrets) {
        // The text is often a command.
        secrets.add_from_command(&keys.replace('\r', "\n"));
        let was_asked = self.was_asked.take().unwrap_or_else(|| !self.is_answered && asks_for_secret(prompt));
        let lines = self.line.press(keys);
        // A line editor turns echo off too, but takes single keys and shows them by itself.
        let is_hidden = modes.takes_lines && !modes.echoes;
        // A prompt is answered by one line.
        let secret_lines = if is_hidden { lines.len() } else { usize::from(was_asked) };
        lines.iter().take(secret_lines).for_each(|line| secrets.add_password(line.as_bytes()));
        if lines.is_empty() && !keys.contains('\x03') {
            self.was_asked = Some(was_asked);
        } else {
            self.is_answered = true;
        }
    }
}
