//! Secrets reach neither replies nor the disk.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::{MASKED, Scratch, eventually, files_in, gate, write, write_program};

#[test]
fn a_secret_variable_is_masked_in_replies_spool_and_store() {
    let mut scratch = Scratch::new();
    scratch.set("DEMO_TOKEN", "canary-0000-1111");
    let mut client = scratch.connect(&["--debug"]);
    let hash = "3f786850e387550fdab836ed7e6dc881de23001b";
    assert_eq!(client.run(&format!("echo $DEMO_TOKEN {hash}")).ok(), format!("[REDACTED:1] {hash}\n{MASKED}"));
    assert_eq!(
        client.run("printf %s ${DEMO_TOKEN:0:9}; sleep 0.4; echo ${DEMO_TOKEN:9}").ok(),
        format!("[REDACTED:1]\n{MASKED}")
    );
    assert_eq!(client.run("echo $DEMO_TOKEN | grep --color=always 0000").ok(), format!("[REDACTED:1]\n{MASKED}"));
    let live = client.run_with("env; echo up; sleep 300", json!({"background": true}));
    client.output(&live, json!({"until": "^up", "startLine": 1, "search": "DEMO"})).has("DEMO_TOKEN=[REDACTED:");
    client.run_with("export NEW_SECRET=$(echo second-2222 | tr s c)", json!({"persist": true}));
    assert_eq!(client.run("echo $NEW_SECRET").ok(), format!("[REDACTED:1]\n{MASKED}"));
    client.run_with("export PATH=$PATH:/$DEMO_TOKEN", json!({"persist": true}));
    client.run("false").error();
    scratch.history();
    assert!(!scratch.state_holds("canary") && !scratch.state_holds("cecond") && !client.stderr().contains("canary"));
}

#[test]
fn a_password_argument_is_masked_even_in_a_refusal() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "rm", "--json"]);
    for command in ["true --password=canary2222", "rm --password=canary2222", "echo --token canary2222 | cat"] {
        client.run(command).lacks("canary");
    }
    client.run_with("true --password=canary2222", json!({"workingDir": "missing"})).lacks("canary");
    let history = scratch.history();
    assert_eq!([0, 3].map(|index| &history[index]["command"]), ["true --password=[REDACTED:1]"; 2]);
    assert!(!scratch.state_holds("canary"));
}

#[test]
fn a_password_in_a_typed_command_is_masked_in_its_echo() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let shell = client.run_with("bash --norc", json!({"interactive": true}));
    let typed = json!({"input": "export API_KEY=canary3333; echo is $API_KEY", "until": "^is"});
    client.call_on("send_input", &shell, typed).has("API_KEY=[REDACTED:1]").has("\nis [REDACTED:1]");
    assert!(!scratch.state_holds("canary"));
}

#[test]
fn a_settings_file_is_masked_when_it_is_written_read_searched_or_compared() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    client.run("cat > .env <<'END'\nPORT=8080\nDB_PASSWORD=plum&Tart(x\nMAPS_API_KEY=\"q8Zr2LmV0aXw7Kd3\"\nEND").ok();
    client.run("cat .env").has("PORT=8080\nDB_PASSWORD=[REDACTED:1]\nMAPS_API_KEY=\"[REDACTED:2]\"\n");
    for command in ["cat -n .env", "grep -rn -C2 --color=always PASS .", "git diff --color --no-index /dev/null .env"] {
        client.run(command).has("=[REDACTED:1]").has("\"[REDACTED:2]\"");
    }
    scratch.history();
    assert!(!scratch.state_holds("Tart") && !scratch.state_holds("q8Zr") && scratch.bash("cat .env").contains("Tart"));
}

#[test]
fn the_secrets_of_an_env_file_are_known_to_a_command_that_names_it() {
    let scratch = Scratch::new();
    write(&scratch.project.join(".env"), "PORT=8080\nDB_PASSWORD=plumTart4471\n");
    scratch.bash("mkfifo pipe.env");
    let mut client = scratch.connect(&[]);
    for command in [
        "source .env; echo $DB_PASSWORD",
        "export $(cat .env | xargs) && printenv DB_PASSWORD",
        "test -p pipe.env && grep DB_PASSWORD .env | cut -d= -f2",
    ] {
        client.run(command).has("[REDACTED:1]\n").lacks("Tart");
    }
    scratch.history();
    assert!(!scratch.state_holds("Tart"));
}

#[test]
fn a_password_on_standard_input_is_masked() {
    let scratch = Scratch::new();
    write_program(&scratch.project.join("sudo"), "read -r password; echo \"wrong: $password\"; cat");
    let mut client = scratch.connect(&[]);
    client.run("printf '%s\\n' figJam1234 workers | ./sudo -S tee f").has("wrong: [REDACTED:1]\nworkers\n");
    client.run_with("./sudo -S id", json!({"stdin": "figJam5678\n"})).has("wrong: [REDACTED:1]\n");
    assert_eq!(scratch.history()[1]["command"], "printf '%s\\n' [REDACTED:1] workers | ./sudo -S tee f");
    assert!(!scratch.state_holds("figJam"));
}

