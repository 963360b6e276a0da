//! `execute_command`: what a reply says.

use serde_json::{Value, json};

use crate::harness::{Scratch, write, write_program};

#[test]
fn success_is_the_output_alone() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let reply = client.run("echo one; echo two >&2; echo three >/dev/stderr; echo four");
    assert_eq!((reply.ok(), reply.ending()), ("one\ntwo\nthree\nfour\n", ("completed", Some(0))));
    assert_eq!(reply.message["result"]["content"].as_array().unwrap().len(), 1);
    assert_eq!(reply.message["result"].get("structuredContent"), None);
    assert_eq!(client.run("true").ok(), "(no output)");
}

#[test]
fn each_failure_has_its_kind() {
    let scratch = Scratch::new();
    write(&scratch.project.join("plain"), "true");
    let mut client = scratch.connect(&[]);
    for (command, first_line, hint) in [
        ("gti status", "COMMAND_NOT_FOUND (exit 127)", "Hint: `gti` is not on PATH. Did you mean `git`?"),
        ("sh -c zzqqxxyy", "COMMAND_NOT_FOUND (exit 127)", "Hint: `zzqqxxyy` is not on PATH, which is from"),
        ("./plain", "PERMISSION_DENIED (exit 126)", "chmod +x"),
        ("cat missing", "FILE_NOT_FOUND (exit 1)", "Hint: Relative paths start from"),
        ("cd missing", "FILE_NOT_FOUND (exit 1)", "Hint: Relative paths start from"),
        ("kill -INT $$", "INTERRUPTED (exit 130)", ""),
        ("kill -KILL $$", "KILLED (exit 137)", "SIGKILL"),
        ("echo out; echo 'test: user not found' >&2; exit 2", "COMMAND_FAILED (exit 2)", "out\ntest: user not found"),
        ("printf 'opening: No such file or directory\\n1 failed\\n'; false", "COMMAND_FAILED (exit 1)", "1 failed"),
        ("if then", "COMMAND_FAILED (exit 2)", "syntax error"),
    ] {
        let reply = client.run(command);
        assert_eq!(reply.has(hint).error().lines().next(), Some(first_line), "{command}");
    }
    let reply = client.run_with("pwd", json!({"workingDir": "nowhere"}));
    assert_eq!(
        reply.error(),
        format!("EXECUTION_ERROR\nThe folder {}/nowhere does not exist.", scratch.project.display())
    );
}

#[test]
fn a_shell_that_cannot_start_is_an_execution_error() {
    let scratch = Scratch::new();
    write_program(&scratch.home.join("broken"), "");
    write(&scratch.home.join("broken"), "#!/no/such/interpreter\n");
    scratch.settings("[shells.sh]\nprogram = '~/broken'");
    let reply = scratch.connect(&[]).run_with("true", json!({"shell": "sh"}));
    assert_eq!(reply.has("cannot start").error().lines().next(), Some("EXECUTION_ERROR"));
}

#[test]
fn stdin_is_empty_unless_given() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    assert_eq!(client.run("cat; echo after").ok(), "after\n");
    let background = client.run_with("cat; echo after", json!({"background": true}));
    assert_eq!(client.output(&background, json!({"wait": 30, "startLine": 1})).ok(), "after\n[exit 0]");
    assert_eq!(client.run_with("wc -c | tr -d ' '", json!({"stdin": "é".repeat(500_000)})).ok(), "1000000\n");
    assert_eq!(client.run_with("echo unread", json!({"stdin": "x".repeat(500_000)})).ok(), "unread\n");
}

#[test]
fn the_shell_gets_the_text_as_written() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    for command in
        ["echo a | cat # comment", "cat <<E | cat\n$LINENO", "echo $0 | sed 's,.*/,,'; echo ${BASH_ENV-none} \\"]
    {
        let plain = scratch.command("bash").args(["-c", &format!("exec 2>/dev/null; {command}")]).output().unwrap();
        client.run(command).has(&String::from_utf8(plain.stdout).unwrap()).lacks("trap");
    }
    assert_eq!(client.run("set -eux; true | true").ok(), "+ true\n+ true\n");
}

