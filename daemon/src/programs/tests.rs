//! The table's form, and commands made from it for the tests of its readers.

use super::Property::*;
use super::table::TABLE;
use super::*;

/// Every way that the table has of running `inner`, each with how it is run. `None` is as an option's value.
pub fn ways_to_run(inner: &str) -> Vec<(String, Option<Runner>)> {
    let mut ways = Vec::new();
    for program in property::BY_NAME.values().flatten() {
        let properties = program.properties;
        let choose = |starts: Vec<String>, choices: &str| {
            let longer = |choice: &str| starts.iter().map(|start| format!("{start}{choice} ")).collect::<Vec<_>>();
            choices.replace('*', "1").split('|').flat_map(longer).collect()
        };
        for start in program.subcommand.iter().copied().fold(vec![format!("{} ", program.name)], choose) {
            let before = match properties.iter().find(|it| matches!(it, After(_) | SkipsOperand | MaySkipOperand)) {
                Some(After(words)) => words,
                Some(_) => "1",
                None if program.runner == Some(Runner::Module) => "-m",
                None => "",
            };
            for property in properties {
                match property {
                    Runs(how, _) => {
                        ways.extend(before.split(' ').map(|it| (format!("{start}{it} {inner}"), Some(*how))))
                    }
                    TextIn(options) => {
                        ways.extend(options.split(' ').map(|it| (format!("{start}{it} '{inner}'"), None)))
                    }
                    _ => {}
                }
            }
        }
    }
    ways
}

#[test]
fn each_option_is_listed_once_and_properties_name_listed_options() {
    for (command, properties) in TABLE {
        let mut names = Vec::new();
        for property in *properties {
            match property {
                Leading(table) | Takes(table) | Runs(_, table) => {
                    let mut all: Vec<_> = table.split([' ', ',', '=', '?']).filter(|it| !it.is_empty()).collect();
                    all.sort_unstable();
                    assert!(all.windows(2).all(|pair| pair[0] != pair[1]), "{command}");
                    names.extend(table.split(' ').filter_map(|entry| entry.split([',', '=', '?']).next()));
                }
                InertWith(list) | FolderIn(list) | ReportsTo(list) => {
                    assert!(list.split(' ').all(|name| names.contains(&name)), "{command}");
                }
                _ => {}
            }
        }
    }
}

#[test]
fn the_likeliest_command_is_found_past_options_and_versions() {
    for (command, expected) in [
        ("uv --offline run --unlisted --with x pytest -q", "pytest -q"),
        ("uv run --unlisted 3 pytest", "pytest"),
        ("nvm exec v20 npm test", "npm test"),
        ("nvm exec npm test", "npm test"),
        ("python3 -W ignore -umpytest a", "pytest a"),
        ("npm exec @scope/jest@29 -- -i", "jest -i"),
        ("mise x node@20 python@3 -- cross-env CI=1 jest", "jest"),
        ("sudo -Eu app env - A=1 7z x", "7z x"),
        ("corepack enable pnpm", "corepack enable pnpm"),
        ("npm install x jest", "npm install x jest"),
        ("uv run", "uv run"),
    ] {
        let words: Vec<_> = command.split(' ').map(String::from).collect();
        assert_eq!(innermost(&words, |_| true).join(" "), expected);
    }
}