#[test]
fn what_is_typed_unseen_is_masked_and_what_a_shell_shows_is_not() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let shell = client.run_with("bash --norc", json!({"interactive": true}));
    let mut type_in =
        |input: &str, until: &str| client.call_on("send_input", &shell, json!({"input": input, "until": until}));
    // Without echo by lines, as `getpass` reads, and in raw mode behind a prompt that says what it wants.
    type_in("stty -echo; echo ready$?; read a; stty echo; echo \"got $a plumber\"", "^ready0");
    type_in("plum", "got").has("got [REDACTED:1] plumber");
    type_in("read -s -n 99 -p 'Pass''word: ' a; echo \"got $a\"", "^Password:");
    type_in("figJam1234", "got").has("got [REDACTED:2]");
    type_in("echo quinceJelly77", "^quince").has("\nquinceJelly77");
    assert!(!scratch.state_holds("figJam"));
}

#[test]
fn a_known_secret_is_masked_as_the_shell_quotes_it() {
    let mut scratch = Scratch::new();
    scratch.set("DB_PASSWORD", "plum'Tart \"4$é\\x");
    let quoting =
        "a=$DB_PASSWORD; declare -p a; printf '%q\\n' \"$a\"; LC_ALL=C printf '%q\\n' \"$a\"; set -x; : \"$a\"";
    let reply = scratch.connect(&[]).run(quoting);
    assert_eq!(reply.lacks("Tart").ok().matches("[REDACTED:1]").count(), 4, "{}", reply.text);
}

/// The highest mark of each stored run, oldest first.
fn stored_marks(scratch: &Scratch) -> Vec<u32> {
    eventually("the runs to end", || scratch.history().iter().all(|run| run["status"] != "running"));
    scratch.stop();
    let database = rusqlite::Connection::open(scratch.state.join("history.db")).unwrap();
    let mut marks = database.prepare("SELECT marks FROM runs ORDER BY id").unwrap();
    marks.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn a_run_counts_the_marks_that_masking_gave_and_no_others() {
    let scratch = Scratch::new();
    write(&scratch.project.join("urls"), "x://a:figJam1234@h\nx://a:figJam5678@h\n");
    let mut client = scratch.connect(&["--deny", "rm"]);
    client.run("echo '[RED''ACTED:1]'").has("[REDACTED:1]");
    client.run("rm --password=figJam1234").error();
    client.run("cat urls; true --token figJam5678").has("x://a:[REDACTED:2]@h\nx://a:[REDACTED:1]@h\n");
    client.run("cat urls; seq 5000").ok();
    // No daemon hears this run's conclusion.
    client.run_with(&format!("{}; cat urls; touch done", gate("go")), json!({"background": true}));
    scratch.stop();
    scratch.open("go");
    eventually("the run to end", || scratch.project.join("done").exists());
    assert_eq!(stored_marks(&scratch), [0, 1, 2, 2, 2]);
}

#[test]
fn a_file_that_takes_the_number_of_the_reports_pipe_is_left_alone() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let take_all = "for n in $(seq 100 200); do eval \"exec $n>>log\"; done; echo mine >&100; export A=1";
    client.run_with(take_all, json!({"persist": true})).has("not persisted");
    assert_eq!(scratch.bash("cat log"), "mine\n");
    client.run_with("exec 9>lock 99>lock 100>lock 200>lock; export A=2", json!({"persist": true}));
    assert_eq!(client.run("echo $A; cat lock").ok(), "2\n");
}

#[test]
fn the_state_is_for_its_owner_only() {
    let scratch = Scratch::new();
    scratch.bash("mkdir -m 777 ../state");
    let mut client =
        crate::harness::Client::connect(scratch.command("sh").args(["-c", "umask 0; exec $0", crate::harness::SHIM]));
    client.run_with("echo a | cat; sleep 300", json!({"background": true}));
    let mode = |path: &std::path::Path| path.metadata().map_or(0, |found| found.permissions().mode() & 0o077);
    let open: Vec<_> =
        files_in(&scratch.state).into_iter().chain([scratch.state.clone()]).filter(|path| mode(path) != 0).collect();
    assert_eq!(open, [""; 0].map(std::path::PathBuf::from));
}

#[test]
fn masking_can_be_turned_off() {
    let mut scratch = Scratch::with_settings("[history]\nmask_secrets = false");
    scratch.set("DEMO_TOKEN", "canary-0000-1111");
    assert_eq!(scratch.connect(&[]).run("echo $DEMO_TOKEN").ok(), "canary-0000-1111\n");
}

#[test]
fn with_history_off_nothing_is_stored_but_a_shortened_reply_can_still_be_read() {
    let scratch = Scratch::with_settings("[history]\nenabled = false");
    let mut client = scratch.connect(&["--deny", "rm"]);
    client.run("echo marker").ok();
    client.run("rm marker").error();
    eventually("the run's folder to go", || !scratch.state_holds("marker"));
    let long = client.run("seq 50000");
    assert_eq!(scratch.history().len(), 0);
    assert_eq!(client.output(&long, json!({"startLine": 25000, "endLine": 25000})).ok(), "25000\n");
    scratch.stop();
    let database = rusqlite::Connection::open(scratch.state.join("history.db")).unwrap();
    for table in ["runs", "chunks", "savings", "replies"] {
        assert_eq!(database.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)), Ok(0));
    }
}
