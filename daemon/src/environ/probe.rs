//! Asks a user's shell for its variables, and for the names of its aliases and functions.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::startup::Account;
use crate::model::Definition;
use crate::sys;

/// Prints the variables, each ended by a NUL, and then one more NUL. Every shell can run it, whatever its own syntax.
/// PATH comes by itself too, since an old `env` has no `-0`.
const ASK_VARIABLES: &str =
    r#"/bin/sh -c 'printf "\n%s-variables\nPATH=%s\000" shellkeep "$PATH"; /usr/bin/env -0; printf "\000"'"#;

/// Each prints an alias in a line, and after [`FUNCTIONS`] a function, with its line number and file if it can.
const ASK_NAMES: &[(&str, &str, &str)] = &[
    (
        "bash",
        "set +e; builtin compgen -a",
        "(shopt -s extdebug; IFS=$'\\n'; builtin declare -F -- $(builtin compgen -A function))",
    ),
    (
        "zsh",
        "set +e; builtin print -rl -- ${(k)aliases}",
        r#"for f in ${(k)functions}; do builtin print -r -- "$f 0 ${functions_source[$f]}"; done"#,
    ),
    ("fish", "true", "functions --names | string split ', '"),
];

/// These lines set the parts of the answer apart from each other, and from banners.
const ALIASES: &str = "shellkeep-aliases";
const FUNCTIONS: &str = "shellkeep-functions";
const VARIABLES: &str = "shellkeep-variables";

const MAX_CHATTER: u64 = 4 << 20;
const MAX_DEFINITIONS: usize = 5000;

/// The kinds of shell, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    /// Both login and interactive, as in a terminal.
    Terminal,
    Login,
    Interactive,
}

pub(super) struct Answer {
    pub variables: BTreeMap<String, String>,
    pub definitions: BTreeMap<String, Definition>,
}

/// The shell has no terminal and no input, so a start-up file that asks a question gets end of file.
pub(super) fn start(account: &Account, mode: Mode) -> io::Result<Child> {
    let mut question = String::new();
    if mode == Mode::Terminal && account.login_skips_bashrc() {
        question += "[ -r ~/.bashrc ] && . ~/.bashrc; ";
    }
    if let Some((_, aliases, functions)) = ASK_NAMES.iter().find(|(shell, ..)| *shell == account.shell_name()) {
        question += &format!("echo; echo {ALIASES}; {aliases}; echo {FUNCTIONS}; {functions}; ");
    }
    let flags: &[&str] = match mode {
        Mode::Terminal => &["-l", "-i"],
        Mode::Login => &["-l"],
        Mode::Interactive => &["-i"],
    };
    let mut command = Command::new(&account.shell);
    command.args(flags).arg("-c").arg(question + ASK_VARIABLES).env_clear().envs(account.variables.iter());
    command.current_dir(if account.home.is_dir() { &account.home } else { Path::new("/") });
    sys::detach(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()));
    command.spawn()
}

/// Reads up to the end of the answer and no further, since an agent that a start-up file launched may hold the pipe for
/// ever.
pub(super) fn answer(account: &Account, output: impl Read) -> Option<Answer> {
    let mut output = BufReader::new(output.take(MAX_CHATTER));
    let (mut definitions, mut is_alias, skips_bashrc) = (BTreeMap::new(), None, account.login_skips_bashrc());
    for line in output.by_ref().split(b'\n').map_while(Result::ok) {
        match (&*String::from_utf8_lossy(&line), is_alias) {
            (ALIASES, _) => is_alias = Some(true),
            (FUNCTIONS, _) => is_alias = Some(false),
            (VARIABLES, _) => break,
            // Completion helpers start with an underscore, and come in thousands.
            (line, Some(is_alias))
                if !line.is_empty() && !line.starts_with('_') && definitions.len() < MAX_DEFINITIONS =>
            {
                let mut parts = line.splitn(3, ' ');
                let (name, file) = (parts.next()?, parts.nth(1).map(Path::new));
                let needs_login = !skips_bashrc || file.is_some_and(|file| account.is_bash_profile(file));
                let (shell, file) = (
                    account.shell_name().to_owned(),
                    file.filter(|file| account.can_source(file)).map(|file| file.display().to_string()),
                );
                definitions.entry(name.to_owned()).or_insert(Definition { shell, is_alias, needs_login, file });
            }
            _ => {}
        }
    }
    let mut variables = BTreeMap::new();
    for entry in output.split(b'\0').map_while(Result::ok) {
        if entry.is_empty() {
            return Some(Answer { variables, definitions });
        }
        let pair = str::from_utf8(&entry).ok().and_then(|entry| entry.split_once('='));
        variables.extend(pair.map(|(name, value)| (name.to_owned(), value.to_owned())));
    }
    None
}
