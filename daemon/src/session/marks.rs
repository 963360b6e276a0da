//! Keeps a session from writing back a mark that it was shown in place of a secret.

use super::state::Session;
use crate::redact;

impl Session {
    /// Refuses text that carries such a mark. `name` is what the caller knows the text as.
    pub fn check_marks(&self, name: &str, text: &str) -> Result<(), String> {
        // The shell and sed take the backslashes out of `\[REDACTED:1\]`.
        let unescaped = text.replace('\\', "");
        let Some(number) = redact::marks_in(&unescaped).find(|number| self.memory.was_shown_mark(*number)) else {
            return Ok(());
        };
        Err(format!(
            "Refused: the {name} holds {}, which is how a reply masked a secret. Files hold the real value, and this \
             would replace it or fail to match it. Edit in place and leave the secret's line alone, as in \
             `sed -i 's/^port: .*/port: 81/' FILE`, or have the command read the value from its file or variable. \
             To search for the mark itself, leave out its brackets.",
            redact::mark(number)
        ))
    }
}
