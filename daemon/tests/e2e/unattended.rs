//! What a command meets because nobody is at a keyboard, and what the reply says of it.

use serde_json::json;

use crate::harness::{Scratch, eventually, is_alive, write, write_program};

fn repository() -> Scratch {
    let scratch = Scratch::new();
    scratch.bash("git init -q; for n in 1 2 3; do touch $n; git add $n; git commit -qm $n; done");
    scratch
}

#[test]
fn an_editor_that_git_did_not_get_is_named_however_git_was_asked() {
    let scratch = repository();
    scratch.bash("git config alias.tidy 'rebase --interactive'");
    let mut client = scratch.connect(&[]);
    for command in ["git rebase -i HEAD~2", "git tidy HEAD~2 >/dev/null 2>&1", "git rebase -i HEAD~2 2>&1 | tail -1"] {
        client.run(command).has("[no editor opened, so the rebase's list").has("GIT_SEQUENCE_EDITOR").ok();
    }
    let reword = r#"GIT_SEQUENCE_EDITOR="sed -i.old 1s/^pick/reword/" git rebase -i HEAD~2"#;
    for command in ["git commit --amend", "git commit --allow-empty", reword] {
        client.run(command).has("[no editor opened, so git took its prepared text").lacks("rebase's list");
    }
    let stored = client.run_with("git rebase -i HEAD~2", json!({"shell": "sh", "persist": true}));
    scratch.stop();
    client.output(&stored, json!({"wait": 50})).has("no editor opened");
    assert_eq!(client.run("echo $GIT_EDITOR").ok(), "true\n");
}

