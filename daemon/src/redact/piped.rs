//! Finds the passwords that a command gives to a program on its standard input.

use std::ops::Range;

use super::vocabulary::{self, is_among};
use super::words::{self, Command, Word};

/// What a program takes from its input.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reads {
    /// A password, and then whatever the command that it runs wants.
    FirstLine,
    /// A password or commands, of which only a single word is taken for the password.
    Word,
    /// A password on every line, such as the old one and the new one twice.
    EveryLine,
    /// `user:password` on every line.
    Accounts,
}

/// Programs that read a password, each with the options that make it do so. With none listed, it always does.
const READERS: &[(&[&str], &[&str], Reads)] = &[
    (&["sudo"], &["-S", "--stdin"], Reads::FirstLine),
    (&["su"], &[], Reads::Word),
    (&["kinit", "sshpass", "cryptsetup", "ssh-add", "mkpasswd"], &[], Reads::FirstLine),
    (&["passwd", "smbpasswd", "vncpasswd", "kpasswd", "saslpasswd2"], &[], Reads::EveryLine),
    (&["chpasswd"], &[], Reads::Accounts),
    (&["htpasswd"], &["-i"], Reads::FirstLine),
    (&["gh"], &["--with-token", "secret"], Reads::FirstLine),
    (&["glab"], &["--stdin"], Reads::FirstLine),
    (&["docker", "podman", "wrangler"], &["secret"], Reads::FirstLine),
    (&["vault", "cargo", "codex"], &["login"], Reads::FirstLine),
    (&["secret-tool"], &["store"], Reads::FirstLine),
    (&["redis-cli", "valkey-cli"], &["--askpass"], Reads::FirstLine),
    (&["psql"], &["-W", "--password"], Reads::Word),
    (&["mysql", "mysqldump", "mysqladmin", "mariadb"], &["-p", "--password"], Reads::Word),
];
/// Programs that pass a password on, in some form.
const FILTERS: &[&str] = &["cat", "tr", "tee", "head", "base64"];
/// Programs that run another, and hand their input on to it.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "sudo", "doas", "ssh", "exec", "env", "chroot", "timeout", "run", "nohup", "nice", "ionice", "setsid", "stdbuf",
    "unbuffer", "flock", "taskset", "strace", "caffeinate", "time", "command",
];
/// Words that may come before a program's name.
const KEYWORDS: &[&str] = &["if", "then", "else", "do", "!", "time", "builtin", "command"];
/// How many words are looked through for one thing, which bounds the work on an enormous command.
const MOST_WORDS: usize = 200;
/// The ways to name standard input as an option's value.
const STANDARD_INPUT: &[&str] = &["0", "-", "stdin", "fd:0", "/dev/stdin", "file:/dev/stdin", "/dev/fd/0"];

/// What a command reads as a password, if anything.
pub(super) fn reads(command: &[Word]) -> Option<Reads> {
    // `ssh host 'sudo -S …'` hands its input on.
    let scripts = command.iter().skip_while(|word| !word.is_program(&["ssh"]) && word.text != b"-c");
    let mut inner = scripts.filter(|word| word.text.contains(&b' ')).flat_map(|script| words::split(&script.text));
    reads_itself(command).or_else(|| inner.find_map(|command| reads_itself(&command.words)))
}

fn reads_itself(command: &[Word]) -> Option<Reads> {
    let command = &command[..command.len().min(MOST_WORDS)];
    let by_option = |at: usize| is_input_option(&command[at], command.get(at + 1)).then_some(Reads::FirstLine);
    let mut found = (0..command.len()).filter_map(|at| reads_at(command, at).or_else(|| by_option(at)));
    // In `sudo -S passwd` the first line is the password of `sudo`, and the rest are passwords too.
    found.next().map(|first| found.find(|next| matches!(next, Reads::EveryLine | Reads::Accounts)).unwrap_or(first))
}

fn reads_at(command: &[Word], at: usize) -> Option<Reads> {
    let &(_, options, reads) = READERS.iter().find(|(programs, ..)| command[at].is_program(programs))?;
    let runs_next = |word: &Word| word.is_program(WRAPPERS);
    // In `grep passwd` and `tee /etc/passwd` it is no program.
    let is_run = command[..at].iter().all(|word| word.text.contains(&b'=') || word.is_program(KEYWORDS))
        || (command[..at].iter().any(runs_next) && !command[at].text.starts_with(b"/etc/"));
    let mut rest = command[at + 1..].iter().map(|word| word.text.as_slice());
    let is_given = |option: &&str, word: &[u8]| match (option.as_bytes(), word) {
        // The `p` in `mysql -uapp` is no option.
        ([b'-', letter], [b'-', letters @ ..]) if reads != Reads::Word => {
            letters.iter().all(u8::is_ascii_alphabetic) && letters.contains(letter)
        }
        (option, word) => option == word,
    };
    let is_asked = options.is_empty() || rest.any(|word| options.iter().any(|option| is_given(option, word)));
    // `sshpass -p x ssh host` has its password, and the input is for the other side.
    let has_password =
        command[at].is_program(&["sshpass"]) && command.get(at + 1).is_some_and(|it| it.text.starts_with(b"-"));
    // `su` asks root for nothing.
    let is_root = command[at].is_program(&["su"]) && command[..at].iter().any(|it| it.is_program(&["sudo", "doas"]));
    (is_run && is_asked && !has_password && !is_root).then_some(reads)
}

