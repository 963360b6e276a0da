//! Asks a user's shell for its PATH.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use super::startup::Account;
use crate::sys;

/// The command that prints the PATH. Every shell can run it, whatever its own syntax, and the marker sets the answer
/// apart from banners.
const QUESTION: &str = r#"/bin/sh -c 'printf "\n%s-%s=%s\n" shellkeep path "$PATH"'"#;
const MARKER: &[u8] = b"shellkeep-path=";
const MAX_CHATTER: u64 = 4 << 20;

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Login,
    Interactive,
}

/// The shell has no terminal and no input, so a start-up file that asks a question gets end of file.
pub(super) fn start(account: &Account, mode: Mode) -> io::Result<Child> {
    let mut command = Command::new(&account.shell);
    let flag = match mode {
        Mode::Login => "-l",
        Mode::Interactive => "-i",
    };
    command.args([flag, "-c", QUESTION]).env_clear().envs(account.variables.iter());
    command.current_dir(if account.home.is_dir() { &account.home } else { std::path::Path::new("/") });
    sys::detach(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()));
    command.spawn()
}

/// Reads up to the answer and no further, since an agent that a start-up file launched may hold the pipe for ever.
pub(super) fn answer(output: impl Read) -> Option<String> {
    let mut lines = BufReader::new(output.take(MAX_CHATTER)).split(b'\n').map_while(Result::ok);
    lines.find_map(|line| Some(String::from_utf8_lossy(line.strip_prefix(MARKER)?).into_owned()))
}
