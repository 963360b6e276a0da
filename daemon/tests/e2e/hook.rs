//! `shellkeep hook`, fed the events that Claude Code sends.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::harness::{self, SHELLKEEP, Scratch, eventually, write};

const MARKER: &str = "# mcp-run-compress: no-compress";

pub fn before(command: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})
}

pub fn after(command: &str, stdout: &str) -> Value {
    let response = json!({"stdout": stdout, "stderr": "", "interrupted": false, "isImage": false});
    json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": command}, "tool_response": response})
}

/// As Claude Code reports an output of over 30,000 characters.
fn filed(scratch: &Scratch, command: &str, stdout: &str) -> Value {
    let (mut event, file) = (after(command, &stdout[..30_000]), scratch.root.join("result.txt"));
    write(&file, stdout);
    event["tool_response"]["persistedOutputPath"] = json!(file);
    event["tool_response"]["persistedOutputSize"] = stdout.len().into();
    event
}

pub fn passing_tests(count: usize) -> String {
    let tests: String = (1..=count).map(|number| format!("test parser::case_{number} ... ok\n")).collect();
    format!("running {count} tests\n{tests}\ntest result: ok. {count} passed; 0 failed; 0 ignored\n")
}

/// With its daemon running, so that a busy machine does not make the hook give up.
pub fn ready(scratch: Scratch) -> Scratch {
    assert!(scratch.history().is_empty());
    scratch
}

pub fn answer(scratch: &Scratch, event: &Value) -> Value {
    let ran = harness::run(scratch.command(SHELLKEEP).arg("hook"), event.to_string().as_bytes());
    assert_eq!(ran.code, 0, "{ran:?}");
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["hookSpecificOutput"].take()
}

#[track_caller]
fn shown(scratch: &Scratch, event: &Value) -> String {
    answer(scratch, event)["updatedToolOutput"]["stdout"].as_str().expect("a replacement").to_owned()
}

#[track_caller]
pub fn assert_passes(scratch: &Scratch, event: &Value) {
    assert_eq!(
        answer(scratch, event),
        json!({"hookEventName": event["hook_event_name"]}),
        "{:.300}",
        event.to_string()
    );
}

fn rewritten(scratch: &Scratch, command: &str) -> String {
    answer(scratch, &before(command))["updatedInput"]["command"].as_str().unwrap_or(command).to_owned()
}

/// The command that a replacement names.
pub fn hint(shown: &str) -> &str {
    let note = shown.lines().last().unwrap().trim_matches(['[', ']']);
    note.rsplit("in history: ").next().unwrap().split(" prints all").next().unwrap()
}

/// The file that a replacement names.
#[track_caller]
pub fn file_in(shown: &str) -> &Path {
    shown.rsplit_once(" lines are in ").expect(shown).1.split([';', ']']).next().unwrap().as_ref()
}

#[test]
fn report_32_no_permission_decision_and_no_rewritten_command() {
    let mut scratch = Scratch::new();
    scratch.set("CO_AUTHORED_BY", "model-1");
    assert_passes(&scratch, &before("git tag v1"));
    let mut event = before("no-compress git tag v1");
    event["tool_input"]["timeout"] = 5000.into();
    let input = json!({"command": format!("git tag v1\n{MARKER}"), "timeout": 5000});
    assert_eq!(answer(&scratch, &event), json!({"hookEventName": "PreToolUse", "updatedInput": input}));
    assert!(!scratch.state.exists());
}

#[test]
fn report_33_the_replacement_is_an_object_with_every_field() {
    let scratch = ready(Scratch::new());
    let mut event = after("npm test", &"checking the same thing again\n".repeat(500));
    event["tool_response"]["stderr"] = "Shell cwd was reset".into();
    let mut output = answer(&scratch, &event)["updatedToolOutput"].take();
    let stdout = output["stdout"].take().as_str().unwrap().to_owned();
    assert!(stdout.starts_with("checking the same thing again") && stdout.len() < 400, "{stdout}");
    assert_eq!(
        output,
        json!({"stdout": null, "stderr": "Shell cwd was reset", "interrupted": false, "isImage": false})
    );
    event["hook_event_name"] = "PostToolUseFailure".into();
    assert_eq!(answer(&scratch, &event), Value::Null);
}

