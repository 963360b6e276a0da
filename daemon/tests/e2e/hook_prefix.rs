//! The shell prefix, installed by the real installer and started as Claude Code starts it.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};

use serde_json::{Value, json};

use crate::harness::{self, SHELLKEEP, Scratch, eventually, files_in, gate, write, write_program};
use crate::hook::{after, answer, assert_passes, before, file_in, hint, passing_tests, ready};

const VARIABLE: &str = "CLAUDE_CODE_SHELL_PREFIX";
const FAILING: &str = "sh tests.sh";

fn log() -> String {
    format!("{}error: it's the NEEDLE\n{}", passing_tests(1500), passing_tests(1500))
}

fn settings_file(scratch: &Scratch) -> PathBuf {
    scratch.home.join(".claude/settings.json")
}

fn settings(scratch: &Scratch) -> Value {
    serde_json::from_slice(&fs::read(settings_file(scratch)).unwrap()).unwrap()
}

fn prefix(scratch: &Scratch) -> PathBuf {
    scratch.home.join(".claude/hooks/shellkeep-prefix")
}

#[track_caller]
fn succeed(scratch: &Scratch, arguments: &[&str]) -> String {
    let ran = scratch.cli(arguments);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

/// With the environment that Claude Code then gives to its commands and hooks.
fn installed() -> Scratch {
    let mut scratch = ready(Scratch::new());
    succeed(&scratch, &["install", "claude-hook"]);
    scratch.set(VARIABLE, settings(&scratch)["env"][VARIABLE].as_str().unwrap());
    write(&scratch.project.join("log"), log());
    write(&scratch.project.join("tests.sh"), "cat log; exit 3");
    scratch
}

/// A Bash call that has started.
struct Call {
    child: Child,
    output: PathBuf,
}

impl Call {
    fn start(scratch: &Scratch, id: &str, command: &str) -> Self {
        let output = scratch.root.join(format!("temp/session/tasks/{id}.output"));
        fs::create_dir_all(output.parent().unwrap()).unwrap();
        let file = File::options().append(true).create_new(true).open(&output).unwrap();
        let quoted = shlex::try_quote(command).unwrap();
        let text = format!("source none 2>/dev/null || true && eval {quoted} < /dev/null && pwd -P >| ../cwd");
        let mut prefix = scratch.command(prefix(scratch));
        prefix.arg(text).stdin(Stdio::null()).stderr(file.try_clone().unwrap()).stdout(file);
        Self { child: prefix.spawn().unwrap(), output }
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.output).unwrap()
    }

    fn finish(mut self) -> (ExitStatus, String) {
        (self.child.wait().unwrap(), self.text())
    }
}

fn send(scratch: &Scratch, id: &str, mut event: Value) -> Value {
    event["tool_use_id"] = id.into();
    answer(scratch, &event)
}

/// A foreground call, from its first event to its last.
fn call(scratch: &Scratch, command: &str) -> (ExitStatus, String) {
    let id = &uuid::Uuid::new_v4().to_string();
    let answer = send(scratch, id, before(command));
    let ended = Call::start(scratch, id, answer["updatedInput"]["command"].as_str().unwrap_or(command)).finish();
    send(scratch, id, json!({"hook_event_name": "PostToolUseFailure", "tool_input": {"command": command}}));
    ended
}

#[track_caller]
fn assert_whole((status, text): (ExitStatus, String)) {
    assert!(status.code() == Some(3) && text == log(), "{status}: {text:.300}");
}

