//! `shellkeep attach`, on a terminal that the test sits at.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};
use serde_json::json;

use super::Driven;
use crate::harness::{SHELLKEEP, Scratch, eventually};

/// A person's terminal, on which `attach` runs.
struct Person {
    attach: Child,
    keyboard: File,
    terminal: File,
    seen: Arc<Mutex<Vec<u8>>>,
    settings_before: String,
}

impl Person {
    fn attach(scratch: &Scratch, id: &str) -> Self {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        let (name, flags) =
            (pty::ptsname(&master, Vec::new()).unwrap(), OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC);
        let (keyboard, terminal) =
            (File::from(master), File::from(rustix::fs::open(name, flags, Mode::empty()).unwrap()));
        let (stream, settings_before) = (|| terminal.try_clone().unwrap(), settings_of(&terminal));
        resize(&terminal, 80, 24);
        let mut command = scratch.command(SHELLKEEP);
        let attach = command.args(["attach", id]).stdin(stream()).stdout(stream()).stderr(stream()).spawn().unwrap();
        let (seen, mut display) = (Arc::new(Mutex::new(Vec::new())), keyboard.try_clone().unwrap());
        let (written, mut buffer) = (Arc::clone(&seen), [0; 4096]);
        std::thread::spawn(move || {
            while let Ok(length @ 1..) = display.read(&mut buffer) {
                written.lock().unwrap().extend_from_slice(&buffer[..length]);
            }
        });
        Self { attach, keyboard, terminal, seen, settings_before }
    }

    fn seen(&self) -> String {
        String::from_utf8_lossy(&self.seen.lock().unwrap()).into_owned()
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        eventually(text, || self.seen().contains(text));
        self
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Checks that `attach` ends with these words, and leaves the terminal as it was.
    #[track_caller]
    fn is_left_with(&mut self, words: &str, code: i32) {
        self.sees(words);
        assert_eq!(
            (self.attach.wait().unwrap().code(), settings_of(&self.terminal)),
            (Some(code), self.settings_before.clone())
        );
        let seen = self.seen();
        let (_, after) = seen.rsplit_once("\x1b[?1l\x1b[?2004l\x1b[?25h\x1b[?7h\x1b[?1049l").unwrap();
        assert!(after.contains(words) && !after.contains('\x1b'), "{after:?}");
    }
}

impl Drop for Person {
    fn drop(&mut self) {
        let _ = self.attach.kill().and_then(|()| self.attach.wait());
    }
}

fn settings_of(terminal: &File) -> String {
    format!("{:?}", termios::tcgetattr(terminal).unwrap())
}

fn resize(terminal: &File, ws_col: u16, ws_row: u16) {
    termios::tcsetwinsize(terminal, Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
}

#[test]
fn a_password_that_the_person_types_reaches_neither_the_agent_nor_the_disk() {
    let scratch = Scratch::new();
    let mut run = Driven::start(&scratch, r#"read -rsp 'Password: '; echo; echo "${#REPLY} $REPLY""#, "Password");
    let mut person = Person::attach(&scratch, run.first.id());
    person.sees("Ctrl-] detaches").sees("Password:");
    "plumTärt447x\x7f1\r".chars().for_each(|key| _ = person.types(&key.to_string()));
    person.is_left_with("12 [REDACTED:1]\r\n[exit 0]", 0);
    run.get(json!({"wait": 50})).has("12 [REDACTED:1]").lacks("plum");
    scratch.stop();
    assert!(!scratch.state_holds("plumT") && !person.seen().contains("plumT"));
}

#[test]
fn the_terminal_is_given_back_however_attach_ends() {
    let scratch = Scratch::new();
    let mut run = Driven::start(&scratch, r"printf '\e[?1h\e[?25lready\n'; cat", "ready");
    let attached = || {
        let mut person = Person::attach(&scratch, run.first.id());
        person.sees("ready").sees("\x1b[?1h");
        person
    };
    attached().types("last words\r\x1dnot these\r").is_left_with("Detached. The run goes on.", 0);
    for signal in [Signal::TERM, Signal::HUP, Signal::INT, Signal::QUIT] {
        let mut person = attached();
        rustix::process::kill_process(Pid::from_child(&person.attach), signal).unwrap();
        person.is_left_with("detached by a signal", 1);
    }
    let mut person = attached();
    scratch.stop();
    person.is_left_with("the run goes on", 1);
    let mut person = attached();
    scratch.kill_daemon();
    person.is_left_with("the daemon went away", 1);
    run.screen("last words").lacks("not these");
}

#[test]
fn the_run_fits_a_smaller_terminal_while_the_person_is_there() {
    let scratch = Scratch::new();
    let mut run = Driven::start(
        &scratch,
        r"while :; do printf '\r\e[Ksize %s.' $(stty size | tr ' ' x); sleep .05; done",
        "30x120",
    );
    let mut person = Person::attach(&scratch, run.first.id());
    person.sees("23x80");
    resize(&person.terminal, 300, 11);
    person.sees("10x120");
    drop(person);
    run.screen("30x120");
    let mut person = Person::attach(&scratch, run.first.id());
    person.sees("23x80");
    scratch.kill_daemon();
    run.screen("30x120");
}

#[test]
fn attach_obeys_the_rules_of_send_input() {
    let scratch = Scratch::new();
    let loose = Driven::start(&scratch, "printf ready; sh", "ready");
    let mut strict = scratch.connect(&["--deny", "touch"]);
    let from_inside = format!("{SHELLKEEP} attach {}", loose.first.id());
    strict.run_with(&from_inside, json!({"interactive": true, "until": "never"})).has("looser rules").error();

    let mut person = Person::attach(&scratch, loose.first.id());
    person.sees("ready");
    scratch.settings("[rules]\ndeny = [\"touch\"]\n");
    person.types("touch m\r").is_left_with("looser rules", 1);
    assert!(!scratch.project.join("m").exists());

    let piped = strict.run_with("sleep 300", json!({"background": true}));
    Person::attach(&scratch, piped.id()).is_left_with("no terminal to type into", 1);
    let ended = strict.run("true");
    Person::attach(&scratch, ended.id()).is_left_with("has ended (exit 0)", 1);
    assert!(scratch.cli(&["attach", piped.id()]).stderr.contains("attach needs a terminal"));
}