#[test]
fn report_20_the_hint_works_with_nothing_else_set_up_and_its_text_is_not_shortened_again() {
    let (scratch, log) = (Scratch::new(), passing_tests(300));
    let mut text = Value::Null;
    eventually("the hook to start a daemon", || {
        text = answer(&scratch, &after("cargo test", &log))["updatedToolOutput"]["stdout"].take();
        text.is_string()
    });
    let text = text.as_str().unwrap();
    assert!(text.contains("300 passed") && !text.contains("case_150"), "{text}");
    scratch.stop();
    assert_eq!(scratch.bash(hint(text)), log);
    assert_eq!(scratch.bash(&format!("{} --lines 151-151", hint(text))), "test parser::case_150 ... ok\n");

    assert_passes(&scratch, &after(&format!("make; {}", hint(text)), &log));
    let run = &scratch.history()[0];
    assert_eq!((&run["command"], &run["exitCode"]), (&json!("cargo test"), &json!(0)));
    assert_eq!(run["savedBytes"], -(text.len() as i64));
}

#[test]
fn the_installed_command_is_the_hook() {
    let scratch = ready(Scratch::new());
    assert_eq!(scratch.cli(&["install", "claude-hook"]).code, 0);
    let settings: Value = serde_json::from_str(&scratch.bash("cat ~/.claude/settings.json")).unwrap();
    let command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    write(&scratch.project.join("event"), after("cargo test", &passing_tests(300)).to_string());
    assert!(scratch.bash(&format!("{command} <event")).contains("updatedToolOutput"));
    assert_eq!(scratch.cli(&["uninstall", "claude-hook"]).code, 0);
    assert!(harness::files_in(&scratch.home).is_empty());
}

#[test]
fn a_filed_output_is_read_whole_and_kept_under_the_cap() {
    let mut scratch = ready(Scratch::new());
    let listing: String = (1..=20_000).map(|number| format!("row {number}\n")).collect();
    let event = filed(&scratch, "cat rows", &listing);
    for (setting, cap) in [("nonsense", 29_000), (" 2000 ", 2000)] {
        scratch.set("MCP_RUN_COMPRESS_MAX_BYTES", setting);
        let output = answer(&scratch, &event)["updatedToolOutput"].take();
        assert_eq!(output.as_object().unwrap().len(), 4);
        let text = output["stdout"].as_str().unwrap();
        assert!((cap / 2..=cap).contains(&text.len()) && text.contains("row 20000\n"), "{text}");
        assert!(text.contains("result.txt"));
        assert_eq!(scratch.bash(hint(text)), listing);
    }
}

#[test]
fn a_log_on_stderr_is_shortened_and_stored_too() {
    let scratch = ready(Scratch::new());
    let log: String = (1..200).map(|number| format!("   Compiling part{number} v1.0.0\n")).collect();
    let mut event = after("cargo build", "built");
    event["tool_response"]["stderr"] = format!("{log}warning: unused variable: `x`\n").into();
    let text = shown(&scratch, &event);
    assert_eq!(scratch.json(&["history", "--json", "--search", "part100"])[0]["command"], "cargo build");
    assert!(text.contains("unused variable") && !text.contains("part100"), "{text}");
    assert_eq!(scratch.bash(hint(&text)), format!("built\n{log}warning: unused variable: `x`\n"));
}

#[test]
fn a_text_says_that_values_were_masked_only_if_it_holds_our_marks() {
    let scratch = ready(Scratch::new());
    for (password, is_masked) in [("figJam1234", true), ("[REDACTED:1]", false)] {
        let log = format!("error: cannot reach redis://a:{password}@h\n{}", passing_tests(300));
        let text = shown(&scratch, &after("cargo test", &log));
        assert!(text.contains("a:[REDACTED:1]@h") && text.contains("values were masked") == is_masked, "{text}");
    }
}

