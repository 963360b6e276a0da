//! What a client is told of the tools, at first and when the settings change.

use serde_json::{Value, json};

use crate::harness::{Client, ERAS, SHIM, STATELESS, Scratch, eventually, write};

#[test]
fn the_first_250_characters_of_the_instructions_name_the_main_tools() {
    let scratch = Scratch::new();
    for era in ERAS {
        let about = Client::spawn(&mut scratch.command(SHIM)).initialize(era);
        let start = &about["instructions"].as_str().unwrap()[..250];
        assert!(start.contains("Use execute_command for") && start.contains("Use get_command_output to"), "{start}");
        assert!(start.contains("rerunning."), "the sentence is cut: {start}");
        assert_eq!(about["capabilities"]["tools"]["listChanged"], true);
    }
}

#[test]
fn the_tool_list_is_small_and_annotated() {
    let scratch = Scratch::with_settings("[profiles.ci]\ndescription = 'As on the build server'\nenv = { CI = '1' }");
    let mut client = scratch.connect(&["--allowed-dir", ".", "--deny", "rm"]);
    let listed = client.request("tools/list", json!({}))["result"].clone();
    assert!(listed.to_string().len() <= 6000, "{}", listed.to_string().len());
    let hints = |tool: &Value| {
        let is_set = |hint: &&str| tool["annotations"][format!("{hint}Hint")].as_bool().unwrap();
        let main = (tool["_meta"]["anthropic/alwaysLoad"] == true).then_some("main");
        let hints = ["readOnly", "destructive", "idempotent", "openWorld"].into_iter().filter(is_set).chain(main);
        format!("{}: {}", tool["title"].as_str().unwrap(), hints.collect::<Vec<_>>().join(" "))
    };
    let tools = listed["tools"].as_array().unwrap();
    assert_eq!(
        tools.iter().map(hints).collect::<Vec<_>>(),
        [
            "Execute command: destructive openWorld main",
            "Get command output: readOnly idempotent main",
            "List commands: readOnly idempotent",
            "Send input: destructive openWorld",
            "Stop command: destructive idempotent",
            "Get current directory: readOnly idempotent",
            "Set current directory: ",
            "Get config: readOnly idempotent",
            "Validate directories: readOnly idempotent",
        ]
    );
    // What a tool advertises is exactly what it takes.
    for tool in tools {
        let mut advertised: Vec<_> = tool["inputSchema"]["properties"].as_object().unwrap().keys().cloned().collect();
        let refusal = client.call(tool["name"].as_str().unwrap(), json!({"zzzzzzzz": 1})).text;
        let taken = refusal.split_once("The arguments are ").map_or("", |(_, names)| names.trim_end_matches('.'));
        let mut taken: Vec<_> = taken.split(", ").filter(|name| !name.is_empty()).collect();
        advertised.sort();
        taken.sort();
        assert_eq!(advertised, taken);
    }
}

/// A client that has listed the tools, and listens if its era asks for that.
fn listener(scratch: &Scratch, era: &str, flags: &[&str]) -> Client {
    let mut client = Client::spawn(scratch.command(SHIM).args(flags));
    client.initialize(era);
    if era == STATELESS {
        client.start("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
        client.wait_for(|message| message["method"] == "notifications/subscriptions/acknowledged");
    }
    client.tools();
    client
}

#[track_caller]
fn hears_of(client: &mut Client, default: &str) {
    client.wait_for(|message| message["method"] == "notifications/tools/list_changed");
    let timeout = client.tools()[0]["inputSchema"]["properties"]["timeout"].to_string();
    assert!(timeout.contains(default), "{timeout}");
}

#[test]
fn an_edit_reaches_an_idle_client_of_either_era() {
    for era in ERAS {
        let scratch = Scratch::with_settings("");
        scratch.bash("mkdir dotfiles; touch dotfiles/own.toml; ln -s dotfiles/own.toml own.toml");
        let mut client = listener(&scratch, era, &["--config", "own.toml"]);
        scratch.settings("[commands]\ntimeout = 41");
        hears_of(&mut client, "default 41");
        // As an editor saves a file.
        write(&scratch.project.join("dotfiles/new"), "[commands]\ntimeout = 42");
        scratch.bash("mv dotfiles/new dotfiles/own.toml");
        hears_of(&mut client, "default 42");
        client.run("true").ok();
        assert_eq!(client.passed, [Value::Null; 0], "each change is told once");
    }
}

#[test]
fn a_first_settings_file_is_told_of_after_the_next_call() {
    let mut scratch = Scratch::new();
    scratch.env.remove("SHELLKEEP_HOME");
    let mut client = listener(&scratch, STATELESS, &[]);
    write(&scratch.home.join(".config/shellkeep/config.toml"), "[commands]\ntimeout = 41");
    client.run("true").ok();
    hears_of(&mut client, "default 41");
}

#[test]
fn a_listener_outlasts_the_daemon_and_hears_what_changed_meanwhile() {
    for era in ERAS {
        let scratch = Scratch::new();
        let mut client = listener(&scratch, era, &[]);
        for (timeout, end) in [(41, Scratch::stop as fn(&Scratch)), (42, Scratch::kill_daemon)] {
            end(&scratch);
            scratch.settings(&format!("[commands]\ntimeout = {timeout}"));
            client.run("true").ok();
            hears_of(&mut client, &format!("default {timeout}"));
        }
        assert_eq!(client.passed, [Value::Null; 0], "the client notices no restart");
        client.stdin = None;
        assert!(client.shim.wait().unwrap().success());
        eventually("the session to end", || scratch.status()["sessions"] == 0);
    }
}
