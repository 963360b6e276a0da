//! Real programs, each run twice with the same keys: on our terminal, and in tmux as an oracle.

use std::path::Path;

use regex::Regex;
use serde_json::json;

use super::{Driven, shown};
use crate::harness::{PATIENCE, SHELLKEEP, Scratch, eventually, run, write};

const FIVE_LINES: &str = "import os\n# two\ndef three():\n\treturn '漢字'\nfive = 5\n";

/// A tmux server of the test's own, with one pane.
struct Tmux<'a>(&'a Scratch);

impl<'a> Tmux<'a> {
    fn start(scratch: &'a Scratch, command: &str, [columns, rows]: [&str; 2]) -> Self {
        write(&scratch.home.join(".tmux.conf"), "set -g status off\nset -s escape-time 0\n");
        let tmux = Self(scratch);
        // Otherwise tmux would capture a box's lines as the letters that stand for them.
        tmux.run(&["new-session", "-d", "-x", columns, "-y", rows, "-e", "NCURSES_NO_UTF8_ACS=1", command]);
        tmux
    }

    fn run(&self, arguments: &[&str]) -> String {
        let ran = run(self.0.command("tmux").args(["-u", "-S"]).arg(self.0.root.join("tmux")).args(arguments), b"");
        assert!(ran.code == 0 || arguments == ["kill-server"], "{ran:?}");
        ran.stdout
    }

    fn press(&self, keys: &[&str]) {
        keys.iter().for_each(|key| _ = self.run(&["send-keys", key]));
    }

    /// Its rows, and its cursor as our note words it.
    fn screen(&self) -> (String, String) {
        let cursor = "#{?cursor_flag,row #{e|+:#{cursor_y},1} column #{e|+:#{cursor_x},1},}";
        (
            self.run(&["capture-pane", "-p"]).trim_end().to_owned(),
            self.run(&["display", "-p", cursor]).trim().to_owned(),
        )
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

/// One program in both places.
struct Pair<'a> {
    ours: Driven,
    tmux: Tmux<'a>,
}

impl<'a> Pair<'a> {
    #[track_caller]
    fn start(scratch: &'a Scratch, command: &str, until: &str) -> Self {
        let mut pair =
            Self { ours: Driven::start(scratch, command, until), tmux: Tmux::start(scratch, command, ["120", "30"]) };
        pair.agrees(until);
        pair
    }

    /// The keys have names that both know. Returns our screen with its notes.
    #[track_caller]
    fn press(&mut self, keys: &[&str], until: &str) -> String {
        self.ours.send(json!({"keys": keys, "wait": 0.01})).ok();
        self.tmux.press(keys);
        self.agrees(until)
    }