#[test]
fn secrets_are_masked_in_history() {
    let mut scratch = ready(Scratch::new());
    scratch.set("DEMO_TOKEN", "canary-0000-1111");
    let log = format!("warning: using canary-0000-1111 and canary2222\n{}", passing_tests(300));
    let text = shown(&scratch, &after("cargo test -- --password=canary2222", &log));
    let stored = scratch.bash(hint(&text));
    assert!(stored.starts_with("warning: using ") && !stored.contains("canary") && !scratch.state_holds("canary"));
}

#[test]
fn omitted_lines_are_in_a_private_masked_file_beside_the_transcript() {
    let mut scratch = ready(Scratch::new());
    scratch.set("DEMO_TOKEN", "canary-0000-1111");
    let log = format!("using canary-0000-1111 and canary2222\n{}", passing_tests(300));
    let mut event = after("cargo test -- --password=canary2222", &log);
    event["transcript_path"] = json!(scratch.home.join("session.jsonl"));
    let text = shown(&scratch, &event);
    let (copy, stored) = (file_in(&text), scratch.bash(hint(&text)));
    assert_eq!(copy.parent().unwrap(), scratch.home.join("session/tool-results"));
    assert!(fs::read_to_string(copy).unwrap() == stored && stored.contains("case_150") && !stored.contains("canary"));
    assert_eq!(copy.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_passes(&scratch, &after(&format!("cargo test; cat {}", copy.display()), &log));

    let mut nowhere = event.clone();
    nowhere["transcript_path"] = json!(copy.join("session.jsonl"));
    assert_passes(&scratch, &nowhere);
    scratch.settings("[history]\nenabled = false");
    assert_passes(&scratch, &event);
    assert_eq!(harness::files_in(&scratch.home), [copy]);

    scratch.settings("");
    scratch.stop();
    scratch.set("SANDBOX_RUNTIME", "1");
    let text = shown(&scratch, &event);
    assert!(!text.contains("history") && !text.contains("canary"), "{text}");
    assert_eq!(fs::read_to_string(file_in(&text)).unwrap(), stored);
}

#[test]
fn what_cannot_be_stored_is_left_out_only_if_a_file_holds_it() {
    for settings in ["[history]\nenabled = false", "[limits]\noutput_bytes = 4096"] {
        let scratch = ready(Scratch::with_settings(settings));
        assert_passes(&scratch, &after("cargo test", &passing_tests(300)));
        let text = shown(&scratch, &filed(&scratch, "cargo test", &passing_tests(2000)));
        assert!(
            text.ends_with(&format!("[shortened; all 2003 lines are in {}/result.txt]", scratch.root.display())),
            "{text}"
        );
        assert!(scratch.history().is_empty());
    }
}

#[test]
fn answers_images_other_tools_and_background_commands_pass_through() {
    let (scratch, log) = (ready(Scratch::new()), passing_tests(300));
    assert_passes(&scratch, &after("cat log", &log));
    for (object, key, value) in [
        ("/tool_input", "run_in_background", json!(true)),
        ("/tool_response", "backgroundTaskId", json!("b1")),
        ("/tool_response", "isImage", json!(true)),
        ("/tool_response", "persistedOutputPath", json!(scratch.root.join("missing"))),
        ("", "tool_name", json!("Read")),
        ("", "tool_response", json!(log)),
    ] {
        let mut event = after("cargo test", &log);
        event.pointer_mut(object).unwrap()[key] = value;
        assert_passes(&scratch, &event);
    }
    assert_eq!(shown(&scratch, &after("job", "\x1b[32m10%\r100%\x1b[0m\n")), "100%\n");
    assert!(scratch.history().is_empty());
    scratch.settings("[commands]\ncompress = false");
    assert_passes(&scratch, &after("cargo test", &log));
}

#[test]
fn any_trouble_passes_through() {
    let (mut scratch, event) = (ready(Scratch::new()), after("cargo test", &passing_tests(300)));
    for input in [&b""[..], b"{\"tool_input\":", b"\xff\xfe", "[".repeat(100_000).as_bytes()] {
        let ran = harness::run(scratch.command(SHELLKEEP).args(["hook", "--hook"]), input);
        assert_eq!((ran.code, ran.stdout.as_str()), (0, "{}\n"));
    }

    let daemon = Pid::from_raw(scratch.daemon_pid() as i32).unwrap();
    kill_process(daemon, Signal::STOP).unwrap();
    let while_stuck = answer(&scratch, &event);
    kill_process(daemon, Signal::CONT).unwrap();
    assert_eq!(while_stuck, json!({"hookEventName": "PostToolUse"}));

    scratch.settings("[history");
    assert_passes(&scratch, &event);
    scratch.stop();
    // No daemon can start there.
    scratch.set("SHELLKEEP_HOME", scratch.state.join("config.toml"));
    assert_passes(&scratch, &event);
}

#[test]
fn no_compress_runs_the_same_command_and_leaves_its_output_alone() {
    let scratch = Scratch::new();
    for command in ["echo a", "echo a # why", "echo a \\", "cat <<E\na\nE", "cat <<E\na", "cat <<E\na\n", "echo a &"] {
        let marked = rewritten(&scratch, &format!(" no-compress\t{command}"));
        assert_eq!(scratch.bash(&marked), scratch.bash(command), "{marked}");
        assert_passes(&scratch, &after(&format!("{marked}\n"), &"\x1b[1msame\n".repeat(500)));
    }
    for command in ["no-compress", "no-compressor x", "echo no-compress x"] {
        assert_passes(&scratch, &before(command));
    }
    let mut event = before("no-compress sleep 1");
    event["tool_input"]["run_in_background"] = true.into();
    assert_eq!(answer(&scratch, &event)["updatedInput"], json!({"command": "sleep 1", "run_in_background": true}));
}

#[test]
fn the_trailer_follows_the_variables_into_a_real_commit() {
    let mut scratch = Scratch::new();
    scratch.bash("git init -q");
    let trailer = |scratch: &Scratch, prefix: &str| {
        scratch.bash(&rewritten(scratch, &format!("{prefix}git commit -q --allow-empty -m 'R&D; more'")));
        scratch.bash("git log -1 --format='%s|%(trailers:key=Co-Authored-By,valueonly)'").trim().to_owned()
    };
    assert_eq!(trailer(&scratch, ""), "R&D; more|");
    scratch.set("ANTHROPIC_MODEL", "us.anthropic.claude-opus-4-20250514-v1:0");
    assert_eq!(trailer(&scratch, ""), "R&D; more|us.anthropic.claude-opus-4-20250514-v1:0");
    scratch.set("CO_AUTHORED_BY", "MiniMax-M2.7");
    assert_eq!(trailer(&scratch, "no-compress "), "R&D; more|MiniMax-M2.7");
    assert_eq!(trailer(&scratch, "MCP_RUN_COMPRESS_NO_CO_AUTHORED=1 "), "R&D; more|");
    for (switch, expected) in [("1", "R&D; more|"), ("0", "R&D; more|MiniMax-M2.7")] {
        scratch.set("MCP_RUN_COMPRESS_NO_CO_AUTHORED", switch);
        assert_eq!(trailer(&scratch, ""), expected);
    }
    scratch.set("CO_AUTHORED_BY", "it's $HOME");
    assert_passes(&scratch, &before("git commit -m \"WIP\""));
}

#[test]
fn in_docker_mode_it_needs_no_daemon_and_names_another_way_back() {
    let mut scratch = Scratch::new();
    scratch.set("MCP_RUN_COMPRESS_INSTALL_MODE", "docker");
    scratch.set("MCP_RUN_COMPRESS_IMAGE", "shellkeep:0.1.0");
    let hooks = scratch.json(&["install", "claude-hook", "--print"])["hooks"].take();
    assert_eq!(hooks["PreToolUse"][0]["hooks"][0]["command"], "docker run --rm -i --network none shellkeep:0.1.0 hook");

    let text = shown(&scratch, &after("cargo test", &passing_tests(300)));
    assert!(text.contains("300 passed") && text.contains("no-compress") && text.len() < 500, "{text}");
    let event = filed(&scratch, "cargo test", &passing_tests(2000));
    fs::remove_file(scratch.root.join("result.txt")).unwrap();
    let text = shown(&scratch, &event);
    assert!(text.contains("lines only") && text.ends_with("/result.txt]"), "{text}");
    assert!(!scratch.state.exists());
}
