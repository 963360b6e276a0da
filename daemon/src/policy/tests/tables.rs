//! Runs the tables in `cases/`.
//!
//! A line `= key: value / key: value` sets the rules for the lines below it. `+ command` must pass and `- command`
//! must be refused. In a command `⏎` is a line break, `⇥` a tab, `␍` a CR and `ROOT` the project's folder.

use super::*;

/// Makes a test of each table, and lists them all.
macro_rules! tables {
    ($($(#[$condition:meta])? $test:ident: $file:literal,)*) => {
        pub const ALL: &[&str] = &[$(include_str!($file)),*];
        $(
            #[test]
            $(#[$condition])?
            fn $test() {
                check(include_str!($file));
            }
        )*
    };
}

tables! {
    deny_lists: "cases/deny.txt",
    allow_lists: "cases/allow.txt",
    subcommands_and_git: "cases/subcommands.txt",
    other_spellings_of_a_rule: "cases/spellings.txt",
    package_environment_and_version_managers: "cases/managers.txt",
    guards: "cases/guards.txt",
    #[cfg(unix)] allowed_folders: "cases/folders.txt",
    other_shells: "cases/shells.txt",
    #[cfg(unix)] ordinary_commands: "cases/ordinary.txt",
    faults_of_other_tools_and_examples_of_the_manual: "cases/promises.txt",
}

pub struct Case {
    pub policy: Policy,
    pub grammar: Grammar,
    pub command: String,
    pub passes: bool,
}

pub fn cases(table: &str, project: &Project) -> Vec<Case> {
    let (mut rules, mut grammar, mut cases) = (Rules::default(), Grammar::Bash, Vec::new());
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (mark, text) = line.split_at(2);
        if mark != "= " {
            assert!(matches!(mark, "+ " | "- "), "{line}");
            let command = text
                .replace('⏎', "\n")
                .replace('⇥', "\t")
                .replace('␍', "\r")
                .replace("ROOT", &project.root.to_string_lossy());
            cases.push(Case { policy: policy([rules.clone()]), grammar, command, passes: mark == "+ " });
            continue;
        }
        (rules, grammar) = (Rules::default(), Grammar::Bash);
        for (key, value) in text.split(" / ").map(|setting| setting.split_once(": ").unwrap()) {
            match key {
                "allow" => rules.allow = Some(list(value)),
                "deny" => rules.deny = list(value),
                "operators" => rules.blocked_operators = value.split(' ').map(String::from).collect(),
                "arguments" => rules.blocked_arguments = ArgumentPattern::parse_list(value).unwrap(),
                "folders" => rules.allowed_dirs = resolve(&project.root, value).map(|dir| vec![dir]),
                "shell" => grammar = serde_json::from_value(value.into()).unwrap(),
                _ => panic!("{line}"),
            }
        }
    }
    cases
}

fn check(table: &str) {
    let project = Project::new();
    let cases = cases(table, &project);
    assert!(!cases.is_empty());
    let wrong = cases.iter().filter_map(|case| match project.judge(&case.policy, case.grammar, &case.command) {
        Ok(()) if !case.passes => Some(format!("let through: {:?}", case.command)),
        Err(refusal) if case.passes => Some(format!("refused: {:?}\n    {refusal}", case.command)),
        _ => None,
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_program_of_the_table_is_seen_through() {
    let (project, rules) = (Project::new(), policy([denying("touch")]));
    for (command, _) in crate::programs::tests::ways_to_run("touch m") {
        let refusal = project.judge(&rules, Grammar::Bash, &command).expect_err(&command);
        assert_eq!((refusal.rule.as_str(), refusal.advice), ("the deny rule `touch` (--deny)", None), "{command}");
    }
    for (command, _) in crate::programs::tests::ways_to_run("echo touch") {
        assert_eq!(project.judge(&rules, Grammar::Bash, &command), Ok(()), "{command}");
    }
}
