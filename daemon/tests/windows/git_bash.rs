//! `TEST_GIT_BASH` may name another MSYS2 `bash.exe`. Under Wine it cannot fork, so only builtins work.

use serde_json::json;

use crate::home::Home;

fn home() -> Home {
    let program = std::env::var("TEST_GIT_BASH").map(|program| format!("shells.gitbash.program = '{program}'"));
    Home::with_settings(&format!("commands.shell = 'gitbash'\n{}", program.unwrap_or_default()))
}

#[test]
#[ignore = "needs Git Bash"]
fn text_reaches_bash_as_written_however_long() {
    let home = home();
    let long = "x".repeat(20_000);
    let command = format!("printf '%s|' 'a\\\\b' \"c \\\"d\\\"\" s* größe\nlong={long}; echo ${{#long}}; exit 3");
    home.connect(&[]).run(&command).assert_failed("COMMAND_FAILED (exit 3)", r#"a\\b|c "d"|sub|größe|20000"#);
}

#[test]
#[ignore = "needs Git Bash, and Windows itself"]
fn natively_the_folder_variables_and_path_persist() {
    let home = home();
    let mut session = home.connect(&[]);
    session.run_with("cd sub; export FRUIT=fig PATH=$PWD:$PATH", json!({"persist": true})).lines();
    let sub = home.work.join("sub").display().to_string();
    let seen = session.call("execute_command", json!({"shell": "cmd", "command": "cd& set FRUIT& set PATH"}));
    assert!(
        seen.lines().starts_with(&format!("{sub}\nFRUIT=fig\n")) && seen.text.contains(&format!("{sub};")),
        "{seen:?}"
    );
}