#[test]
fn pagers_and_editors_do_not_wait() {
    let mut scratch = Scratch::new();
    write_program(&scratch.home.join("stall"), "sleep 300");
    for name in ["PAGER", "GIT_PAGER", "EDITOR", "GIT_EDITOR"] {
        scratch.set(name, scratch.home.join("stall"));
    }
    scratch.bash("git init -q; for n in $(seq 200); do git commit -q --allow-empty -m \"change $n\"; done");
    let mut client = scratch.connect(&[]);
    for interactive in [false, true] {
        let reply = client.run_with("git log --oneline", json!({"interactive": interactive}));
        assert_eq!(client.output(&reply, json!({"wait": 30})).ending(), ("completed", Some(0)));
    }
    client.run("git commit --allow-empty").has("empty commit message").error();
}

#[test]
fn bytes_that_are_not_text_stay_retrievable() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let reply = client.run(r"printf 'a\0b\377c\n'");
    reply.has(reply.id()).lacks("\0").ok();
    assert_eq!(client.output(&reply, json!({"raw": true})).ok(), "a\\x00b\\xffc\n");
    assert_eq!(scratch.cli(&["output", reply.id(), "--raw"]).raw_stdout, b"a\0b\xffc\n");
}

#[test]
fn an_enormous_line_does_not_hide_the_verdict() {
    let scratch = Scratch::new();
    let reply = scratch.connect(&[]).run(r"head -c 3000000 /dev/zero | tr '\0' x; echo; echo 'error: last'; exit 3");
    reply.has("COMMAND_FAILED (exit 3)").has("error: last").has(reply.id());
    let omitted = 3_000_000 - reply.text.split(|c| c != 'x').filter(|run| run.len() > 1).map(str::len).sum::<usize>();
    reply.has(&format!("{omitted} bytes"));
    assert!(reply.text.len() <= 24_000);
}

#[test]
fn max_output_lines_keeps_both_ends() {
    let scratch = Scratch::new();
    let reply = scratch.connect(&[]).run_with("seq 1000", json!({"maxOutputLines": 10}));
    let numbers: Vec<u32> = reply.has(reply.id()).ok().lines().filter_map(|line| line.parse().ok()).collect();
    assert!(numbers.len() <= 10 && numbers[0] == 1 && numbers.ends_with(&[1000]), "{}", reply.text);
}

#[test]
fn a_failed_stage_behind_a_passing_one_is_noted() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let reply = client.run("sh -c 'echo boom; exit 4' | tail -1");
    assert_eq!(
        (reply.ok(), reply.ending()),
        ("boom\n[the pipeline exited 0, but stage 1 (sh) exited 4]", ("completed", Some(0)))
    );
    assert_eq!(client.run("echo /dev/null | xargs grep b | cat").ok(), "(no output)");
    let slow =
        client.run_with(&format!("sh -c '{}; exit 4' | cat", crate::harness::gate("go")), json!({"background": true}));
    scratch.open("go");
    client.output(&slow, json!({"wait": 50})).has("stage 1 (sh) exited 4");
    scratch.stop();
    client.output(&slow, json!({})).has("stage 1 (sh) exited 4");
    assert_eq!(client.run("yes | head -1").ok(), "y\n");
    assert_eq!(client.run("echo a | grep b | cat").ok(), "(no output)");
}

#[test]
fn only_what_the_model_reads_is_shortened() {
    let scratch = Scratch::new();
    scratch.bash("git init -q; seq 3000 > f; git add f; git commit -qm first; seq 2 2 9000 > f");
    let mut client = scratch.connect(&[]);
    assert_eq!(client.run("seq 77 | grep . | wc -l").ok().trim(), "77");
    assert_eq!(client.run("git diff > p; git apply -R --check p").ok(), "(no output)");
}

#[test]
fn compression_can_be_turned_off_by_call_or_flag() {
    let scratch = Scratch::new();
    write_program(
        &scratch.project.join("cargo"),
        "for n in $(seq 100); do echo \"   Compiling crate$n v1.0.$n\"; done; echo '    Finished'",
    );
    let compiled = |reply: crate::harness::Reply| reply.ok().matches("Compiling").count();
    let mut client = scratch.connect(&[]);
    assert!(compiled(client.run("./cargo build")) < 10);
    assert_eq!(compiled(client.run_with("./cargo build", json!({"compress": false}))), 100);
    assert_eq!(compiled(scratch.connect(&["--no-compress"]).run("./cargo build")), 100);
}

