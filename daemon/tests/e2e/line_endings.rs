//! Carriage returns and other bytes that a screen would hide.

use serde_json::json;

use crate::harness::{Scratch, write, write_program};

const NOTE: &str = r"[␍ is a carriage return, \r]";

#[test]
fn a_change_of_line_endings_shows_in_a_diff_and_in_its_pages() {
    let scratch = Scratch::new();
    scratch.bash(r"git init -q; seq 3 >a; cp a b; git add .; git commit -qm first; printf '1\n2\r\n3\n' >a");
    let mut client = scratch.connect(&[]);
    for command in ["git diff", "git diff --color=always", "diff -u b a", "sh -c 'git diff' | sed ''", "perl -pe1 a"] {
        let reply = client.run(command);
        reply.has("2␍\n").has(NOTE).lacks("3␍");
        client.output(&reply, json!({"startLine": 1})).has("2␍\n").has(NOTE);
        client.output(&reply, json!({"search": "2$"})).lacks("No line");
    }
    scratch.bash(r"seq 30000 >a; git commit -qam second; seq -f $'%g\r' 30000 >a");
    client.run("git diff").has("-1\n").has("+30000␍\n").has("omitted");
}

#[test]
fn one_ending_throughout_is_said_once_and_only_of_an_answer() {
    let scratch = Scratch::new();
    write(&scratch.project.join("a"), "one\r\ntwo\r\n");
    let mut client = scratch.connect(&[]);
    assert_eq!(client.run("cat a").ok(), "one\ntwo\n[these lines end in CRLF]");
    assert_eq!(client.run(r"printf 'one\r\ntwo\r\n'").ok(), "one\ntwo\n");
    let on_terminal = client.run_with("head -v a", json!({"interactive": true}));
    scratch.stop();
    assert_eq!(client.output(&on_terminal, json!({})).ok(), "==> a <==\none\ntwo\n");
}

#[test]
fn rows_that_end_in_carriage_returns_are_all_shown_found_and_paged() {
    let scratch = Scratch::new();
    write(&scratch.project.join("old.csv"), "id,name\r1,plum\r2,pear\r");
    let rows: String = (1..=200_000).map(|number| format!("row {number}\r")).collect();
    write(&scratch.project.join("long.txt"), &rows);
    let mut client = scratch.connect(&[]);
    for command in ["cat old.csv", "perl -pe1 old.csv"] {
        let reply = client.run(command);
        assert_eq!(reply.ok(), format!("id,name␍1,plum␍2,pear␍\n{NOTE}"));
        assert_eq!(scratch.cli(&["output", reply.id()]).stdout, "id,name␍1,plum␍2,pear␍");
    }
    let long = client.run("cat long.txt");
    long.has("row 1␍row 2␍").has("bytes omitted").has("row 199999␍row 200000").has(long.id());
    client.output(&long, json!({"search": "row 123456␍"})).has("row 123456␍row 123457␍");
    client.output(&long, json!({"offset": rows.find("row 5000\r")})).has("row 5000␍row 5001␍");
    assert_eq!(scratch.json(&["history", "--json", "--search", "1,plum"]).as_array().unwrap().len(), 2);
}

#[test]
fn progress_still_collapses() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let bar = r"for n in $(seq 100); do printf '\rfetching %d%%' $n; done; echo; echo done";
    assert_eq!(client.run(bar).ok(), "fetching 100%\ndone\n");
    assert_eq!(client.run(&format!("({bar}) >saved")).ok(), "(no output)");
    assert_eq!(client.run("cat saved").ok(), "fetching 100%\ndone\n");
}

#[test]
fn a_script_that_fails_for_its_line_endings_is_named() {
    let scratch = Scratch::new();
    let scripts = [
        ("direct.sh", "#!/bin/bash\necho hi", "./direct.sh"),
        ("direct.sh", "#!/bin/bash\necho hi", "sh -c ./direct.sh"),
        ("by-env", "#!/usr/bin/env bash\necho hi", "./by-env"),
        ("block.sh", "if true; then\necho hi\nfi", "bash block.sh"),
        ("block.sh", "if true; then\necho hi\nfi", "sh block.sh"),
        ("sub/strict.sh", "set -euo pipefail\necho hi\n", "cd sub && bash strict.sh"),
        ("vars.env", "A=1\n", ". ./vars.env"),
    ];
    let mut client = scratch.connect(&[]);
    for (name, text, command) in scripts {
        write_program(&scratch.project.join(name), "");
        write(&scratch.project.join(name), format!("{text}\n").replace('\n', "\r\n"));
        let file = name.rsplit('/').next().unwrap();
        client.run(command).has(&format!("{file} has CRLF line endings")).error();
    }
    for command in ["./direct.sh 2>&1 | tail", "./by-env; echo $?"] {
        client.run(command).has("has CRLF line endings").ok();
    }
    client.run("true\r\n\r\n").has("Hint: The command, or a script that it runs, has CRLF");
    write(&scratch.project.join("a.c"), "int a\r\n");
    client.run("echo 'a.c:1: syntax error'; exit 1").lacks("CRLF");
    client.run("wc -l block.sh && ./missing.sh").lacks("CRLF");
}

#[test]
fn output_that_shows_nothing_is_not_called_none() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    for command in [r"printf '\001\002'", r"printf '\033[0m'", r"printf 'gone\r\033[K'"] {
        let reply = client.run(command);
        reply.lacks("no output").has("with raw").has(reply.id());
        client.output(&reply, json!({})).lacks("no output").lacks("Nothing").has("with raw");
        scratch.connect(&[]).output(&reply, json!({"wait": 50})).lacks("no new output");
        scratch.connect(&["--compat", "bun-terminal"]).run(command).lacks("no output").has("--raw");
        let mut wcli0 = scratch.connect(&["--compat", "wcli0", "--allowAllDirs"]);
        wcli0.run_with(command, json!({"shell": "bash"})).lacks("no output").has("--raw");
    }
    client.run(r"printf 'a\001b\n'").has("ab\n[some bytes are not text");
    client.run(r"printf '\377\376'").has("\u{fffd}\u{fffd}\n[some bytes are not text");
}
