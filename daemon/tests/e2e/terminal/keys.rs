//! What `send_input` presses.

use serde_json::json;

use super::Driven;
use crate::harness::Scratch;

/// Prints what it is sent up to a full stop, with control bytes spelled out.
const SHOW_KEYS: &str = r#"keys=; while IFS= read -rn1 -d '' key && [ "$key" != . ]; do keys+=$key; done
    printf '%s|\r\n' "$keys" | cat -v"#;

fn reader(scratch: &Scratch, before: &str) -> Driven {
    // `read` would have the terminal turn Enter into a line feed, so it reads from a pipe.
    Driven::start(
        scratch,
        &format!(r"stty raw -echo; printf '{before}ready\r\n'; cat | while :; do {SHOW_KEYS}; done"),
        "ready",
    )
}

#[test]
fn keys_arrive_as_named_with_nothing_added() {
    let scratch = Scratch::new();
    let mut run = reader(&scratch, "");
    run.press(&["Down", "space", "q", "ctrl+c", "F1", "Shift-Tab", "<CR>", "."], r"\|").has("^[[B q^C^[OP^[[Z^M|");
    run.send(json!({"input": "text", "keys": ["Tab", "."], "until": r"\|"})).has("text\t|");
    run.send(json!({"keys": "Up", "wait": 0.01})).ok();
    run.send(json!({"keys": r#"["a", "."]"#, "until": r"\|"})).has("^[[Aa|");
}

#[test]
fn arrows_follow_the_mode_that_the_program_has_at_each_key() {
    let scratch = Scratch::new();
    reader(&scratch, r"\e[?1h").press(&["Up", "Home", "."], r"\|").has("^[OA^[OH|");
}

#[test]
fn a_wrong_key_or_a_spelled_out_one_types_nothing() {
    let scratch = Scratch::new();
    let mut run = reader(&scratch, "");
    run.send(json!({"input": "a", "keys": ["b", "Dwon"]})).has("Did you mean `Down`?").error();
    run.send(json!({"keys": vec!["a"; 501]})).has("at most 500 keys").error();
    for input in ["^[[B", r"\x1b[B", r"\e[A\e[A", "<Down>"] {
        run.send(json!({"input": input})).has("`keys`").error();
    }
    run.send(json!({"input": "\x1b[B", "keys": ["."], "until": r"\|"})).has("^[[B|").lacks("a^").lacks("x1b");
}

#[test]
fn an_enter_that_a_program_may_take_for_a_command_is_told() {
    let scratch = Scratch::new();
    reader(&scratch, "").send(json!({"input": ".", "until": r"\|"})).has("[Enter was pressed after that input");
    let mut asked = Driven::start(&scratch, "read -ep 'name? ' name; echo hi $name", "name");
    asked.send(json!({"input": "A", "wait": 50})).has("hi A").lacks("Enter");
}

#[test]
fn keys_that_outlast_the_command_are_counted() {
    let scratch = Scratch::new();
    let mut run = Driven::start(&scratch, "read -rsn1 -p 'any key'", "any key");
    run.finish(&["Escape"; 50]).has("[exit 0]").has("keys were not pressed]");
}

#[test]
fn a_query_is_answered_without_a_daemon() {
    let scratch = Scratch::new();
    let ask = r"IFS='[' read -rs -d R -p $'abc\e[6n' _ place; echo $place >place; echo $$ >a";
    let _run =
        Driven::start(&scratch, &format!("stty -echo; echo ready; {}; {ask}", crate::harness::gate("go")), "ready");
    scratch.kill_daemon();
    scratch.open("go");
    scratch.pid_in("a");
    assert_eq!(scratch.bash("cat place"), "2;4\n");
}

#[test]
fn a_password_after_a_single_key_is_still_learnt() {
    let scratch = Scratch::new();
    let mut run = Driven::start(&scratch, r#"read -rn1 -p 'Sure? '; read -rsp 'Password: '; echo "is $REPLY""#, "Sure");
    run.press(&["y"], "Password");
    run.send(json!({"input": "plumTart", "keys": ["4", "7", "Enter"], "wait": 50})).has("is [REDACTED:1]\n");

    let mut shell = Driven::start(&scratch, "PS1='> ' bash --norc", ">");
    shell.send(json!({"input": "true password", "keys": [":"], "wait": 0.01}));
    shell.screen("password:");
    shell.send(json!({"input": " && echo $((6 * 7))", "until": "42"}));
    shell.send(json!({"keys": ["Up", "Enter"], "until": "42"})).has("&& echo").lacks("REDACTED");
}

#[test]
#[cfg(target_os = "linux")]
fn a_slow_program_gets_one_key_in_each_read() {
    let scratch = Scratch::new();
    let command =
        "stty raw -echo; echo ready; for n in 1 2 3; do sleep .05; dd bs=99 count=1 2>/dev/null; printf .; done";
    Driven::start(&scratch, command, "ready").finish(&["a", "b", "c"]).has("a.b.c.");
}