#[test]
fn no_editor_is_named_if_none_was_wanted_or_one_was_given() {
    let scratch = repository();
    let mut client = scratch.connect(&[]);
    let quiet = ["git commit --amend -m new", "git rebase -i --autosquash HEAD~2", "git rebase -i nowhere"];
    quiet.iter().for_each(|command| _ = client.run(command).lacks("editor"));
    client.run_with(r#"export GIT_SEQUENCE_EDITOR="sed -i.old 2s/^pick/fixup/""#, json!({"persist": true}));
    client.run("git rebase -i HEAD~2 2>&1 && git rev-list --count HEAD").lacks("editor").lacks("␍").has("\n2\n");
}

#[test]
fn a_program_that_wanted_a_terminal_or_an_answer_gets_a_hint() {
    let scratch = repository();
    let mut client = scratch.connect(&[]);
    let complaints = [
        r"sudo: a terminal is required to read the password\nsudo: a password is required\n",
        r"the input device is not a TTY\n",
        r"fatal: could not read Username: terminal prompts disabled\n",
        r"Name: Traceback (most recent call last):\n  File x\nEOFError: EOF when reading a line\n",
        r"Do you want to continue? [Y/n] Abort.\n",
        r"Error: Raw mode is not supported\n    at a\n    at b\n    at c\n    at d\n\nNode.js v22\n",
        r"error: cannot prompt in non-interactive mode\n",
    ];
    let failing = complaints.map(|text| format!("printf '{text}'; exit 1"));
    for command in failing.iter().map(String::as_str).chain(["read a </dev/tty", "stty size", "read -p 'Go? ' a"]) {
        client.run(command).has("run it with interactive").error();
    }
    write_program(&scratch.project.join("init"), "printf 'package name: (app) '; exit 1");
    write_program(&scratch.project.join("name"), "printf 'Project name: '");
    write(&scratch.project.join("deploy.sh"), "set -e\necho ready\nread -rp 'Go on? ' answer\n");
    for command in ["./init", "bash deploy.sh", "bash -c 'select it in a b; do :; done'"] {
        client.run(command).has("run it with interactive").error();
    }
    write(&scratch.project.join("1"), "changed\n");
    for command in [
        "rm -i 2",
        "ls | wc -l; rm -i 2 2>&1 | tail",
        "./name",
        "git clean -i",
        "git add -p",
        "read -p 'Name? ' name; echo \"hi $name\"",
    ] {
        client.run(command).has("[its question got no answer: run it with interactive").ok();
    }
    client.run("\"$EDITOR\" 1 || { echo \"problem with the editor '$EDITOR'\"; exit 1; }").has("No editor opens");
    scratch.connect(&["--compat", "bun-terminal"]).run("stty size").has("wanted a terminal").lacks("interactive");
}

#[test]
fn a_question_that_was_answered_or_only_mentioned_gets_no_hint() {
    let scratch = repository();
    let mut client = scratch.connect(&[]);
    client.run_with("rm -i 1", json!({"stdin": "y\n"})).lacks("interactive");
    let commands = [
        "echo y | rm -i 2",
        "echo 'Asks: go on? [y/N]'",
        "while read line; do echo $line; done <3",
        "stty size; seq -f 'step %g' 9; false",
        "bash -ic false",
        "printf 'checking a: '; false",
        "printf 'Are you sure? ' >file; cat file",
        "echo 'ValueError: it must be a terminal state'; false",
        "stty size; echo 'error: no such package'; false",
        "echo 'UserWarning: the canvas is non-interactive, and cannot be shown'; false",
        "echo 'FAILED test_terminal_width'; false",
    ];
    commands.iter().for_each(|command| _ = client.run(command).lacks("with interactive"));
}

#[test]
fn a_program_that_waits_for_keys_on_a_pipe_gets_the_hint_while_it_runs() {
    let scratch = Scratch::new();
    write_program(&scratch.project.join("vim"), "echo 'Vim: Warning: Input is not from a terminal' >&2; sleep 300");
    let mut client = scratch.connect(&[]);
    client.run_with("./vim a", json!({"until": "Warning"})).has("run it with interactive").ok();
    client.run_with("./vim a", json!({"timeout": 2})).has("run it with interactive").lacks("longer timeout").error();
}

#[test]
fn a_command_that_only_changes_its_own_shell_is_told_of_persist() {
    let scratch = Scratch::new();
    write(&scratch.project.join("sub/activate"), "export A=1\n");
    let mut client = scratch.connect(&[]);
    let lost =
        ["cd sub", " cd sub/..;\n", "export A=1 B=2", "A=1", "cd sub && source activate", "set -a; . sub/activate"];
    let guarded = ["cd sub || exit 1", "[ -d sub ] && . sub/activate && echo on", "declare -x A=1"];
    lost.iter().chain(&guarded).for_each(|command| _ = client.run(command).has("outlast").has("persist").ok());
    let used = ["cd sub && ls", "export A=1; echo $A", "A=1 true", "export -p", "set -e", ">empty", "cd missing"];
    used.iter().for_each(|command| _ = client.run(command).lacks("outlast"));
    assert_eq!(client.run_with("export A=1", json!({"persist": true})).ok(), "(no output)");
}

#[test]
fn a_strict_script_can_call_tput() {
    let scratch = Scratch::new();
    let script = "set -e; for it in 'setaf 2' 'setab 200' bold dim smul rmul rev sgr0 civis cnorm el ed clear sc rc cuu1 'cuu 2' 'cup 1 1' smcup rmcup; do \
        style=$(tput $it); done; echo \"$(tput setaf 1)$(tput cols) $(($(tput colors) >= 8))$(tput sgr0)\"";
    write_program(&scratch.project.join("build.sh"), script);
    let mut client = scratch.connect(&[]);
    assert_eq!(client.run("./build.sh").ok(), "80 1\n");
    let on_terminal = client.run_with("./build.sh", json!({"interactive": true, "until": "never"}));
    assert!(on_terminal.ok().contains("120 1\n"), "{}", on_terminal.text);
}

#[test]
#[ignore = "needs pgrep and zsh"]
fn a_search_for_a_process_does_not_find_the_shell() {
    let scratch = Scratch::new();
    let (mut client, name) = (scratch.connect(&[]), format!("quince-{}", std::process::id()));
    for shell in ["bash", "sh", "zsh"] {
        let wait = format!("while pgrep -f {name}; do sleep .1; done; echo \"finished$SHELLKEEP_COMMAND\" $#");
        assert_eq!(client.run_with(&wait, json!({"shell": shell, "timeout": 20})).ok(), "finished 0\n");
        let listing = format!("ps -eo args >all; cat <<END\n$(grep -c {name} all)\nEND");
        assert_eq!(client.run_with(&listing, json!({"shell": shell})).ok(), "0\n");
        assert_eq!(client.run_with("ps >/dev/null; exit 7", json!({"shell": shell})).ending(), ("failed", Some(7)));
    }
    client.run_with(&format!("echo $$ >pid; exec -a {name} sleep 300"), json!({"background": true}));
    let pid = scratch.pid_in("pid");
    client.run(&format!("kill $(pgrep -f {name}); echo survived")).has("survived").ok();
    eventually("the process to end", || !is_alive(pid));
    client.run("ps >/dev/null; false | cat").has("stage 1 (false) exited 1");
    write_program(&scratch.project.join("wait"), "while pgrep --full $1 >/dev/null; do sleep .1; done");
    client.run_with(&format!("./wait {name}"), json!({"timeout": 0.3})).has("Hint: `pgrep -f` also finds a shell");
    let nested = format!("sh -c 'while pgrep -f {name} >/dev/null; do sleep .1; done'");
    client.run_with(&nested, json!({"timeout": 0.3})).has("Hint: `pgrep -f` also finds a shell").lacks("longer");
}
