//! The session's folder follows the client's roots, in both eras of the protocol.

use std::path::Path;

use serde_json::json;

use crate::harness::{Client, ERAS, SHIM, STATELESS, Scratch, eventually, write};

fn connect(scratch: &Scratch, era: &str, start: &Path, flags: &[&str]) -> Client {
    let mut client = Client::spawn(scratch.command(SHIM).args(flags).current_dir(start));
    client.introduce(era, "e2e", json!({"roots": {"listChanged": true}}));
    client
}

fn open(client: &mut Client, roots: &[&Path]) {
    client.roots = Some(roots.iter().map(|root| format!("file://{}", root.display()).replace(' ', "%20")).collect());
    if client.meta.is_none() {
        client.notify("notifications/roots/list_changed", json!({}));
    }
}

#[track_caller]
fn is_in(client: &mut Client, folder: &Path, note: &str) {
    let note = if note.is_empty() { String::new() } else { format!("[{note}]") };
    assert_eq!(client.run("pwd").ok(), format!("{}\n{note}", folder.display()));
}

fn moved(folder: &Path) -> String {
    format!("the session's folder moved to {}, following the client", folder.display())
}

#[test]
fn commands_follow_the_root_and_the_move_is_told_once() {
    for era in ERAS {
        let scratch = Scratch::new();
        let (project, tree) = (&scratch.project, &scratch.project.join("work tree"));
        scratch.bash("mkdir 'work tree'");
        let mut client = connect(&scratch, era, &scratch.home, &[]);
        for root in [project, tree, project] {
            open(&mut client, &[root]);
            assert_eq!(client.call("get_current_directory", json!({})).ok(), root.to_str().unwrap());
            is_in(&mut client, root, &moved(root));
            is_in(&mut client, root, "");
        }
        scratch.stop();
        is_in(&mut client, project, "");
        open(&mut client, &[tree]);
        is_in(&mut client, tree, &moved(tree));
    }
}

#[test]
fn the_folder_that_the_client_started_us_in_stays_while_it_is_in_the_project() {
    for era in ERAS {
        let scratch = Scratch::new();
        scratch.bash("mkdir part ../other ../tree");
        let [part, other, tree] = ["project/part", "other", "tree"].map(|name| scratch.root.join(name));
        let mut client = connect(&scratch, era, &part, &[]);
        for roots in [&[&*other, &scratch.project][..], &[&scratch.project], &[&scratch.root.join("gone")], &[]] {
            open(&mut client, roots);
            is_in(&mut client, &part, "");
        }
        open(&mut client, &[&tree, &scratch.root]);
        is_in(&mut client, &tree, &moved(&tree));
        open(&mut client, &[&tree, &scratch.root, &other]);
        is_in(&mut client, &tree, "");
        open(&mut client, &[&scratch.project]);
        is_in(&mut client, &part, &moved(&part));
    }
}

#[test]
fn a_client_that_started_in_a_worktree_is_followed_out_of_it() {
    let scratch = Scratch::new();
    scratch.bash("mkdir tree");
    let tree = scratch.project.join("tree");
    let mut client = connect(&scratch, STATELESS, &tree, &[]);
    open(&mut client, &[&tree]);
    is_in(&mut client, &tree, "");
    open(&mut client, &[&scratch.project]);
    is_in(&mut client, &scratch.project, &moved(&scratch.project));
}

#[test]
fn a_folder_that_the_agent_chose_stays_and_the_reply_says_so() {
    for (era, by_persist) in ERAS.into_iter().zip([false, true]) {
        let scratch = Scratch::new();
        scratch.bash("mkdir chosen tree");
        let [chosen, tree] = ["chosen", "tree"].map(|name| scratch.project.join(name));
        let mut client = connect(&scratch, era, &scratch.project, &[]);
        open(&mut client, &[&scratch.project]);
        match by_persist {
            true => client.run_with("cd chosen", json!({"persist": true})).ok(),
            false => client.call("set_current_directory", json!({"path": "chosen"})).ok(),
        };
        open(&mut client, &[&tree]);
        let (there, here) = (tree.display(), chosen.display());
        let note = format!(
            "the client is now in {there}, but the session stays in {here} until set_current_directory moves it"
        );
        is_in(&mut client, &chosen, &note);
        is_in(&mut client, &chosen, "");
        scratch.bash("rmdir chosen");
        open(&mut client, &[&scratch.project]);
        is_in(&mut client, &scratch.project, &moved(&scratch.project));
    }
}

