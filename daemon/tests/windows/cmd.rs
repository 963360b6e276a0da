use serde_json::json;

use crate::home::{Client, DAEMON, Home, SHIM};

#[test]
fn text_reaches_cmd_as_written() {
    let home = Home::new();
    let mut session = home.connect(&[]);
    for (command, output) in [
        (r#"echo "a  & b" c\"#, r#""a  & b" c\"#),
        ("echo a^&b!OS!", "a&b!OS!"),
        ("for %i in (1 2) do @echo %i", "1\n2"),
        ("echo one&& echo two>&2&& echo three\n", "one\ntwo\nthree"),
        ("echo größe 日本語", "größe 日本語"),
        ("cd", home.work.to_str().unwrap()),
    ] {
        assert_eq!(session.run(command).lines(), output, "{command}");
    }
    session.run("echo a\necho b").assert_failed("EXECUTION_ERROR", "only the first line");
}

#[test]
fn exit_codes_are_true() {
    let home = Home::new();
    std::fs::write(home.work.join("my script.cmd"), "@echo got %1\r\n@exit 5\r\n").unwrap();
    let mut session = home.connect(&[]);
    for (command, code) in [("exit 0", 0), ("exit 3", 3), ("exit 3010", 3010), ("exit -1073741819", -1073741819)] {
        let reply = session.run(command);
        assert_eq!((reply.ending().1, reply.is_error), (Some(code), code != 0), "{reply:?}");
    }
    session.run(r#""my script.cmd" "a b""#).assert_failed("COMMAND_FAILED (exit 5)", r#"got "a b""#);
    assert_eq!(home.command(DAEMON).args(["run", "exit", "3010"]).output().unwrap().status.code(), Some(3010));
}

#[test]
fn input_is_given_or_else_at_its_end() {
    let home = Home::new();
    let mut session = home.connect(&[]);
    let ask = "set /p name=& set name";
    assert_eq!(session.run_with(ask, json!({"stdin": "Ada\r\n"})).lines(), "name=Ada");
    assert_eq!(session.run("set /p name=& echo after& exit 0").lines(), "after");
}

#[test]
fn a_folder_may_be_spelled_in_any_shells_way() {
    let home = Home::new();
    let (mut session, sub) = (home.connect(&[]), home.work.join("sub").display().to_string());
    let git_bash = shellkeep::shells::paths::windows_to_mounted(&sub, "/").unwrap();
    for spelling in [&sub, &sub.replace('\\', "/"), &git_bash, r".\sub\"] {
        assert_eq!(session.run_with("cd", json!({"workingDir": spelling})).lines(), sub, "{spelling}");
    }
}

#[test]
fn a_bare_environment_is_completed_from_the_registry() {
    let home = Home::new();
    let mut session = Client::connect(home.command(SHIM).env("PATH", r"C:\project\bin").env("Fruit", "fig"));
    let path = session.run("echo %PATH%").lines().to_lowercase();
    assert!(path.starts_with(r"c:\project\bin;") && path.contains(r"\system32"), "{path}");
    assert_eq!(session.run("echo %FRUIT% %OS%").lines(), "fig Windows_NT");
}
