//! What replies show of a terminal.

use serde_json::json;

use super::{Driven, shown};
use crate::harness::{MASKED, Scratch, gate, write_program};

/// A menu that shows its selection only in inverse, and redraws with cursor-up.
const MENU: &str = r#"items=(plum pear fig); at=0; stty -icanon -echo; echo Pick:
while :; do
    for n in 0 1 2; do printf '\e[2K  \e[%sm%s\e[m\n' $((n == at ? 7 : 0)) ${items[n]}; done
    read -rn1 key; [ -n "$key" ] || break
    read -rn2 key; at=$((at + 1)); printf '\e[3A'
done; echo "got ${items[at]}""#;

#[test]
fn a_menu_is_shown_whole_with_its_selection() {
    let scratch = Scratch::new();
    let mut run = Driven::start(&scratch, MENU, "fig");
    run.first.has("Pick:\n  plum\n  pear\n  fig\n[screen; cursor at row 5, column 1; highlighted: row 2 \"plum\"]\n");
    let moved = run.press(&["Down"], "pear");
    assert_eq!(shown(&moved), "Pick:\n  plum\n  pear\n  fig\n");
    moved.has("highlighted: row 3 \"pear\"]").has("running on a terminal at line 7, executionId");
    assert_eq!(run.finish(&["Enter"]).ok(), "got pear\n[exit 0]");
}

#[test]
fn a_full_screen_outlives_the_daemon_and_the_run() {
    let scratch = Scratch::new();
    let draw = r"printf '\e[?1049h\e[1;1Hold title\e[5;3Hpear\e[3;3Hplum\e[1;1H\e[Kfruit\e[3;3H'";
    let mut run = Driven::start(&scratch, &format!(r"{draw}; {}; printf '\e[5;4Hl'; sleep 300", gate("go")), "fruit");
    run.first.has("fruit\n\n  plum\n\n  pear\n[screen; cursor at row 3, column 3, on \"plum\"]").lacks("old");
    run.get(json!({"until": "plum", "wait": 0.1})).has("(no new output)").has("only what the screen had before");
    scratch.kill_daemon();
    scratch.open("go");
    // Only the screen ever has this word.
    run.get(json!({"until": "plar"})).has("  plar\n").has("the screen matches: plar");
    run.client.call_on("stop_command", &run.first, json!({}));
    scratch.stop();
    let later = scratch.connect(&[]).output(&run.first, json!({"screen": true}));
    later.has("fruit\n\n  plum\n\n  plar\n[last screen]\n");
    let raw = scratch.cli(&["output", run.first.id(), "--raw"]).stdout;
    assert!(raw.starts_with("\x1b[?1049h\x1b[1;1Hold title\x1b[5;3Hpear"), "{raw:?}");
    run.get(json!({"search": "^ ?plum$"})).has("1: plum\n").has("screen gives what it shows");
}

#[test]
fn after_a_full_screen_only_the_new_lines_are_shown() {
    let scratch = Scratch::new();
    let command = r"printf '\e[?1049hfull'; read -s; printf 'scraps\e[?1049l'; seq 45; printf 'a\tb\n10%%\r99%%\n'";
    let lines: String = (1..=45).map(|number| format!("{number}\n")).collect();
    assert_eq!(Driven::start(&scratch, command, "full").finish(&["Enter"]).ok(), lines + "a\tb\n99%\n[exit 0]");
}

#[test]
fn text_that_was_cleared_unseen_is_pointed_to() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let reply = client.run_with("echo warning; clear; echo done", json!({"interactive": true, "until": "never"}));
    reply.has("done\n[last screen]").has("it cleared text off its screen").lacks("warning");
    client.output(&reply, json!({})).has("warning");
}

#[test]
fn more_than_the_screen_keeps_is_shown_from_the_stored_lines() {
    let scratch = Scratch::new();
    let command = r"printf 'a 1%%\n\e[Aa 9%%\n'; seq 20000";
    let reply = scratch.connect(&[]).run_with(command, json!({"interactive": true, "until": "never"}));
    assert!(reply.has(" omitted]").has("\n20000\n").ok().starts_with("a 9%\n1\n2\n"));
}

#[test]
fn a_screen_is_short_and_keeps_to_the_limits() {
    let scratch = Scratch::new();
    let boxed = r"printf '\e[?1049htitle\n'; for n in $(seq 27); do printf '|%118s|\n'; done; printf end; sleep 300";
    let mut run = Driven::start(&scratch, boxed, "end");
    assert_eq!(shown(&run.first), format!("title\n|{:118}|\n[the same down to row 28]\nend\n", ""));
    let mut full = Driven::start(&scratch, r"printf '\e[?1049h'; seq 29; printf end; sleep 300", "end");
    full.get(json!({"screen": true, "maxLines": 3})).has("1\n2\n[27 rows do not fit]\nend\n");
    run.get(json!({"screen": true, "search": "a"})).has("does not go with").error();
    let piped = run.client.run("echo hi");
    run.client.output(&piped, json!({"screen": true})).has("has no screen").error();
}

