//! Finds, in a command line, the programs whose output the caller will see.

use crate::programs::{self, Property, Runner, is_listed};
use crate::syntax::{self, Grammar};

/// Commands that print nothing, or only what the caller wrote.
const QUIET: &str = ". : [ [[ cd chmod clear cp echo exit export false ln mkdir mv popd printf pushd rm set sleep \
                     source test touch trap true ulimit umask unset wait";
/// Commands that show lines as they were given them.
const VIEWERS: &str = "cat head less more tail tee zcat";
const MAX_SHELL_DEPTH: usize = 4;

/// A program by its bare name, in lower case.
#[derive(Debug, PartialEq, Eq)]
pub struct Invocation {
    pub program: String,
    pub arguments: Vec<String>,
    pub stdout_redirected: bool,
}

impl Invocation {
    /// The program that `words` run in the end.
    pub fn new(words: &[String]) -> Option<Self> {
        // `yarn build` prints what the task does, and has filters of its own.
        let words = programs::innermost(words, |program| program.runner != Some(Runner::Task));
        let (program, arguments) = words.split_first()?;
        let program = programs::without_version(&programs::program_name(program)).to_owned();
        Some(Self { program, arguments: arguments.to_vec(), stdout_redirected: false })
    }

    /// Whether this starts with the words of `pattern`, such as `git push`, options aside.
    pub fn matches(&self, pattern: &Self) -> bool {
        let mut arguments = self.arguments.iter();
        let is_next = |word: &String| {
            // A word after an option may be that option's value, as in `git -C dir push`.
            let mut may_be_value = false;
            for argument in arguments.by_ref() {
                // `npm run test` covers `npm run test:unit`.
                if argument.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(':')) {
                    return true;
                }
                if !argument.starts_with(['-', '+']) && !may_be_value {
                    break;
                }
                may_be_value = argument.starts_with('-') && !argument.contains('=');
            }
            false
        };
        self.program == pattern.program && pattern.arguments.iter().all(is_next)
    }

    /// The packages, files and tests that the caller asked for, without their versions.
    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        let operands = self.arguments.iter().filter(|word| !word.starts_with('-'));
        let names =
            operands.filter_map(|word| word.trim_start_matches('@').split(['=', '<', '>', '@', ':', '[']).next());
        names.filter(|name| name.len() > 2)
    }

    pub fn is_quiet(&self) -> bool {
        is_listed(QUIET, &self.program)
    }

    /// `cat a.py`, `sed -n 1,900p a.py`, `git show main:a.py` and the like.
    pub fn views_file(&self) -> bool {
        let has = |test: fn(&str) -> bool| self.arguments.iter().any(|word| test(word));
        match self.program.as_str() {
            "git" => has(|word| word == "show") && has(|word| word.contains(':')),
            "sed" => has(|word| word == "-n"),
            program => is_listed(VIEWERS, program) || matches!(program, "bat" | "nl"),
        }
    }

    /// `tail server.log` and the like.
    pub fn views_log_file(&self) -> bool {
        let is_log = |path: &String| {
            let (folder, name) = path.rsplit_once(['/', '\\']).unwrap_or(("", path));
            // Rotation adds a number or a date, and compression a suffix.
            let is_added = |part: &&str| *part == "gz" || part.starts_with(|c: char| c.is_ascii_digit());
            let ending = name.rsplit('.').find(|part| !is_added(part)).unwrap_or_default();
            let says_nothing = name.starts_with(ending) || matches!(ending, "txt" | "out" | "err");
            let names_logs = |part| matches!(part, "log" | "logs");
            ending.split('-').next() == Some("log")
                || (says_nothing && folder.split(['/', '\\']).chain(name.split('.')).any(names_logs))
        };
        is_listed(VIEWERS, &self.program) && self.arguments.iter().any(is_log)
    }
}

/// For each pipeline, the program that gives its output its form. `None` if the text does not parse.
pub fn printers(command: &str) -> Option<Vec<Invocation>> {
    printers_within(command, MAX_SHELL_DEPTH)
}