    #[track_caller]
    fn agrees(&mut self, until: &str) -> String {
        let (began, cursor) = (std::time::Instant::now(), Regex::new(r"cursor at (row \d+), (column \d+)").unwrap());
        loop {
            let reply = self.ours.screen(until);
            let place = cursor.captures(&reply.text).map(|it| format!("{} {}", &it[1], &it[2])).unwrap_or_default();
            let (ours, theirs) = ((with_every_row(shown(&reply)), place), self.tmux.screen());
            if ours == theirs {
                return reply.text;
            }
            assert!(began.elapsed() < PATIENCE, "ours, {}:\n{}\ntmux's, {}:\n{}", ours.1, ours.0, theirs.1, theirs.0);
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    }
}

/// Spells out the rows that a screen only names.
fn with_every_row(screen: &str) -> String {
    let mut rows = Vec::new();
    for row in screen.lines() {
        match row.strip_prefix("[the same down to row ") {
            Some(last) => rows.resize(last.trim_end_matches(']').parse().unwrap(), rows[rows.len() - 1]),
            None => rows.push(row),
        }
    }
    rows.join("\n")
}

#[test]
#[ignore = "needs vim and tmux"]
fn vim() {
    let scratch = Scratch::new();
    write(&scratch.project.join("five.txt"), FIVE_LINES);
    let opened = Driven::start(&scratch, "vim -n -i NONE five.txt", "5L,").first.text;
    assert!(opened.len() < 700 && opened.contains("cursor at row 1, column 1, on \"import os\""), "{opened}");

    // vim redraws when its queries are answered, and by their timing may then erase a ruler that is on its last row.
    let mut vim = Pair::start(&scratch, "vim -n -i NONE --cmd 'set laststatus=2' five.txt", "5L,");
    vim.press(&["Down", "Down", "Down", "End"], "4,16-21");
    vim.press(&["g", "g", "d", "d"], "1,1");
    assert!(vim.press(&["j", "V", "j"], "VISUAL LINE").contains("row 2 \"def three():\""));
    vim.press(&["Escape"], r"^five.txt .* 3,");
    vim.press(&["G", "o", "é", "Tab", "x", "BSpace", "y"], r"é\s+y");
    vim.press(&["Escape"], r"^five.txt .* 5,4-9");
    vim.press(&["C-w", "v"], r"\[\+\].*\[\+\]");
    vim.ours.send(json!({"input": ":xa", "wait": 50})).has("[exit 0]").lacks("Enter was");
    assert_eq!(scratch.bash("cat five.txt"), format!("{}é\ty\n", FIVE_LINES.split_once('\n').unwrap().1));
}

#[test]
#[ignore = "needs less and tmux"]
fn less() {
    let scratch = Scratch::new();
    scratch.bash("for n in $(seq 200); do echo line $n $(seq -s . $((n % 9 * 7))); done >long");
    let mut less = Pair::start(&scratch, "less long", "^long");
    less.press(&["Space", "Down", "Down"], "^line 44 ");
    less.press(&["PageUp"], "^line 4 ");
    assert!(
        less.press(&["/", "e", "Space", "1", "2", "3", "Enter"], "^line 123").contains("highlighted: row 1 \"e 123\"")
    );
    less.press(&["G"], "END");
    less.ours.finish(&["q"]).has("[exit 0]");
}

#[test]
#[ignore = "needs top and tmux"]
fn top() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    client.run_with("echo $$ >a; exec sleep 300", json!({"background": true}));
    // Without the summary's clock and loads, and with a process that does nothing, two tops show the same. Under
    // tmux's own TERM, top fails to show its cursor.
    let command = format!("TERM=xterm-256color top -d 300 -p {}", scratch.pid_in("a"));
    let mut set_up = Driven::start(&scratch, &command, "sleep");
    set_up.first.has("load average").has("highlighted: row 7 \"PID USER");
    // top drops a key that arrives together with another.
    set_up.press(&["l", "t", "t", "t", "m", "m", "m", "W"], "Wrote configuration");
    let mut top = Pair::start(&scratch, &command, "sleep");
    top.ours.screen("PID").lacks("load average").lacks("Tasks").lacks("Mem ");
    top.press(&["c"], "sleep 300");
    top.press(&["h"], "Help for Interactive Commands");
}

#[test]
#[ignore = "needs fzf and tmux"]
fn fzf() {
    for height in ["", "--height 10"] {
        let scratch = Scratch::new();
        let mut fzf = Pair::start(&scratch, &format!("seq 100 | fzf --multi {height} >picked"), "100/100");
        assert!(fzf.press(&["Up", "Up"], "^(>|▌) ?3").contains("highlighted: row"));
        fzf.press(&["4", "C-u", "7"], "19/100");
        fzf.press(&["7"], " 1/100");
        fzf.ours.finish(&["Enter"]).has("[exit 0]");
        assert_eq!(scratch.bash("cat picked"), "77\n");
    }
}

/// Starts a script that imports the packages of `.ci/steps/tests-with-tools`.
fn node_menu<'a>(scratch: &'a Scratch, script: &str, until: &str) -> Pair<'a> {
    let packages = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools/menus/node_modules");
    std::os::unix::fs::symlink(packages, scratch.project.join("node_modules")).unwrap();
    write(&scratch.project.join("menu.mjs"), script);
    // A version manager's `node` may need the real home.
    let node = run(std::process::Command::new("node").args(["-p", "process.execPath"]), b"").stdout;
    Pair::start(scratch, &format!("{} menu.mjs; read", node.trim()), until)
}

#[test]
#[ignore = "needs clack and tmux"]
fn a_clack_menu() {
    let script = "import * as ask from '@clack/prompts';
        const options = ['plum', 'pear', 'fig'].map((value) => ({ value }));
        const name = await ask.text({ message: 'Name?', placeholder: 'none' });
        const one = await ask.select({ message: 'One?', options });
        console.log('got', name, one, await ask.multiselect({ message: 'Some?', options }));";
    let scratch = Scratch::new();
    let mut menu = node_menu(&scratch, script, r"Name\?");
    menu.press(&["A", "a", "Left", "d", "Enter"], "● plum");
    menu.press(&["Down"], "● pear");
    menu.press(&["Enter"], r"Some\?");
    menu.press(&["Space", "Up", "Space"], "◼ fig");
    menu.press(&["Enter"], r"got Ada pear \[ 'plum', 'fig' \]");
}