#[test]
fn a_program_that_never_stops_drawing_holds_up_no_call() {
    let scratch = Scratch::new();
    let clock = r"printf '\e[?1049h'; while :; do printf '\e[Htick %s' $((n += 1)); sleep .05; done";
    scratch.settings("[commands]\nreply_within = 3600\n");
    scratch.connect(&[]).run_with(clock, json!({"interactive": true})).has("tick").has("running on a terminal");
}

#[test]
fn a_secret_that_moves_put_together_is_masked() {
    let mut scratch = Scratch::new();
    scratch.set("A_TOKEN", "canary-0000-1111");
    let draw = r#"printf '\e[?1049h\e[1;8H%s\e[1;1H%s\e[2;1Hend' "${A_TOKEN:7}" "${A_TOKEN::7}"; read"#;
    let mut run = Driven::start(&scratch, draw, "end");
    run.first.has("[REDACTED:1]\nend\n").has(MASKED);
    run.send(json!({"keys": "[REDACTED:1]".split("").filter(|it| !it.is_empty()).collect::<Vec<_>>()}))
        .has("Refused")
        .error();
    run.get(json!({"startLine": 1})).lacks("canary-0000");
    run.finish(&["Enter"]);
    scratch.stop();
    assert!(!scratch.state_holds("canary-0000"));
}

#[test]
fn a_wait_for_a_password_asks_for_the_person() {
    let scratch = Scratch::new();
    for (prompt, is_password) in [
        ("-sp 'Password: '", true),
        ("-sp 'Mot de passe : '", true),
        ("-p 'Password: '", false),
        ("-sp 'pass? '", false),
    ] {
        let mut run = Driven::start(&scratch, &format!("read {prompt}; echo; echo thanks; sleep 300"), "pass");
        let attach = format!("SHELLKEEP_HOME={} shellkeep attach {}`", scratch.state.display(), run.first.id());
        assert_eq!(
            (run.first.text.contains(&attach), run.first.text.contains("send_input")),
            (is_password, !is_password)
        );
        run.press(&["Enter"], "thanks").lacks("attach");
    }
    let alone =
        scratch.connect(&["--private"]).run_with("read -sp Password:", json!({"interactive": true, "until": ":"}));
    alone.has("nobody can attach under --private");
}

#[test]
fn an_editor_or_a_pager_that_the_command_names_is_used() {
    let mut scratch = Scratch::new();
    scratch.set("COLUMNS", "33");
    scratch.bash("git init -q; touch f; git add f; git commit -qm first");
    write_program(&scratch.project.join("own"), "echo own $TERM $(tput cols)x$(tput lines); false");
    let mut client = scratch.connect(&[]);
    let named = [
        "PAGER=./own git log",
        "export PAGER=./own; git log",
        "GIT_PAGER=./own git log",
        "git -c core.pager=./own log",
        "git -c pager.log=./own log",
        "EDITOR=./own git commit --amend",
        "true;VISUAL=./own git commit --amend",
        "git -c core.editor=./own commit --amend",
        "git -c sequence.editor=./own rebase -i --root",
        "git config core.editor ./own && git commit --amend",
    ];
    for command in named {
        client.run_with(command, json!({"interactive": true, "until": "never"})).has("own xterm-256color 120x30");
    }
    client.run_with("git config core.pager ./own", json!({}));
    client.run_with("git log", json!({"interactive": true, "until": "never"})).has("first").lacks("own");
}

#[test]
fn on_a_pipe_redrawn_lines_show_their_last_frame() {
    let scratch = Scratch::new();
    write_program(
        &scratch.project.join("fetch"),
        r"for n in $(seq 0 100); do [ $n = 0 ] || printf '\033[2A'; printf '\033[2K%s\n' plum$n pear$n; done",
    );
    let mut client = scratch.connect(&[]);
    let reply = client.run("./fetch");
    assert!(reply.ok().starts_with("plum100\npear100\n[shortened; get_command_output has the rest, up to line 202,"));
    assert!(client.output(&reply, json!({"endLine": 2})).ok().starts_with("plum0\npear0\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn no_flood_makes_the_keeper_grow() {
    let floods = [
        ("", "plain text"),
        // A title that never ends, accents without a letter, and queries whose answers nobody reads.
        (r"\e]0;", "title"),
        ("a", "\u{301}\u{301}\u{301}\u{301}"),
        ("", "\x1b[>c\x1b]11;?\x07"),
    ];
    for (start, piece) in floods {
        let scratch = Scratch::with_settings("[limits]\noutput_bytes = \"1MB\"\n");
        let flood =
            |bytes| format!("yes '{piece}' | tr -d '\\n' | head -c {bytes}; grep VmHWM /proc/$PPID/status >>peaks");
        let command = format!("stty raw -echo; printf '{start}'; {}; {}; echo $$ >a", flood("1M"), flood("4M"));
        scratch.connect(&[]).run_with(&command, json!({"interactive": true, "background": true}));
        scratch.pid_in("a");
        let peaks: Vec<u64> = scratch.bash("cat peaks").split_whitespace().filter_map(|it| it.parse().ok()).collect();
        assert!(peaks[1] < peaks[0] + 2000, "{piece:?}: {peaks:?} KiB");
    }
}
