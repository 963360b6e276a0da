//! Tells the passwords that are typed into a terminal from the commands and answers.

use super::names::is_plain_token;
use super::vocabulary::{is_among, words};

/// How much of a prompt, and of a typed line, is kept.
const LONGEST_LINE: usize = 4096;
/// What a prompt for a secret asks for.
const SECRETS: &[&str] = &["password", "passphrase", "passcode", "pin", "token", "secret", "passwort"];
/// Before `key` or `phrase`, these make it a secret.
const QUALIFIERS: &[&str] = &["api", "access", "secret", "license", "encryption", "unseal", "pass"];
/// A prompt with one of these asks about a secret, and not for it.
const OTHER_QUESTIONS: &[&str] = &["name", "id", "file", "path", "length", "save", "url", "hint"];
/// A question that starts with one of these proposes something, and wants a yes or a no.
#[rustfmt::skip]
const PROPOSALS: &[&str] = &[
    "change", "reset", "set", "update", "use", "keep", "show", "store", "remember", "generate", "create", "rotate",
    "revoke", "delete", "remove", "overwrite", "forgot", "do", "would", "should", "is", "are",
];

/// Whether the prompt on a terminal's last line asks for a secret.
///
/// This is the evidence where the terminal gives none. A program in raw mode turns echo off whether it hides what is
/// typed or, like a shell, shows it by itself, and `ssh` does so for whatever runs on the other side.
pub fn asks_for_secret(prompt: &str) -> bool {
    let prompt = prompt.trim();
    // Libraries for questions put their sign first, and may end with a remark such as `[input is hidden]`.
    let is_question = prompt.ends_with([':', '?', '›', '»', '：']) || prompt.starts_with("? ");
    // What follows `for` is whose secret it is: `Enter passphrase for key '/home/ada/.ssh/id_rsa':`.
    let subject = prompt.split(" for ").next().unwrap_or(prompt).rsplit("'s ").next().unwrap_or(prompt);
    // A remark in brackets does not change what is asked for: `Password (min length 8):`.
    let unremarked = subject.split(['(', ')', '[', ']']).step_by(2).flat_map(|part| words(part.as_bytes()));
    let (asked, words): (Vec<_>, Vec<_>) = (unremarked.collect(), words(subject.as_bytes()).collect());
    let is_key = |pair: &[&[u8]]| is_among(pair[0], QUALIFIERS) && is_among(pair[1], &["key", "phrase"]);
    let wants_yes_or_no = words.iter().any(|word| is_among(word, &["y", "yes"]))
        || (prompt.ends_with('?') && words.first().is_some_and(|first| is_among(first, PROPOSALS)));
    is_question
        && (words.iter().any(|word| is_among(word, SECRETS)) || words.windows(2).any(is_key))
        && !asked.iter().any(|word| is_among(word, OTHER_QUESTIONS))
        && !wants_yes_or_no
        && !is_plain_token(&asked)
}

/// Whether a program waits at this prompt for a secret that it will not show. A whole line without echo is one in any
/// language, if something has asked for it.
pub fn waits_for_password(prompt: &str, echoes: bool, takes_lines: bool) -> bool {
    !echoes && (asks_for_secret(prompt) || (takes_lines && prompt.trim_end().ends_with([':', '：'])))
}

/// Gathers keys into lines, since a password may be typed in several goes.
#[derive(Default)]
pub struct TypedLine(String);

impl TypedLine {
    /// Whether a text ends in the echo of what has been typed so far.
    pub fn is_end_of(&self, text: &str) -> bool {
        let last_word =
            self.0.split(|key: char| key.is_whitespace() || key.is_control()).rfind(|word| !word.is_empty());
        last_word.is_some_and(|word| text.trim_end().ends_with(word))
    }

    /// Returns the lines that these keys complete.
    pub fn press(&mut self, keys: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for key in keys.chars() {
            match key {
                '\r' | '\n' | '\x04' => lines.push(std::mem::take(&mut self.0)),
                '\x08' | '\x7f' => drop(self.0.pop()),
                // Ctrl-C and Ctrl-U.
                '\x03' | '\x15' => self.0.clear(),
                _ if self.0.len() < LONGEST_LINE => self.0.push(key),
                _ => {}
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompts_for_secrets_are_told_from_others() {
        for prompt in [
            "Password: ",
            "[sudo] password for ada: ",
            "ada@file-host's password:",
            "Enter passphrase for key '/home/ada/.ssh/id_rsa': ",
            "Enter PEM pass phrase:",
            "? Paste your authentication token: ",
            "? Password [input is hidden] ",
            "Enter password (min length 8): ",
            "What is your password? ",
            "Your API key › ",
        ] {
            assert!(asks_for_secret(prompt), "{prompt}");
        }
        for prompt in [
            ">>> ",
            "ada@box:~/secret$ ",
            "secret> ",
            "Token name: ",
            "Save password (y/n)? ",
            "Name: ",
            "Change password? ",
            "Next token: ",
            "",
        ] {
            assert!(!asks_for_secret(prompt), "{prompt}");
        }
    }

    #[test]
    fn keys_add_up_to_lines() {
        let mut line = TypedLine::default();
        assert_eq!(line.press("no\x15figs\x7f"), [""; 0]);
        assert_eq!(line.press("Jam\rplum\x04x"), ["figJam", "plum"]);
    }
}
