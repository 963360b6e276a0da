use serde_json::json;

use crate::home::Home;

fn home() -> Home {
    Home::with_settings("commands.shell = 'powershell'")
}

/// Another program, which ends with this code.
fn program_exiting(code: i32) -> String {
    format!("{} 'exit {code}'", if cfg!(windows) { "cmd /d /c" } else { "sh -c" })
}

#[test]
#[ignore = "needs PowerShell"]
fn text_reaches_powershell_as_written() {
    let home = home();
    let command = "$name = 'a \"b\"  c\\'\n\"$name `$ größe 日本語\" # the end";
    assert_eq!(home.connect(&[]).run(command).lines(), r#"a "b"  c\ $ größe 日本語"#);
}

#[test]
#[ignore = "needs PowerShell"]
fn exit_codes_are_true() {
    let home = home();
    let (mut session, failing) = (home.connect(&[]), program_exiting(7));
    let recovered = format!("{failing}; 'fine'");
    for (command, code) in
        [("exit 3", 3), (&failing, 7), (&recovered, 0), ("Get-Item no", 1), ("throw 'x'", 1), ("(", 1)]
    {
        assert_eq!(session.run(command).ending().1, Some(code), "{command}");
    }
    session.run("no-such-program").assert_failed("COMMAND_NOT_FOUND", "no-such-program");
}

#[test]
#[ignore = "needs PowerShell"]
fn a_table_survives_a_failure_after_it() {
    let home = home();
    let command = format!("[pscustomobject]@{{Fruit = 'fig'}}; {}", program_exiting(3));
    home.connect(&[]).run(&command).assert_failed("COMMAND_FAILED (exit 3)", "fig");
}

#[test]
#[ignore = "needs PowerShell"]
fn the_folder_and_variables_persist() {
    let home = home();
    let mut session = home.connect(&[]);
    session.run_with("cd sub; $env:FRUIT = 'fïg'", json!({"persist": true})).lines();
    assert_eq!(session.run("$env:FRUIT; Split-Path -Leaf $PWD").lines(), "fïg\nsub");
}

#[test]
#[ignore = "needs PowerShell"]
fn aliases_do_not_get_round_a_deny_rule() {
    let home = home();
    let mut session = home.connect(&["--deny", "Remove-Item"]);
    for command in ["remove-item sub", "ri sub", "DEL sub", "rd sub", "erase sub"] {
        session.run(command).assert_failed("COMMAND_BLOCKED", "deny");
    }
    assert!(home.work.join("sub").exists());
}