#[test]
fn a_failure_is_shortened_stored_and_copied_with_its_secrets_masked() {
    let mut scratch = installed();
    scratch.set("DEMO_TOKEN", "canary-0000-1111");
    let command = format!("echo \"error: $DEMO_TOKEN\" 'x'; {FAILING}");
    let (status, text) = call(&scratch, &command);
    assert!(status.code() == Some(3) && text.contains("NEEDLE") && text.len() < 2000, "{text}");
    assert!(text.contains("\n[secret values were masked; "), "{text}");
    let whole = format!("error: [REDACTED:1] x\n{}", log());
    assert!(scratch.bash(hint(&text)) == whole && fs::read_to_string(file_in(&text)).unwrap() == whole);
    assert_eq!(file_in(&text).parent().unwrap(), scratch.root.join("temp"));
    let run = &scratch.history()[0];
    assert_eq!([&run["command"], &run["status"], &run["exitCode"]], [&json!(command), &json!("failed"), &json!(3)]);
    assert!(!scratch.state_holds("canary") && files_in(&scratch.state.join("bash-calls")).is_empty());

    // Should Claude Code not take the exit code for a failure, the text comes to the hook.
    let mut event = after("cargo test", &format!("{}{text}", passing_tests(100)));
    event["tool_response"]["returnCodeInterpretation"] = "No matches found".into();
    assert_passes(&scratch, &event);
}

#[test]
fn a_failure_fits_what_claude_code_passes_on() {
    let mut scratch = installed();
    for (limit, most) in [("", 9500), ("2000", 2000)] {
        scratch.set("BASH_MAX_OUTPUT_LENGTH", limit);
        let (_, text) = call(&scratch, "for n in $(seq 3000); do echo \"a$n.c:1: error: no v$n\"; done; false");
        assert!(text.len() <= most && file_in(&text).exists(), "{text}");
    }
}

#[test]
fn inside_the_sandbox_no_daemon_is_started_and_the_copy_is_named() {
    let mut scratch = installed();
    scratch.stop();
    scratch.set("SANDBOX_RUNTIME", "1");
    let (_, text) = call(&scratch, FAILING);
    assert!(text.contains("NEEDLE") && fs::read_to_string(file_in(&text)).unwrap() == log(), "{text}");
    assert!(scratch.history().is_empty());
}

#[test]
fn the_command_has_its_own_status_folder_and_variables() {
    let mut scratch = installed();
    scratch.set("odd.name", "kept");
    for (command, code, signal) in [
        ("mkdir sub; cd sub", Some(0), None),
        ("exit 137", Some(137), None),
        ("kill -TERM $$", None, Some(15)),
        ("kill -KILL $$", None, Some(9)),
    ] {
        let (status, text) = call(&scratch, command);
        assert_eq!((status.code(), status.signal(), &*text), (code, signal, ""), "{command}");
    }
    assert_eq!(scratch.bash("cat cwd").trim(), scratch.project.join("sub").to_str().unwrap());
    let listing = "env | grep -v '^SHLVL=\\|^_=' | sort; ls /dev/fd/";
    assert_eq!(call(&scratch, listing).1, scratch.bash(listing));
    assert_eq!(call(&scratch, "ps -ww -o args= -p $PPID | grep -c 'own-tex[t]' # own-text").1, "0\n");
}

#[test]
fn output_is_live_and_stays_whole_unless_the_call_is_awaited() {
    let scratch = installed();
    assert_whole(Call::start(&scratch, "by-a-person", FAILING).finish());

    send(&scratch, "refused", before(FAILING));
    let mut event = before(FAILING);
    event["tool_input"]["run_in_background"] = true.into();
    send(&scratch, "background", event);
    assert_whole(Call::start(&scratch, "background", FAILING).finish());

    let command = &format!("cat log; {}; exit 3", gate("go"));
    send(&scratch, "slow", before(command));
    let slow = Call::start(&scratch, "slow", command);
    eventually("live output", || slow.text() == log());
    let mut event = after(command, "");
    event["tool_response"]["backgroundTaskId"] = "slow".into();
    send(&scratch, "slow", event);
    // The agent tries again while the first is still running.
    send(&scratch, "again", before(command));
    let again = Call::start(&scratch, "again", command);
    let knows_start = slow.output.metadata().unwrap().created().is_ok();
    scratch.open("go");
    let (slow, again) = (slow.finish(), again.finish());
    assert!(again.1.len() < 2000 && (slow.1 == log() || !knows_start));
}