#[test]
fn json_replies_are_complete_alone() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--json", "--deny", "rm"]);
    let mut object = |command: &str| {
        let reply = client.run(command);
        assert!(reply.text.len() <= 24_000);
        let mut object: Value = serde_json::from_str(&reply.text).unwrap();
        let fields = object.as_object_mut().unwrap();
        assert_eq!(fields.shift_remove("executionId").unwrap(), reply.id());
        assert!(fields.shift_remove("duration").unwrap().is_u64());
        assert_eq!(fields.shift_remove("cwd").unwrap(), json!(scratch.project));
        assert_eq!(fields.shift_remove("command").unwrap(), command);
        assert_eq!(reply.is_error, fields["success"] == false);
        object
    };
    assert_eq!(object("echo kiwi"), json!({"success": true, "exitCode": 0, "stdout": "kiwi\n", "stderr": ""}));
    assert_eq!(
        object("echo no; echo why >&2; exit 2"),
        json!({"success": false, "exitCode": 2, "stdout": "no\n", "stderr": "why\n",
               "errorType": "COMMAND_FAILED", "errorMessage": "The command failed."})
    );
    assert_eq!(object("rm x")["errorType"], "COMMAND_BLOCKED");
    let long = object(r#"seq 9000 | sed 's/$/ "\\"/'; echo last >&2"#);
    assert!(long["stdout"].as_str().unwrap().ends_with("9000 \"\\\"\n") && long["stderr"] == "last\n", "{long}");
}

#[test]
fn bad_arguments_are_named_and_nothing_runs() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    for (arguments, problem) in [
        (json!({"cwd": "/"}), "Unknown argument `cwd`. Did you mean `workingDir`?"),
        (json!({"timeuot": 1}), "Unknown argument `timeuot`. Did you mean `timeout`?"),
        (json!({"timeout": 30000}), "`timeout` is in seconds, and 30000 is over the limit of 3600."),
        (json!({"timeout": -1}), "Invalid argument `timeout`: -1 is not a number of seconds above 0"),
        (
            json!({"background": "yes"}),
            "Invalid argument `background`: invalid type: string \"yes\", expected a boolean",
        ),
        (json!({"shell": "bahs"}), "Invalid argument `shell`: unknown shell \"bahs\"; did you mean bash?"),
    ] {
        assert_eq!(client.run_with("touch ran", arguments).error(), problem);
    }
    assert!(!scratch.project.join("ran").exists());
    client
        .run_with("true", json!({"shell": "cmd"}))
        .has("The shell cmd was not found here. Available: bash, sh")
        .error();
    assert_eq!(client.call("execute_command", json!({})).error(), "The argument `command` is required.");
    client.call("execute_comand", json!({})).has("Did you mean execute_command?").error();
    client.run("echo a\0b").has("NUL").error();
    assert_eq!(client.run_with("echo fine", json!({"workingDir": null})).ok(), "fine\n");
}

#[test]
fn values_that_are_plainly_meant_are_taken() {
    let scratch = Scratch::new();
    let arguments = json!({"timeout": "30", "persist": "true", "maxOutputLines": 10.0, "stdin": "7"});
    assert_eq!(scratch.connect(&[]).run_with("cat", arguments).ok(), "7");
}

#[test]
fn an_editor_that_the_command_names_is_the_one_that_runs() {
    let scratch = Scratch::new();
    scratch.bash("git init -q; for n in 1 2 3 4 5; do echo $n >f; git add f; git commit -qm $n; done");
    write_program(&scratch.project.join("fold"), "sed 2s/pick/fixup/ $1 >$1.new && mv $1.new $1");
    write_program(&scratch.project.join("reword"), "echo new >$1");
    let mut client = scratch.connect(&[]);
    for naming in ["git -c sequence.editor=./fold", "GIT_EDITOR=./fold git", "GIT_SEQUENCE_EDITOR=./fold git"] {
        client.run(&format!("{naming} rebase -i HEAD~2")).ok();
    }
    client.run("git -c core.editor=./reword commit --amend").ok();
    assert_eq!(scratch.bash("git log --format=%s"), "new\n1\n");
}

#[test]
fn a_cd_alone_says_that_it_does_not_last() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    client.run("cd /").has("set_current_directory").ok();
    assert_eq!(client.run("cd / && true").ok(), "(no output)");
}
