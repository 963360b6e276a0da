use serde_json::{Value, json};

use super::{assert_has, assert_warns, code, refusal, speak, way_back};
use crate::harness::{Client, Reply, Scratch, is_alive, write, write_program};

fn connect(scratch: &Scratch) -> Client {
    speak(scratch, "mcp-run", &[])
}

fn run(client: &mut Client, command: &str, mut arguments: Value) -> Reply {
    arguments["command"] = command.into();
    client.call("run", arguments)
}

#[test]
fn replies_have_sections() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch);
    assert_eq!(run(&mut client, "true", json!({})).ok(), "Exit code: 0\n");
    assert_eq!(
        run(&mut client, "echo é; echo bad >&2; [[ -z $BASH ]] || exit 3", json!({})).error(),
        "Exit code: 3\n\n=== STDOUT ===\né\n\n=== STDERR ===\nbad\n"
    );
    let redrawn = run(&mut client, r"printf '\e[31m1%%\r50%%\r100%%\e[0m\r\n'", json!({"compress": false}));
    assert_eq!(redrawn.ok(), "Exit code: 0\n\n=== STDOUT ===\n100%\n");
    assert_eq!(code(&run(&mut client, "true", json!({"timeout": "soon"}))), Some(-32602));
    let blank = run(&mut client, " ", json!({}));
    assert_eq!((blank.is_error, code(&blank)), (true, None));
}

#[test]
fn every_argument_at_once() {
    let scratch = Scratch::new();
    write(&scratch.home.join("fig"), "");
    let mut client = connect(&scratch);
    let arguments = json!({"working_directory": scratch.home, "timeout": 10, "compress": false});
    assert!(
        run(&mut client, "ls -la", arguments).has(" fig\n").ok().starts_with("Exit code: 0\n\n=== STDOUT ===\ntotal ")
    );
    let lost = run(&mut client, "true; touch m", json!({"working_directory": "/no/such/folder"}));
    assert_eq!(lost.error(), "Exit code: -1\n\n=== ERROR ===\nThe folder /no/such/folder does not exist.\n");
    assert!(!scratch.project.join("m").exists());
}

#[test]
fn the_documented_server_as_variables() {
    let mut scratch = Scratch::new();
    write(&scratch.root.join("data/a"), "fig\n");
    scratch.set("MCP_RUN_ALLOWED_COMMANDS", "ls,cat,grep,find");
    scratch.set("MCP_RUN_WORKING_DIRECTORY", scratch.root.join("data"));
    scratch.set("MCP_RUN_TIMEOUT", "60");
    scratch.set("MCP_RUN_TOOL_NAME", "shell");
    scratch.set("MCP_RUN_TOOL_DESCRIPTION", "Looks at the data.");
    let mut client = connect(&scratch);
    let [tool] = &client.tools()[..] else { panic!() };
    assert_eq!([&tool["name"], &tool["description"]], ["shell", "Looks at the data."]);
    assert_has(&tool["inputSchema"].to_string(), "default 60");
    client.call("shell", json!({"command": "cat a | grep fig"})).has("fig").ok();
    assert!(client.call("shell", json!({"command": "ls; rm a"})).error().starts_with("Command not allowed: rm\n"));
    assert_eq!(code(&run(&mut client, "ls", json!({}))), Some(-32602));
    assert_eq!(client.stderr(), "");
}

#[test]
fn a_timeout_keeps_the_output_and_leaves_no_process() {
    let mut scratch = Scratch::new();
    scratch.set("MCP_RUN_TIMEOUT", " 1 ");
    let mut client = connect(&scratch);
    let late = run(&mut client, "echo begun; sleep 99 & echo $! > pid; wait", json!({"timeout": 0}));
    assert_eq!(late.error(), "Exit code: 124\n\n=== STDOUT ===\nbegun\n\n=== ERROR ===\nCommand timed out after 1s\n");
    assert!(!is_alive(scratch.pid_in("pid")));
    assert_eq!(run(&mut client, "sleep 1.2", json!({"timeout": 86_400})).ok(), "Exit code: 0\n");
}

#[test]
fn logs_are_compressed_unless_told_not_to() {
    let mut scratch = Scratch::new();
    let script =
        "for n in $(seq 90); do echo \"   Compiling crate$n v1.0.0\"; done >&2; echo 'error: boom' >&2; exit 101";
    write_program(&scratch.project.join("cargo"), script);
    for (variable, argument, is_whole) in [
        ("", None, false),
        ("", Some(false), true),
        ("OFF", None, true),
        ("0", Some(true), false),
        ("Yes", None, false),
    ] {
        scratch.set("MCP_RUN_COMPRESS", variable);
        let mut client = connect(&scratch);
        let reply = run(&mut client, "./cargo build", json!({"compress": argument}));
        assert_eq!(reply.has("Exit code: 101").has("error: boom").text.contains("crate45 "), is_whole);
        if !is_whole {
            run(&mut client, way_back(&reply.text), json!({})).has("crate45 ");
        }
    }
}

#[test]
fn no_variable_is_ignored_in_silence() {
    let mut scratch = Scratch::new();
    for bad in ["0", "1.5", "30s", "2147483648"] {
        scratch.set("MCP_RUN_TIMEOUT", bad);
        assert_has(&refusal(&scratch, "mcp-run", &[]), "MCP_RUN_TIMEOUT must be whole seconds");
    }
    scratch.set("MCP_RUN_TIMEOUT", "7200");
    scratch.set("MCP_RUN_COMPRESS", "enabled");
    scratch.set("MCP_RUN_ALLOWED_COMMAND", "ls");
    scratch.set("MCP_RUN_WORKING_DIRECTORY", "gone");
    let client = connect(&scratch);
    for part in
        ["longer than 3600 s", "turns compression off", "did you mean MCP_RUN_ALLOWED_COMMANDS?", "does not exist"]
    {
        assert_warns(&client, part);
    }
    assert_warns(&scratch.connect(&[]), "MCP_RUN_TIMEOUT is read only with --compat mcp-run");
    assert_has(&refusal(&scratch, "mcp-run", &["--json"]), "one layout");
}