#[test]
fn a_child_that_is_left_running_is_not_waited_for_and_can_still_write() {
    let scratch = installed();
    let (status, text) = call(&scratch, &format!("({}; echo late && touch wrote) & {FAILING}", gate("go")));
    scratch.open("go");
    assert!(status.code() == Some(3) && text.len() < 2000, "{text}");
    eventually("the child to write", || scratch.project.join("wrote").exists());
}

#[test]
fn what_must_stay_whole_does() {
    let scratch = installed();
    assert_whole(call(&scratch, &format!("no-compress {FAILING}")));
    assert_whole(call(&scratch, &format!("{SHELLKEEP} output 2>/dev/null; {FAILING}")));
    for last in ["grep x /dev/null", "git -C . diff -s --no-index log tests.sh"] {
        let (status, text) = call(&scratch, &format!("cat log; {last}"));
        assert!(status.code() == Some(1) && text == log(), "{last}");
    }
    assert!(scratch.history().is_empty());
    for settings in ["[commands]\ncompress = false", "[history]\nenabled = false", "[history"] {
        scratch.settings(settings);
        assert_whole(call(&scratch, FAILING));
    }
}

#[test]
fn commands_run_when_shellkeep_is_moved_broken_or_gone() {
    let scratch = installed();
    let program = scratch.root.join("it's a -folder/shellkeep");
    fs::create_dir(program.parent().unwrap()).unwrap();
    fs::copy(SHELLKEEP, &program).unwrap();
    assert_eq!(harness::run(scratch.command(&program).args(["install", "claude-hook"]), b"").code, 0);
    assert!(call(&scratch, FAILING).1.len() < 2000);
    fs::remove_file(&program).unwrap();
    assert_whole(call(&scratch, FAILING));
    write_program(&program, "echo 'unknown subcommand' >&2; kill -KILL $$");
    assert_whole(call(&scratch, FAILING));
}

#[test]
fn hooks_and_servers_keep_their_streams_status_and_process() {
    let mut scratch = installed();
    let run = |scratch: &Scratch, text| harness::run(scratch.command(prefix(scratch)).arg(text), b"event");
    scratch.set("odd.name", "kept");
    assert_eq!(run(&scratch, "printenv odd.name").stdout, "kept\n");
    assert_eq!(run(&scratch, "sh -c 'echo $PPID'").stdout, format!("{}\n", std::process::id()));
    scratch.set("CLAUDE_PID", "1");
    let ran = run(&scratch, "cat; echo $0 >&2; exit 2");
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (2, "event", "/bin/sh\n"));
}

#[test]
fn a_prefix_in_the_settings_is_run_and_given_back_byte_for_byte() {
    let scratch = ready(Scratch::new());
    let own = scratch.root.join("my prefix");
    write_program(&own, "echo \"$1 $2\" > ../seen; exec bash -c \"$3\"");
    write(&scratch.project.join("tests.sh"), "exit 3");
    let original = json!({"env": {VARIABLE: format!("{} -x 'a b'", own.display()), "A": "1"}});
    let original = format!("\u{feff}{original:#}\n").replace('\n', "\r\n");
    for undo in [&["uninstall", "claude-hook"][..], &["install", "claude-hook", "--no-shell-prefix"]] {
        write(&settings_file(&scratch), &original);
        assert!(succeed(&scratch, &["install", "claude-hook"]).contains("your own shell prefix"));
        assert!(succeed(&scratch, &["install", "claude-hook"]).starts_with("Already"));
        assert_eq!(call(&scratch, FAILING).0.code(), Some(3));
        assert_eq!(scratch.bash("cat ../seen; rm ../seen"), "-x a b\n");
        succeed(&scratch, undo);
        let text = fs::read_to_string(settings_file(&scratch)).unwrap();
        assert!(text.contains("my prefix") && !text.contains("SHELLKEEP_") && !text.contains("Failure"), "{text}");
        assert!(!prefix(&scratch).exists());
        succeed(&scratch, &["uninstall", "claude-hook"]);
        assert_eq!(fs::read_to_string(settings_file(&scratch)).unwrap(), original);
    }
}