/// `--password-stdin`, `--passphrase-fd 0`, `-pass stdin`, `--key-file=-` and their like, whatever the program.
fn is_input_option(word: &Word, next: Option<&Word>) -> bool {
    let Some(option) = word.text.strip_prefix(b"-") else { return false };
    let (name, value) = match memchr::memchr(b'=', option) {
        Some(at) => (&option[..at], Some(&option[at + 1..])),
        None => (option, next.map(|next| next.text.as_slice())),
    };
    let says = |parts: &[&str]| vocabulary::words(name).any(|word| is_among(word, parts));
    let is_input =
        says(&["stdin"]) || value.is_some_and(|value| STANDARD_INPUT.iter().any(|it| it.as_bytes() == value));
    let secrets = ["pass", "passin", "passout", "passwd", "password", "passphrase", "token", "secret", "key"];
    is_input && says(&secrets)
}

/// The parts of an input that are passwords.
pub(super) fn passwords(input: &[u8], reads: Reads) -> Vec<Range<usize>> {
    let mut start = 0;
    let lines = input.split_inclusive(|byte| *byte == b'\n').map(|line| {
        let user = if reads == Reads::Accounts { memchr::memchr(b':', line).map_or(0, |colon| colon + 1) } else { 0 };
        let password = start + user..start + line.trim_ascii_end().len();
        start += line.len();
        password
    });
    let is_command = |line: &[u8]| {
        line.contains(&b' ')
            || line.ends_with(b";")
            || line.starts_with(b"\\")
            || line.iter().all(u8::is_ascii_uppercase)
    };
    let lines = lines.take(if matches!(reads, Reads::FirstLine | Reads::Word) { 1 } else { usize::MAX });
    lines.filter(|line| !line.is_empty() && (reads != Reads::Word || !is_command(&input[line.clone()]))).collect()
}

/// The text that the command at `index` is given as its input, as far as the script spells it out.
pub(super) fn input(commands: &[Command], mut index: usize) -> Word {
    let is_filter = |source: &usize| commands[*source].words.first().is_some_and(|it| it.is_program(FILTERS));
    while let Some(filter) = commands[index].piped_from.clone().last().filter(is_filter) {
        index = filter;
    }
    if let Some(input) = &commands[index].input {
        return resolved(input, &commands[..index]);
    }
    let mut text = Word::default();
    for source in commands[index].piped_from.clone() {
        let words = commands[source].words.iter().skip_while(|word| word.is_program(KEYWORDS));
        let words: Vec<_> = words.map(|word| resolved(word, &commands[..source])).collect();
        print(&words, &mut text);
    }
    text
}

/// Appends what a command prints, if it is `echo` or one of its like.
fn print(command: &[Word], text: &mut Word) {
    let Some((program, arguments)) = command.split_first() else { return };
    let mut arguments = arguments.iter().peekable();
    if program.is_program(&["echo", "yes", "Write-Output"]) {
        let mut has_escapes = false;
        while let Some(option) = arguments.next_if(|it| matches!(&it.text[..], b"-n" | b"-e" | b"-ne" | b"-en")) {
            has_escapes |= option.text.contains(&b'e');
        }
        while let Some(argument) = arguments.next() {
            append(text, argument, has_escapes, &mut std::iter::empty());
            text.separate(if arguments.peek().is_some() { b' ' } else { b'\n' });
        }
    } else if program.is_program(&["printf"])
        && let Some(format) = arguments.find(|it| it.text != b"--")
    {
        // The format is used again for as long as it takes arguments.
        for _ in 0..MOST_WORDS {
            if !append(text, format, true, &mut arguments) || arguments.peek().is_none() {
                break;
            }
        }
    }
}

/// Appends a word as `echo` or `printf` prints it. Returns whether it took any of `arguments`.
fn append<'a>(text: &mut Word, word: &Word, has_escapes: bool, arguments: &mut impl Iterator<Item = &'a Word>) -> bool {
    let (mut at, mut took_any) = (0, false);
    while at < word.text.len() {
        at += match &word.text[at..] {
            [b'\\', b'n', ..] if has_escapes => {
                text.separate(b'\n');
                2
            }
            [b'%', b's' | b'b', ..] if let Some(argument) = arguments.next() => {
                text.append(argument, 0..argument.text.len());
                took_any = true;
                2
            }
            _ => {
                text.append(word, at..at + 1);
                1
            }
        };
    }
    took_any
}

/// For `$PW`, the value that an earlier `PW=…` gave it. Otherwise the word itself.
fn resolved(word: &Word, earlier: &[Command]) -> Word {
    let name = word.text.strip_prefix(b"$").filter(|_| word.expands_at(0));
    let name = name.map(|name| name.strip_prefix(b"{").and_then(|it| it.strip_suffix(b"}")).unwrap_or(name));
    let assignment = name.and_then(|name| {
        let mut words = earlier.iter().rev().flat_map(|command| &command.words).take(MOST_WORDS);
        Some((words.find(|it| it.text.strip_prefix(name).is_some_and(|rest| rest.starts_with(b"=")))?, name.len() + 1))
    });
    let (whole, start) = assignment.unwrap_or((word, 0));
    let mut value = Word::default();
    value.append(whole, start..whole.text.len());
    value
}
