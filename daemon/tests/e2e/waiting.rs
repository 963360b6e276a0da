//! Commands that outlast a call: background, waiting, progress and terminals.

use serde_json::json;

use crate::harness::{Client, Reply, Scratch, eventually, gate, is_alive, write_program};

/// Starts a background command that prints nothing until its first reply is here.
fn start_gated(scratch: &Scratch, client: &mut Client, command: &str) -> Reply {
    let run = client.run_with(&format!("{}; {command}", gate("start")), json!({"background": true}));
    scratch.open("start");
    run
}

#[test]
fn a_call_returns_in_time_and_one_more_gives_the_rest() {
    let scratch = Scratch::new();
    // Detecting the PATH would use up some of the time.
    scratch.cli(&["run", "true"]);
    let reply = scratch
        .connect(&["--reply-within", "1.5"])
        .run_with(&format!("echo start; {}; echo end", gate("go")), json!({"timeout": 90}));
    assert_eq!(reply.has("start\n[still running").has(reply.id()).ending(), ("running", None));
    scratch.open("go");
    let rest = scratch.connect(&[]).output(&reply, json!({"wait": 50}));
    assert_eq!((rest.ok(), rest.ending()), ("start\nend\n[exit 0]", ("completed", Some(0))));
}

#[test]
fn waiting_carries_only_what_is_new() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = start_gated(&scratch, &mut client, &format!("echo up; {}; echo down; exit 5", gate("go")));
    let running = format!("still running at line 1, executionId {}]", run.id());
    assert_eq!(client.output(&run, json!({"until": "^UP$"})).ok(), format!("up\n[line 1 matches: up; {running}"));
    assert_eq!(client.output(&run, json!({"wait": 0.1})).ok(), format!("(no new output)\n[{running}"));
    let waiting = client.begin("get_command_output", json!({"executionId": run.id(), "until": "never"}));
    scratch.open("go");
    assert_eq!(client.finish(waiting).ok(), "COMMAND_FAILED (exit 5)\ndown\n[no match for until; exit 5]");
}

#[test]
fn a_character_that_is_written_in_two_steps_is_shown_whole() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let command = format!(r"printf 'up \342\234'; {}; printf '\223 down \342'", gate("go"));
    let run = start_gated(&scratch, &mut client, &command);
    client.output(&run, json!({"until": "up"})).has("up").lacks("\u{fffd}");
    scratch.open("go");
    assert_eq!(client.output(&run, json!({"wait": 50})).ok(), "✓ down \u{fffd}\n[exit 0]");
    client.output(&run, json!({"raw": true})).has(r"up ✓ down \xe2");
}

#[test]
fn a_wait_with_too_much_new_output_still_shows_its_end() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = start_gated(&scratch, &mut client, "seq 100000");
    let rest = client.output(&run, json!({"wait": 50}));
    assert!(rest.has("\n100000\n").has(run.id()).ok().ends_with("[exit 0]") && rest.text.len() <= 24_000);
}

#[test]
fn a_wait_is_whole_if_it_fits_and_otherwise_keeps_a_failure_in_the_middle() {
    let scratch = Scratch::new();
    let tests = "seq -f 'test t%g ... ok' $2";
    write_program(
        &scratch.project.join("cargo"),
        &format!("{}; {tests}; echo 'test mid ... FAILED'; {tests}; exit 101", gate("go")),
    );
    let mut client = scratch.connect(&[]);
    let [short, long] = [50, 3000].map(|n| client.run_with(&format!("./cargo test {n}"), json!({"background": true})));
    scratch.open("go");
    assert_eq!(client.output(&short, json!({"wait": 50})).lacks("omitted").text.matches("\ntest ").count(), 101);
    assert!(client.output(&long, json!({"wait": 50})).has("test mid ... FAILED").has("[exit 101]").text.len() < 500);
}

#[test]
fn background_commands_have_no_timeout_unless_given_one() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--timeout", "0.2"]);
    let open = client.run_with(&gate("go"), json!({"background": true}));
    let bounded = client.run_with("sleep 300", json!({"background": true, "timeout": 0.6}));
    client.output(&bounded, json!({"wait": 50})).has("[timed out, exit 124]");
    scratch.open("go");
    assert_eq!(client.output(&open, json!({"wait": 50})).ending(), ("completed", Some(0)));
}

#[test]
fn cancelling_a_wait_stops_nothing_and_loses_nothing() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = start_gated(&scratch, &mut client, &format!("echo news; echo $$ >a; {}", gate("go")));
    let waiting = client.begin("get_command_output", json!({"executionId": run.id(), "wait": 50}));
    scratch.pid_in("a");
    client.notify("notifications/cancelled", json!({"requestId": waiting}));
    client.run("touch go");
    assert_eq!(client.output(&run, json!({"wait": 50})).ok(), "news\n[exit 0]");
}

#[test]
fn progress_is_sent_to_a_client_that_asks() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let params =
        json!({"name": "execute_command", "arguments": {"command": gate("go")}, "_meta": {"progressToken": "p"}});
    let call = client.start("tools/call", params);
    let progress = client.wait_for(|message| message["method"] == "notifications/progress");
    assert_eq!(progress["params"]["progressToken"], "p");
    scratch.open("go");
    client.finish(call).ok();
}