#[test]
fn a_prefix_in_the_environment_is_run_and_stays_out_of_the_settings_afterwards() {
    let mut scratch = ready(Scratch::new());
    let own = scratch.root.join("own");
    write_program(&own, "echo own; exec bash -c \"$1\"");
    succeed(&scratch, &["install", "claude-hook"]);
    scratch.set(VARIABLE, &own);
    assert!(succeed(&scratch, &["doctor"]).contains("own, is not run"));
    succeed(&scratch, &["install", "claude-hook"]);
    // As from inside Claude Code.
    scratch.set(VARIABLE, prefix(&scratch));
    assert!(succeed(&scratch, &["install", "claude-hook"]).starts_with("Already"));
    assert_eq!(call(&scratch, "echo hi").1, "own\nhi\n");

    assert!(succeed(&scratch, &["uninstall", "claude-hook"]).contains("Delete it after a restart"));
    assert_eq!(files_in(&scratch.home), [prefix(&scratch)]);
    scratch.set(VARIABLE, &own);
    succeed(&scratch, &["uninstall", "claude-hook"]);
    assert!(files_in(&scratch.home).is_empty());
}

#[test]
fn the_prefix_is_left_out_where_it_would_stop_commands() {
    let mut scratch = Scratch::new();
    write(&settings_file(&scratch), json!({"env": {VARIABLE: 5}}).to_string());
    let ran = scratch.cli(&["install", "claude-hook"]);
    assert!(ran.code == 1 && ran.stderr.contains("not a string") && files_in(&scratch.home).len() == 1, "{ran:?}");

    let own = scratch.root.join("own");
    write_program(&own, "exec ~/.claude/hooks/shellkeep-prefix \"$1\"");
    write(&settings_file(&scratch), json!({"env": {VARIABLE: own}}).to_string());
    assert!(scratch.cli(&["install", "claude-hook"]).stderr.contains("call it back") && !prefix(&scratch).exists());

    write(&settings_file(&scratch), json!({"sandbox": {"filesystem": {"denyRead": ["~/"]}}}).to_string());
    assert!(succeed(&scratch, &["install", "claude-hook"]).contains("denyRead"));
    assert!(settings(&scratch)["env"].is_null() && settings(&scratch)["hooks"].is_object());
    assert!(scratch.json(&["install", "claude-hook", "--print"])["env"].is_null());

    scratch.set("CLAUDE_CONFIG_DIR", scratch.home.join("a -b"));
    assert!(succeed(&scratch, &["install", "claude-hook"]).contains("would split"));
    assert!(!scratch.bash("cat ~/'a -b'/settings.json").contains(VARIABLE));
}

#[test]
fn doctor_finds_a_prefix_that_is_missing_edited_or_hidden() {
    let scratch = installed();
    let doctor = |code, finding: &str| {
        let ran = scratch.cli(&["doctor"]);
        assert!(ran.code == code && ran.stdout.contains(finding), "{ran:?}");
    };
    write(&prefix(&scratch), "#!/bin/sh\n");
    doctor(0, "was edited");
    fs::remove_file(prefix(&scratch)).unwrap();
    doctor(1, "shellkeep-prefix is not a program here");
    succeed(&scratch, &["install", "claude-hook"]);
    doctor(0, "hook, and the shell prefix");
    let project = scratch.project.join(".claude/settings.json");
    write(&project, json!({"sandbox": {"filesystem": {"denyRead": ["~/.claude/**"]}}}).to_string());
    doctor(1, "no sandboxed command can start");
    write(
        &project,
        json!({"sandbox": {"filesystem": {"denyRead": ["~"], "allowRead": [prefix(&scratch)]}}}).to_string(),
    );
    doctor(0, "hook, and the shell prefix");
}
