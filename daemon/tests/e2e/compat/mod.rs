//! `--compat`, and what holds in every dialect.

mod bun_terminal;
mod mcp_run;
mod wcli0;
mod wcli0_http;
mod wcli0_logs;
mod wcli0_settings;

use serde_json::{Value, json};

use crate::harness::{Client, Reply, SHIM, Scratch, eventually, run};

const REPLY_LIMIT: usize = 24_000;

fn speak(scratch: &Scratch, dialect: &str, flags: &[&str]) -> Client {
    scratch.connect(&[&["--compat", dialect], flags].concat())
}

/// What a shim that must not start says.
#[track_caller]
fn refusal(scratch: &Scratch, dialect: &str, flags: &[&str]) -> String {
    let ran = run(scratch.command(SHIM).args(["--compat", dialect]).args(flags), b"");
    assert_eq!((ran.code, ran.stdout.as_str()), (1, ""), "{ran:?}");
    ran.stderr
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text:.3000}");
}

#[track_caller]
fn assert_warns(client: &Client, part: &str) {
    eventually(part, || client.stderr().contains(part));
}

/// The JSON-RPC error code.
fn code(reply: &Reply) -> Option<i64> {
    reply.message["error"]["code"].as_i64()
}

/// The command that a reply's last note offers as the way back.
#[track_caller]
fn way_back(text: &str) -> &str {
    text.rsplit_once("run `").and_then(|(_, rest)| rest.split('`').next()).unwrap_or_else(|| panic!("{text:.300}"))
}

/// A client of each dialect, with its tool and the arguments that the tool needs besides the command.
fn every_dialect(scratch: &Scratch, flags: &[&str]) -> Vec<(Client, &'static str, Value)> {
    vec![
        (scratch.connect(flags), "execute_command", json!({})),
        (speak(scratch, "bun-terminal", flags), "execute_command", json!({})),
        (speak(scratch, "bun-terminal", &[flags, &["--json"]].concat()), "execute_command", json!({})),
        (speak(scratch, "mcp-run", flags), "run", json!({})),
        (speak(scratch, "wcli0", &[flags, &["--unsafe"]].concat()), "execute_command", json!({"shell": "bash"})),
    ]
}

fn run_in((client, tool, arguments): &mut (Client, &str, Value), command: &str) -> Reply {
    arguments["command"] = command.into();
    client.call(tool, arguments.clone())
}

#[test]
fn each_dialect_has_the_old_name_and_only_wcli0_has_resources() {
    let scratch = Scratch::new();
    for (dialect, name) in [("bun-terminal", "bun-terminal-mcp"), ("mcp-run", "mcp-run-bash"), ("wcli0", "wcli0")] {
        let mut client = Client::spawn(scratch.command(SHIM).arg(format!("--compat={dialect}")));
        let info = client.initialize("2024-11-05");
        assert_eq!(info["serverInfo"]["name"], name);
        assert_eq!(info["capabilities"]["resources"].is_object(), dialect == "wcli0");
        assert_eq!(client.request("resources/list", json!({}))["result"].is_object(), dialect == "wcli0");
    }
    assert_has(&refusal(&scratch, "bash", &[]), "bun-terminal, wcli0 or mcp-run");
    assert_has(&refusal(&scratch, "wcli0", &["--compat", "mcp-run"]), "twice");
}

#[test]
fn the_allow_list_variable_restricts_everywhere() {
    let mut scratch = Scratch::new();
    scratch.set("MCP_RUN_ALLOWED_COMMANDS", " echo , ls,");
    for mut dialect in every_dialect(&scratch, &[]) {
        assert_has(run_in(&mut dialect, "echo kiwi").ok(), "kiwi");
        assert_has(run_in(&mut dialect, "echo a && touch m").error(), "MCP_RUN_ALLOWED_COMMANDS");
    }
    assert_eq!([scratch.cli(&["run", "touch m"]).code, scratch.cli(&["check", "touch m"]).code], [126, 1]);
    assert!(!scratch.project.join("m").exists());
    scratch.set("MCP_RUN_ALLOWED_COMMANDS", " , ");
    assert_has(&refusal(&scratch, "bun-terminal", &[]), "MCP_RUN_ALLOWED_COMMANDS names no command");
}

#[test]
fn no_dialect_loosens_the_owners_rules_or_drops_a_flag_of_ours() {
    let scratch = Scratch::with_settings("[rules]\ndeny = [\"touch\"]\n");
    for mut dialect in every_dialect(&scratch, &["--deny", "mkdir", "--timeout", "0.2"]) {
        assert_has(run_in(&mut dialect, "touch m").error(), "config.toml");
        assert_has(run_in(&mut dialect, "mkdir m").error(), "flags");
        assert_eq!(run_in(&mut dialect, "sleep 30").ending(), ("timed_out", Some(124)));
    }
    assert!(!scratch.project.join("m").exists());
}

#[test]
fn a_reply_keeps_to_the_limit_and_to_the_truth() {
    let commands = [
        "seq 200000; seq 200000 >&2",
        "head -c 3000000 /dev/zero | tr '\\0' '\"'; head -c 99999 /dev/zero | tr '\\0' '\\377' >&2",
        "yes é | head -c 900000 | tr -d '\\n'",
    ];
    for (settings, limit) in [("", REPLY_LIMIT), ("[limits]\nreply_bytes = 2000\noutput_bytes = \"1 MB\"\n", 2000)] {
        let scratch = Scratch::with_settings(settings);
        for mut dialect in every_dialect(&scratch, &[]).into_iter().skip(1) {
            for command in commands {
                let reply = run_in(&mut dialect, &format!("{command}; echo; echo 'error: last'; exit 3"));
                assert!(reply.text.len() <= limit, "{} bytes from {command}: {:.200}", reply.text.len(), reply.text);
                assert_eq!((reply.is_error, reply.ending()), (true, ("failed", Some(3))));
                assert!(["(exit 3)", "code: 3", "code 3", "Code\": 3"].iter().any(|it| reply.text.contains(it)));
                reply.has(reply.id()).has("error: last");
            }
        }
    }
}

#[test]
fn death_by_a_signal_is_a_failure_and_secrets_are_masked() {
    let mut scratch = Scratch::new();
    scratch.set("DEMO_TOKEN", "canary-0000-1111");
    for mut dialect in every_dialect(&scratch, &[]) {
        let reply = run_in(&mut dialect, "cat; echo é $DEMO_TOKEN; kill -9 $$");
        assert_has(reply.has("é").lacks("canary").error(), "137");
    }
}

#[test]
fn a_child_that_holds_the_pipe_does_not_hold_the_reply() {
    let scratch = Scratch::new();
    for mut dialect in every_dialect(&scratch, &[]) {
        let reply = run_in(&mut dialect, "sleep 300 & echo ready");
        reply.has("ready").has("child process is still running").has(reply.id()).ok();
    }
}

#[test]
fn the_way_back_prints_the_same_in_a_terminal() {
    let scratch = Scratch::new();
    let reply = speak(&scratch, "bun-terminal", &[]).run("seq 9000");
    let output = |flags: &[&str]| scratch.cli(&[&["output", reply.id()], flags].concat());
    assert_eq!(output(&["--lines", "2500-2502"]).stdout, "2500\n2501\n2502\n");
    assert_eq!(output(&["--lines", "8999-"]).stdout + &output(&["--lines", "7"]).stdout, "8999\n9000\n7\n");
    assert_eq!(output(&["--offset", "43890"]).stdout, "00\n");
    assert_has(&output(&["--lines", "9-3"]).stderr, "counting from 1");
}