#[test]
#[ignore = "needs inquirer and tmux"]
fn an_inquirer_menu() {
    let script = "import { select, confirm } from '@inquirer/prompts';
        const choices = Array.from({ length: 20 }, (_, at) => `item ${at}`);
        console.log('got', await select({ message: 'Which?', choices }), await confirm({ message: 'Sure?' }));";
    let scratch = Scratch::new();
    let mut menu = node_menu(&scratch, script, "❯ item 0");
    menu.press(&["Down"; 9], "❯ item 9");
    menu.press(&["Enter"], r"Sure\?");
    menu.press(&["n", "Enter"], "got item 9 false");
}

#[test]
#[ignore = "needs python3 and tmux"]
fn a_curses_program() {
    let script = "import curses
def main(screen):
    curses.curs_set(0)
    at, key = 0, 'none'
    while key != 'q':
        screen.erase()
        screen.box()
        for row, name in enumerate(['plum', 'pear', 'fig']):
            screen.addstr(row + 2, 4, name, curses.A_REVERSE if row == at else 0)
        screen.addstr(28, 2, f'last key: {key}.')
        key = curses.keyname(screen.getch()).decode()
        at = (at + (key == 'KEY_DOWN')) % 3
curses.wrapper(main)";
    let scratch = Scratch::new();
    write(&scratch.project.join("pick.py"), script);
    let mut pick = Pair::start(&scratch, "python3 pick.py", "last key");
    assert!(pick.press(&["Down"], "KEY_DOWN").contains("[screen; highlighted: row 4 \"pear\"]"));
    let keys = [("Home", "KEY_HOME"), ("NPage", "KEY_NPAGE"), ("DC", "KEY_DC"), ("F1", r"F\(1\)"), ("F12", r"F\(12\)")];
    for (key, name) in keys.into_iter().chain([("BTab", "KEY_BTAB"), ("C-a", r"\^A")]) {
        pick.press(&[key], name);
    }
    pick.ours.finish(&["q"]).has("[exit 0]");
}

#[test]
#[ignore = "needs vim and tmux"]
fn a_person_in_tmux_edits_what_the_agent_has_opened() {
    let scratch = Scratch::new();
    write(&scratch.project.join("five.txt"), FIVE_LINES);
    let mut vim = Driven::start(&scratch, "vim -n five.txt", "5L,");
    let person =
        Tmux::start(&scratch, &format!("echo before; {SHELLKEEP} attach {}; cat", vim.first.id()), ["80", "24"]);
    eventually("vim", || person.screen().0.contains("five = 5"));
    person.press(&["Down", "d", "d", "Down"]);
    let expected = |screen: &str| format!("{screen} Ctrl-] detaches from {}", vim.first.id());
    eventually("the same screen", || {
        let ours = vim.client.output(&vim.first, json!({"screen": true, "until": "3,1-8"}));
        person.screen() == (expected(shown(&ours)), "row 3 column 8".to_owned())
    });
    person.press(&["C-]"]);
    eventually("the person's own screen", || person.screen().0 == "before\nDetached. The run goes on.");
    vim.finish(&["Z", "Z"]).has("[exit 0]");
    assert_eq!(scratch.bash("cat five.txt"), FIVE_LINES.replace("# two\n", ""));
}

#[test]
#[ignore = "needs vim and less"]
fn a_secret_that_wraps_in_an_editor_or_a_pager_is_not_stored() {
    let mut scratch = Scratch::new();
    let long = "plumTart4471".repeat(25);
    scratch.set("A_TOKEN", "canary-0000-1111");
    write(&scratch.project.join("a.sh"), format!("API_KEY=\"{long}\"\n{} canary-0000-1111\nend\n", "x".repeat(110)));
    for command in ["vim -n a.sh", "less a.sh"] {
        let run = Driven::start(&scratch, command, "^end");
        let all = scratch.cli(&["output", run.first.id(), "--raw"]).stdout + &run.first.text;
        assert!(["Tart", "canary", "-1111"].iter().all(|part| !all.contains(part)), "{all:?}");
    }
}

#[test]
#[ignore = "needs vim and less"]
fn git_opens_the_editor_and_the_pager_that_the_command_names() {
    let scratch = Scratch::new();
    scratch.bash("git init -q; seq 99 >f; git add f");
    let mut commit = Driven::start(&scratch, "EDITOR=vim git commit", "Please enter the commit message");
    commit
        .send(json!({"input": "iFrom vim", "keys": ["Escape", "Z", "Z"], "wait": 50}))
        .has("From vim\n")
        .has("[exit 0]");
    let mut show = Driven::start(&scratch, "PAGER=less git show", r"^\+10");
    show.press(&["G"], "END").has("+99");
    show.finish(&["q"]).has("[exit 0]");
}
