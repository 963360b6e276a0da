//! What known clients add to a call, and how much of a reply they pass on.

use serde_json::{Value, json};

use crate::harness::{Client, ERAS, Reply, SHIM, STATELESS, Scratch};

fn connect(scratch: &Scratch, era: &str, name: &str, flags: &[&str]) -> Client {
    let mut client = Client::spawn(scratch.command(SHIM).args(flags));
    client.introduce(era, name, json!({}));
    client
}

#[test]
fn every_tool_takes_blank_and_harmless_arguments_as_not_given() {
    let scratch = Scratch::with_settings("[profiles.ci]\nenv = { CI = '1' }");
    let mut client = scratch.connect(&["--allowed-dir", "."]);
    let run = client.run("echo hi");
    let required = json!({"command": "echo hi", "executionId": run.id(), "path": ".", "directories": ["."]});
    for tool in client.tools() {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        let is_required = |key: &str| schema["required"].as_array().is_some_and(|keys| keys.contains(&key.into()));
        let (mut bare, mut filled) = (json!({}), json!({"description": "Say hello", "wait_for_previous": true}));
        for (key, property) in schema["properties"].as_object().unwrap() {
            filled[key] = match property["type"].as_str().unwrap() {
                _ if is_required(key) => required[key].clone(),
                "string" => json!(""),
                "boolean" => Value::Null,
                _ => json!(0),
            };
            if is_required(key) || key == "input" {
                bare[key] = filled[key].clone();
            }
        }
        // Ages move on between two calls.
        let [bare, filled] = [bare, filled].map(|it| client.call(name, it).text.replace(char::is_numeric, ""));
        assert_eq!(bare, filled, "{name}");
    }
    assert_eq!(client.run_with("echo hi", json!({"timeout": "0", "maxOutputLines": 0.0})).ok(), "hi\n");
    client.run_with("echo hi", json!({"cwd": "/"})).has("Did you mean `workingDir`?").error();
}

#[test]
fn a_blank_that_means_something_is_kept() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    assert_eq!(client.run_with("cat", json!({"stdin": "0"})).ok(), "0");
    client.run_with("cat", json!({"stdin": 0})).has("Invalid argument `stdin`").error();
    let run = client.run("echo seen");
    client.output(&run, json!({"wait": 0, "until": null})).has("(no new output)");
    assert_eq!(client.output(&run, json!({"wait": 0, "until": ""})).ok(), "seen\n");
    let asking = client.run_with("read line; echo got-$line-", json!({"interactive": true}));
    client.call_on("send_input", &asking, json!({"input": "", "until": "got"})).has("got--");
}

#[test]
fn an_unknown_tool_is_a_protocol_error() {
    let scratch = Scratch::new();
    for era in ERAS {
        let reply = connect(&scratch, era, "e2e", &[]).call("execute_comand", json!({}));
        assert_eq!(reply.has("Did you mean execute_command?").message["error"]["code"], -32602);
    }
}

#[test]
fn replies_keep_to_what_each_client_passes_on() {
    let scratch = Scratch::with_settings("[limits]\nreply_bytes = 200000");
    let units = |reply: &Reply| reply.text.encode_utf16().count();
    type Fits<'a> = &'a dyn Fn(&Reply) -> bool;
    let clients: [(&str, Fits); 6] = [
        ("claude-code", &|it| units(it) <= if it.is_error { 9_999 } else { 50_000 }),
        ("codex-mcp-client", &|it| it.text.len() <= 11_900),
        ("codex-mcp-client exec-1", &|it| json!(it.text).to_string().len() <= 39_900),
        ("gemini-cli-mcp-client", &|it| units(it) <= 39_900 && it.text.len() <= 65_400),
        ("opencode", &|it| it.text.len() <= 51_200 && it.text.split('\n').count() <= 2000),
        ("Visual Studio Code - Insiders", &|it| it.text.len() <= 8192),
    ];
    let commands = [
        "seq 60000",
        "seq 60000; exit 1",
        r#"seq -f '%g "引\用" 😀😀😀' 20000; exit 1"#,
        "yes '' | head -n 2100; seq -f '%0900g' 400",
    ];
    for (name, fits) in clients {
        let (name, call_id) =
            name.split_once(" exec").map_or((name, "call".into()), |(it, id)| (it, format!("exec{id}")));
        for flags in [&[][..], &["--json"]] {
            let mut client = connect(&scratch, STATELESS, name, flags);
            client.meta.as_mut().unwrap()["callId"] = call_id.as_str().into();
            for command in commands {
                let first = client.run_with(command, json!({"compress": false}));
                let [page, found] =
                    [json!({"startLine": 1}), json!({"search": "^"})].map(|it| client.output(&first, it));
                for reply in [&first, &page, &found] {
                    assert!(fits(reply.has(first.id())), "{name} {flags:?} {command}: {}", reply.text.len());
                }
                assert!(!command.starts_with("seq") || first.text.len() > 6000, "{name} is given too little");
            }
        }
    }
}

#[test]
fn claude_code_gets_less_of_a_failure_than_of_a_success_in_either_era() {
    let mut scratch = Scratch::new();
    for era in ERAS {
        let mut client = connect(&scratch, era, "claude-code", &[]);
        client.run_with("seq 3500", json!({"compress": false})).has("\n1750\n").ok();
        let failed = client.run_with("seq 3500; exit 1", json!({"compress": false}));
        assert!((8000..10_000).contains(&failed.has("\n3500\n").error().len()));
    }
    scratch.set("MAX_MCP_OUTPUT_TOKENS", "1000");
    assert!(connect(&scratch, STATELESS, "claude-code", &[]).run("seq 3500").ok().len() <= 4000);
}

#[test]
fn opencode_is_not_shown_output_again_although_it_cancels_every_answered_call() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, ERAS[0], "opencode", &[]);
    let call = client.begin("execute_command", json!({"command": "echo once"}));
    let run = client.finish(call);
    client.notify("notifications/cancelled", json!({"requestId": call}));
    client.output(&run, json!({"wait": 1})).has("(no new output)");
}
