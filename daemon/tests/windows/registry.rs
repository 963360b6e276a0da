//! These edit the account's registry, so they run only where `TEST_MAY_EDIT_REGISTRY` is set.

use std::os::windows::process::CommandExt;
use std::process::Command;

use crate::home::Home;

const RUN: &str = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run";
const ENVIRONMENT: &str = r"HKCU\Environment";

fn reg(arguments: &[&str]) -> Option<String> {
    assert!(std::env::var_os("TEST_MAY_EDIT_REGISTRY").is_some(), "set TEST_MAY_EDIT_REGISTRY in a throwaway account");
    let output = Command::new("reg.exe").args(arguments).output().unwrap();
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

fn read(key: &str, name: &str) -> Option<String> {
    Some(reg(&["query", key, "/v", name])?.split_once("_SZ")?.1.trim().to_owned())
}

fn set_variable(name: &str, kind: &str, value: &str) {
    reg(&["add", ENVIRONMENT, "/v", name, "/t", kind, "/d", value, "/f"]).unwrap();
}

#[test]
#[ignore = "needs a throwaway account"]
fn the_service_starts_now_and_from_the_line_that_logon_runs() {
    assert_eq!(read(RUN, "shellkeep"), None);
    let home = Home::new();
    home.shellkeep(&["install", "service"]);
    let line = read(RUN, "shellkeep").unwrap();
    home.shellkeep(&["uninstall", "service"]);
    assert_eq!(read(RUN, "shellkeep"), None);
    assert_eq!(home.shellkeep(&["stop"]).trim(), "Stopped.");

    let (program, rest) = line.split_once(' ').unwrap();
    assert!(Command::new(program).raw_arg(rest).status().unwrap().success(), "{line}");
    assert_eq!(home.shellkeep(&["stop"]).trim(), "Stopped.");
}

#[test]
#[ignore = "needs a throwaway account"]
fn a_folder_that_an_installer_adds_to_the_path_is_used_at_once() {
    let (home, before) = (Home::new(), read(ENVIRONMENT, "Path").unwrap_or_default());
    std::fs::write(home.work.join(r"sub\newcomer.cmd"), "@echo installed\r\n").unwrap();
    let mut session = home.connect(&[]);
    session.run("newcomer").assert_failed("COMMAND_NOT_FOUND", "newcomer");

    set_variable("NEWCOMER_HOME", "REG_SZ", home.work.to_str().unwrap());
    set_variable("Path", "REG_EXPAND_SZ", &format!(r"%NEWCOMER_HOME%\sub;{before}"));
    let (reply, variable) = (session.run("newcomer"), session.run("set NEWCOMER_HOME"));
    set_variable("Path", "REG_EXPAND_SZ", &before);
    reg(&["delete", ENVIRONMENT, "/v", "NEWCOMER_HOME", "/f"]).unwrap();
    assert_eq!(reply.lines(), "installed");
    assert_eq!(variable.lines(), format!("NEWCOMER_HOME={}", home.work.display()));
}
