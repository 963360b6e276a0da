//! What a call of `send_input` types: its text, its keys and its end of file.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::model::Screen;
use crate::output::Deadline;
use crate::runs::Run;
use crate::terminal::{Key, Wanted, spells_out_key};

/// A terminal silently drops the rest of a longer line.
const LONGEST_LINE: usize = if cfg!(target_os = "macos") { 1023 } else { 4095 };
const END_OF_FILE: &str = if cfg!(windows) { "\x1a\r" } else { "\x04" };
const MOST_KEYS: usize = 500;
const BETWEEN_KEYS: Duration = Duration::from_millis(15);
/// Many programs take all that one read gives them for one key, so a key waits this long for the last to be read.
const READ_PATIENCE: Duration = Duration::from_secs(1);
/// Node and readline take a key that follows Escape within half a second for Alt with that key.
const AFTER_ESCAPE: Duration = Duration::from_millis(550);

pub(super) struct Typed {
    text: String,
    keys: Vec<Key>,
    eof: bool,
    adds_enter: bool,
}

impl Typed {
    pub fn new(input: Option<&str>, keys: &[String], eof: bool) -> Result<Self, String> {
        if keys.len() > MOST_KEYS {
            return Err(format!("Nothing was typed: a call takes at most {MOST_KEYS} keys. Put text in `input`."));
        }
        let keys: Vec<Key> = keys.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        let text = input.map(text_of).transpose()?.unwrap_or_default();
        // Enter after Ctrl-C or an arrow key would answer the next question too.
        let adds_enter =
            input.is_some() && keys.is_empty() && !text.ends_with(char::is_control) && !text.starts_with('\x1b');
        Ok(Self { text, keys, eof, adds_enter })
    }

    /// The text and the characters among the keys.
    pub fn characters(&self) -> String {
        self.text.chars().chain(self.keys.iter().filter_map(|key| key.character())).collect()
    }

    /// The lines that the terminal may echo.
    pub fn lines(&self) -> VecDeque<String> {
        let characters = self.characters();
        let lines = characters.split_terminator('\r').filter(|line| !line.contains(|c: char| c < ' ' && c != '\t'));
        lines.map(str::to_owned).collect()
    }

    /// Whether the Enter that is added may be a command of its own to the program on this screen. After `:` or `/`, an
    /// editor or a pager waits for it.
    pub fn may_surprise(&self, screen: &Screen) -> bool {
        let waits_for_one_key = screen.takes_keys && (screen.is_menu(0) || screen.cursor.column == 0);
        let is_command = screen.is_alternate || (waits_for_one_key && self.text.chars().count() == 1);
        self.adds_enter && is_command && !self.text.is_empty() && !self.text.starts_with([':', '/'])
    }

    /// Returns how many keys were not pressed, because the run or the time ended first.
    pub async fn send(&self, run: &Run, deadline: &Deadline) -> usize {
        run.type_in(self.text.replace('\x04', END_OF_FILE) + if self.adds_enter { "\r" } else { "" });
        let (mut pause, mut is_reading) = (if self.text.is_empty() { Duration::ZERO } else { BETWEEN_KEYS }, true);
        for (pressed, key) in self.keys.iter().enumerate() {
            let give_up_at = Instant::now() + READ_PATIENCE;
            let screen = loop {
                sleep(pause).await;
                let screen = run.screen(Wanted::default()).await;
                if pause.is_zero() || !is_reading || !screen.as_ref().is_some_and(|it| it.has_unread_keys) {
                    break screen;
                }
                // A program that is not reading at all is waited for only once.
                is_reading = Instant::now() < give_up_at;
            };
            if deadline.has_passed() || run.phase().is_finished {
                return self.keys.len() - pressed;
            }
            // An earlier key may have started a program with another mode.
            run.type_in(key.encode(screen.is_some_and(|screen| screen.has_application_keys)));
            pause = if key.character() == Some('\x1b') { AFTER_ESCAPE } else { BETWEEN_KEYS };
        }
        if self.eof {
            run.type_in(END_OF_FILE.to_owned());
        }
        0
    }
}

fn text_of(input: &str) -> Result<String, String> {
    if let [b'^', letter @ (b'A'..=b'Z' | b'c' | b'd' | b'[' | b'\\')] = input.as_bytes() {
        return Ok(char::from(letter & 0x1f).into());
    }
    if spells_out_key(input) {
        return Err("Nothing was typed: that input spells out a key, and would arrive as text, with Enter after it. \
            Press keys with `keys`, as in [\"Down\", \"Enter\"]. If the text is meant, give its characters there."
            .to_owned());
    }
    if input.split(['\r', '\n']).any(|line| line.len() > LONGEST_LINE) {
        return Err(format!("A terminal takes at most {LONGEST_LINE} bytes in a line. Put longer text in a file."));
    }
    Ok(input.replace("\r\n", "\r").replace('\n', "\r"))
}