#[test]
fn a_root_never_widens_the_allowed_folders() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, STATELESS, &scratch.project, &["--allowed-dir", ".", "--json"]);
    open(&mut client, &[&scratch.home]);
    let refused = client.run_with("pwd", json!({"workingDir": "~"}));
    refused.has("COMMAND_BLOCKED").has("outside the allowed folders, so the session stays in");
    client.run("pwd").has(&format!("\"stdout\": \"{}\\n\"", scratch.project.display())).has("the session stays");
    client.run("pwd").lacks("notes");
}

#[test]
#[ignore = "needs Landlock"]
fn the_sandbox_is_drawn_around_the_root_unless_that_holds_the_home_folder() {
    let mut scratch = Scratch::new();
    scratch.bash("mkdir part ../temp ../tree");
    scratch.set("TMPDIR", scratch.root.join("temp"));
    let mut client = connect(&scratch, ERAS[0], &scratch.home, &["--sandbox"]);
    open(&mut client, &[]);
    client.run("touch m").has("would leave your home folder writable").error();
    open(&mut client, &[&scratch.project]);
    client.run("touch m").ok();
    client.run("touch ~/m").error();
    open(&mut client, &[&scratch.root.join("tree")]);
    client.run("touch m").ok();
    client.run("touch ../project/n").error();

    let mut client = connect(&scratch, STATELESS, &scratch.project.join("part"), &["--sandbox"]);
    open(&mut client, &[Path::new("/")]);
    client.run("touch m").ok();
    client.run("touch ../n").error();
    open(&mut client, &[&scratch.project]);
    client.run("touch ../n").ok();
}

#[test]
fn a_client_that_does_not_answer_is_asked_once_and_a_late_answer_counts() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, ERAS[0], &scratch.home, &[]);
    (0..3).for_each(|_| is_in(&mut client, &scratch.home, ""));
    let questions = std::mem::take(&mut client.passed);
    assert_eq!(questions.iter().map(|it| &it["method"]).collect::<Vec<_>>(), ["roots/list"]);
    client.roots = Some(vec![format!("file://{}", scratch.project.display())]);
    client.give_roots(&questions[0]);
    eventually("the move", || client.run("pwd").text.contains(&moved(&scratch.project)));
}

#[test]
fn a_stateless_client_that_cannot_answer_gets_its_calls_run() {
    let scratch = Scratch::new();
    let call = json!({"name": "execute_command", "arguments": {"command": "echo x >>ran"}});
    let mut client = connect(&scratch, STATELESS, &scratch.project, &[]);
    eventually("a result", || client.request("tools/call", call.clone())["result"]["resultType"] == "complete");
    assert_eq!(scratch.bash("cat ran"), "x\n");

    let mut client = connect(&scratch, STATELESS, &scratch.project, &[]);
    let mut again = call.clone();
    again["requestState"] = client.request("tools/call", call)["result"]["requestState"].clone();
    assert_eq!(client.request("tools/call", again)["result"]["resultType"], "complete");
}

#[test]
fn a_project_behind_a_link_keeps_the_path_that_the_user_knows() {
    let scratch = Scratch::new();
    scratch.bash("mkdir part; ln -s \"$PWD\" ~/link");
    let link = scratch.home.join("link");
    let mut by_root = connect(&scratch, STATELESS, &scratch.home, &[]);
    open(&mut by_root, &[&link]);
    is_in(&mut by_root, &link, &moved(&link));
    for mut client in [by_root, Client::connect(scratch.command(SHIM).env("PWD", &link))] {
        is_in(&mut client, &link, "");
        client.run_with("cd part", json!({"persist": true})).ok();
        is_in(&mut client, &link.join("part"), "");
        assert_eq!(client.call("get_current_directory", json!({})).ok(), link.join("part").to_str().unwrap());
        assert_eq!(client.run_with("pwd", json!({"workingDir": "/usr"})).ok(), "/usr\n");
    }
}

#[test]
fn rules_hold_under_either_spelling_of_a_linked_project() {
    let scratch = Scratch::new();
    scratch.bash("mkdir -p app/part; ln -s \"$PWD/app\" ~/link");
    let (link, app) = (scratch.home.join("link"), scratch.project.join("app"));
    write(&app.join("kept"), "");
    let flags = ["--allowed-dir", scratch.project.to_str().unwrap(), "--deny", &format!("rm {}/kept", app.display())];
    let mut client = Client::connect(scratch.command(SHIM).args(flags).current_dir(&app).env("PWD", &link));
    // The shell would go to the link's parent, which is the home folder.
    for command in ["cd ..", "cd part/../..", "cd $PWD/..", "rm kept", "rm $PWD/kept"] {
        client.run(command).has("COMMAND_BLOCKED");
    }
    assert_eq!(client.run("cd part && cd .. && pwd").ok(), format!("{}\n", link.display()));
}