fn printers_within(command: &str, depth: usize) -> Option<Vec<Invocation>> {
    let mut found = Vec::new();
    for pipeline in syntax::outline(command).ok()?.pipelines {
        let mut stages: Vec<Option<Invocation>> = pipeline.iter().map(|stage| Invocation::new(&stage.words)).collect();
        let only_views = |stage: &Option<Invocation>| stage.as_ref().is_some_and(|it| is_listed(VIEWERS, &it.program));
        let shaper = stages.iter().rposition(|stage| !only_views(stage)).unwrap_or(0);
        // The pipelines inside a compound command are listed after it.
        let Some(mut invocation) = stages.get_mut(shaper).and_then(Option::take) else { continue };
        invocation.stdout_redirected = pipeline.last().is_some_and(|stage| stage.stdout_redirected);
        match shell_script(&invocation) {
            Some(script) if depth > 0 => found.extend(printers_within(script, depth - 1)?),
            _ => found.push(invocation),
        }
    }
    Some(found)
}

/// The text that a shell gets after `-c`, or a launcher after an option such as `--call`.
fn shell_script(invocation: &Invocation) -> Option<&str> {
    let Invocation { program, arguments, .. } = invocation;
    let properties: Vec<_> = programs::launches(program, arguments).flat_map(|it| it.program.properties).collect();
    let precedes_text = |word: &String| {
        properties.iter().any(|property| match property {
            Property::Shell(Grammar::Bash | Grammar::Sh | Grammar::Zsh) | Property::ForeignShell => {
                word.starts_with('-') && !word.starts_with("--") && word.ends_with('c')
            }
            Property::TextIn(options) => is_listed(options, word),
            _ => false,
        })
    };
    arguments.get(arguments.iter().position(precedes_text)? + 1).map(String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launchers_and_viewers_are_seen_through() {
        let cases = [
            ("cd x && CI=1 npx --yes jest@29 --verbose 2>&1 | tail -50", "cd jest"),
            ("sudo -u app env A=1 timeout -k 5 60 /usr/bin/gcc-12 a.c", "gcc"),
            ("time uv run --with x python3.12 -u -m pytest | tee log", "pytest"),
            ("bash -lc 'cargo build && ./app'", "cargo app"),
            ("(cd x; make) | head", "cd make"),
            ("cargo test | grep FAILED | head", "grep"),
            ("yes | apt install x", "apt"),
            ("python tool.py -m pytest", "python"),
            ("env", "env"),
        ];
        for (command, expected) in cases {
            let programs: Vec<String> = printers(command).unwrap().into_iter().map(|it| it.program).collect();
            assert_eq!(programs.join(" "), expected, "{command}");
        }
    }

    #[test]
    fn every_program_of_the_table_is_seen_through_unless_it_runs_tasks() {
        for (command, runner) in programs::tests::ways_to_run("pytest a") {
            let found = &printers(&command).unwrap()[0];
            let is_seen_through = found.program == "pytest" && found.arguments == ["a"];
            assert_eq!(is_seen_through, runner != Some(Runner::Task), "{command}");
        }
    }

    #[test]
    fn a_log_file_is_known_by_its_ending_before_its_folder() {
        let is_log = |path: &str| printers(&format!("tail -n 5 {path}")).unwrap()[0].views_log_file();
        for log in ["a.log", "a.log.2.gz", "a.log-20260101", "/var/log/syslog", "/var/log/syslog.1", "log.txt", "log"] {
            assert!(is_log(log), "{log}");
        }
        for other in ["src/log.py", "logs/rotate.py", "logs/sales.csv", "a.log.ts", "catalog", "notes.txt"] {
            assert!(!is_log(other), "{other}");
        }
    }

    #[test]
    fn patterns_match_past_options_only() {
        let matches = |command, pattern| printers(command).unwrap()[0].matches(&printers(pattern).unwrap()[0]);
        assert!(matches("git -C dir --no-pager push", "git push"));
        assert!(matches("cargo +nightly test", "cargo test"));
        assert!(matches("npm run test:unit", "npm run test"));
        assert!(matches("uv run tool.py", "./TOOL.py"));
        assert!(!matches("git stash push", "git push"));
    }
}