#[test]
fn another_session_finds_and_stops_exactly_that_job() {
    let scratch = Scratch::new();
    let mut first = scratch.connect(&[]);
    let [job, _] =
        ["a", "b"].map(|file| first.run_with(&format!("echo $$ >{file}; sleep 60"), json!({"background": true})));
    drop(first);
    let mut second = scratch.connect(&[]);
    let listed = second.call("list_commands", json!({}));
    let line = listed.ok().lines().find(|line| line.starts_with(job.id())).unwrap();
    assert!(
        line.contains("  running  ")
            && line.ends_with(&format!(" ago  {}  $ echo $$ >a; sleep 60", scratch.project.display()))
    );
    let pids = ["a", "b"].map(|file| scratch.pid_in(file));
    assert_eq!(second.call_on("stop_command", &job, json!({})).ok(), "Stopped.\n[stopped, exit 143]");
    assert_eq!(pids.map(is_alive), [false, true]);
    second.call_on("stop_command", &job, json!({})).has("It had already ended.").ok();
}

#[test]
fn a_question_gets_end_of_file_or_on_a_terminal_an_answer() {
    let scratch = Scratch::new();
    let (mut client, question) = (scratch.connect(&[]), r#"printf 'name? '; read -r n; echo "hi $n""#);
    client.run(question).has("name? hi \n[its question got no answer").ok();
    let asked = client.run_with(question, json!({"interactive": true}));
    asked.has("name?").has("send_input").has(asked.id());
    assert_eq!(client.call_on("send_input", &asked, json!({"input": "Ada"})).ok(), "Ada\nhi Ada\n[exit 0]");
    client.call_on("send_input", &asked, json!({"input": "late"})).has("the command has ended (exit 0)").error();
}

#[test]
fn control_keys_and_end_of_file_can_be_sent() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    for interrupt in ["^C", "\u{3}"] {
        let run = client.run_with("printf '> '; sleep 300", json!({"interactive": true}));
        assert_eq!(
            client.call_on("send_input", &run, json!({"input": interrupt, "wait": 50})).ending(),
            ("failed", Some(130))
        );
    }
    let run = client.run_with("printf '> '; wc -l", json!({"interactive": true}));
    client.call_on("send_input", &run, json!({"input": "x".repeat(5000)})).has("at most").error();
    client.call_on("send_input", &run, json!({"input": "a\nb", "eof": true, "wait": 50})).has("2\n[exit 0]");
    let piped = client.run_with("sleep 300", json!({"background": true}));
    client.call_on("send_input", &piped, json!({"input": "y"})).has("no terminal").error();
}

#[test]
fn the_echo_of_input_does_not_satisfy_until() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let command = format!("printf '> '; read -r word; echo $$ >a; {}; echo \"got $word\"; sleep 300", gate("go"));
    let run = client.run_with(&command, json!({"interactive": true}));
    let typing = client.begin("send_input", json!({"executionId": run.id(), "input": "fig", "until": "fig"}));
    scratch.pid_in("a");
    scratch.open("go");
    client.finish(typing).has("fig\ngot fig\n[line 2 matches");
}

#[test]
fn git_add_patch_can_be_answered() {
    let scratch = Scratch::new();
    scratch.bash("git init -q; seq 40 > f; git add f; git commit -qm first; { echo top; seq 40; echo bottom; } > f");
    let mut client = scratch.connect(&[]);
    let run = client.run_with("git add -p", json!({"interactive": true}));
    client.output(&run, json!({"until": r"\(1/2\) Stage this hunk", "startLine": 1})).has("matches");
    client.call_on("send_input", &run, json!({"input": "y", "until": r"\(2/2\)"})).has("+bottom");
    client.call_on("send_input", &run, json!({"input": "n", "wait": 50})).has("[exit 0]");
    assert_eq!(scratch.bash("git diff --cached -U0 | tail -1"), "+top\n");
}

#[test]
#[ignore = "needs python3"]
fn what_python_prints_arrives_while_it_runs() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = client.run_with("python3 -c 'import time; print(6 * 7); time.sleep(300)'", json!({"background": true}));
    client.output(&run, json!({"until": "^42", "startLine": 1})).has("line 1 matches");
}

#[test]
#[ignore = "needs python3"]
fn the_python_repl_can_be_driven() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = client.run_with("echo $$ >a; exec python3 -q", json!({"interactive": true}));
    client.output(&run, json!({"until": ">>>", "startLine": 1})).has("matches");
    client
        .call_on("send_input", &run, json!({"input": "def f(n):\n    return n * 7\n\nf(6)", "until": "42"}))
        .has("42\n");
    client.call_on(
        "send_input",
        &run,
        json!({"input": "import time; print('a' + 'b'); time.sleep(300)", "until": "^ab"}),
    );
    client.call_on("send_input", &run, json!({"input": "^C", "until": ">>>"})).has("KeyboardInterrupt");
    client.call_on("send_input", &run, json!({"input": "pass", "eof": true, "wait": 50})).has("[exit 0]");
    eventually("python to end", || !is_alive(scratch.pid_in("a")));
}

#[test]
fn a_line_that_only_ends_like_the_input_is_no_echo() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = client.run_with("read -rs -p 'go? ' answer; echo ready; sleep 300", json!({"interactive": true}));
    client.output(&run, json!({"until": "go", "startLine": 1}));
    client.call_on("send_input", &run, json!({"input": "y", "until": "ready"})).has("matches");
}

#[test]
fn until_waits_on_for_a_child_and_a_peek_hides_nothing_from_it() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = client
        .run_with(&format!("{}; ({}; seq 3; sleep 300) &", gate("start"), gate("go")), json!({"background": true}));
    let waiting = client.begin("get_command_output", json!({"executionId": run.id(), "until": "3", "startLine": 3}));
    scratch.open("start");
    eventually("the shell to end", || scratch.history()[0]["childrenRunning"] == true);
    scratch.open("go");
    client.finish(waiting).has("3\n[line 3 matches");
    client.output(&run, json!({"wait": 0})).has("1\n2\n3\n");
}
