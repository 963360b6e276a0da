//! Learns secrets from what is typed into a run's terminal.

use crate::redact::{Secrets, TypedLine, asks_for_secret};
use crate::text;

/// How much of the end of the output is kept to find the prompt in. It has room for colours and redrawing.
const LONGEST_PROMPT: usize = 512;

#[derive(Default)]
pub(super) struct Typing {
    /// The last line of the output, as it stood before the line that is being typed.
    prompt: Vec<u8>,
    line: TypedLine,
    /// Whether a prompt asked for a secret when the line that is being typed was begun. `None` between lines.
    was_asked: Option<bool>,
}

impl Typing {
    pub fn see_output(&mut self, bytes: &[u8]) {
        self.prompt.extend_from_slice(&bytes[bytes.len().saturating_sub(LONGEST_PROMPT)..]);
        let line_start = memchr::memrchr(b'\n', &self.prompt).map_or(0, |at| at + 1);
        self.prompt.drain(..line_start.max(self.prompt.len().saturating_sub(LONGEST_PROMPT)));
    }

    /// Call before the keys are sent, so that their echo is masked too. `is_hidden` says that the terminal takes whole
    /// lines and does not show them.
    pub fn see_keys(&mut self, keys: &str, is_hidden: bool, secrets: &mut Secrets) {
        // The text is often a command.
        secrets.add_from_command(&keys.replace('\r', "\n"));
        let was_asked = self.was_asked.take().unwrap_or_else(|| asks_for_secret(&text::plain(&self.prompt)));
        let lines = self.line.press(keys);
        // A prompt is answered by one line.
        let secret_lines = if is_hidden { lines.len() } else { usize::from(was_asked) };
        lines.iter().take(secret_lines).for_each(|line| secrets.add_password(line.as_bytes()));
        if lines.is_empty() && !keys.contains('\x03') {
            self.was_asked = Some(was_asked);
        } else {
            self.prompt.clear();
        }
    }
}
