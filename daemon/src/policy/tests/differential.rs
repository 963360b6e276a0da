//! Runs what the rules accept in real shells, with recording stand-ins on PATH, and looks for anything that ran unjudged.
//!
//! The scripts are harmless: `good` and `bad` only add their name to a log, in a scratch folder.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;

const REAL_PROGRAMS: &[&str] = &["bash", "sh", "env", "nice", "cat", "xargs", "find", "timeout"];
const ALLOWED: &str = "good, echo, cat, bash, sh, env, nice, eval, trap, command, builtin, let, read, printf, declare, unset, break, \
    xargs, find, timeout, exec, export, set";

/// In a form `§` is a smaller script and `¶` one in single quotes; `¤` is a program's name.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "§; §", "§ && §", "§ || §", "§ | §", "§\n§", "! §", "(§)", "( (§) )", "((§) )", "{ §; }", "time §", "if §; then §; else §; fi",
    "for i in 1 2; do §; done", "case a in a) §;; esac", "case a in (b) ;; *) §\nesac", "f() { §; }; f", "echo $(§)", "echo \"$(§)\"",
    "echo `§`", "echo \"`§`\"", "cat <(§)", "x=$(§)", "x=(a $(§))", "echo ${u:-$(§)}", "echo \"${u:-\"$(§)\"}\"", "echo \"${u:-¶}\"",
    "echo ${u:-¶}", "echo \"${PWD#¶}\"", "echo ¶", "echo \"§\"", "echo a #§", "echo a#§", "echo \\§", "echo $¶", "cat <<E\n§\nE\n:",
    "cat <<'E'\n§\nE\n:", "cat <<-E\n\t$(§)\n\tE\n:", "cat <<< ¶", "[[ -n $(§) ]]", "[[ a == ¶ ]]", "eval ¶", "eval §", "bash -c ¶",
    "sh -c ¶", "trap ¶ EXIT", "env ¤ ¤", "env -u ¤ ¤", "nice -n 1 ¤", "command ¤", "command -v ¤", "A=¤ ¤",
    "x=¤; §", "x='a[$(¤)]'; §", "x='$(¤)'; §", "x=1; §", "y=x; §", "§; x='a[$(¤)]'", "read x <<< 'a[$(¤)]'; §", "unset x; §",
    "echo a | xargs ¤", "echo ¤ | xargs -I{} ¤ {}", "echo ¤ | xargs env", "find . -maxdepth 0 -exec ¤ {} \\;", "timeout 9 ¤ ¤", "(exec ¤)",
    "find . -maxdepth 0 -exec sh -c ¶ {} +", "export x=¶; §", "set -- ¤; §", "for x in ¤ ¶; do §; done", "x=$(echo ¶); §", "x=$(§); §",
    "while read x; do §; done <<< ¶", "eval \"echo $$; \"¶", "echo \"$(cat <<'E'\n§\nE\n)\"", "echo ¶ | sh",
];

#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "¤", "¤", "¤", "good", "good", "good bad", "good", "echo $x", "$x", "eval \"$x\"", "echo $((x))", "echo $((y + 1))", "echo ${a[x]}",
    "echo ${!x}", "echo ${x@P}", "[[ $x -eq 1 ]]", "[ -v \"$x\" ]", "let y", "declare -i x", "echo ${PWD:x}", "printf -v \"$x\" 1",
    "[ -n $x ]", "\"$@\"", "env $x", "nice -n $x good", "sh -c \"echo $x\"", "find . -maxdepth 0 $x", "trap \"good $x\" EXIT",
];

const NAMES: &[&str] = &["good", "good", "g\"oo\"d", "bad", "b\\ad", "'bad'", "$'\\x62ad'", "ba\\\nd", "{bad,}"];

/// Put in at random, to reach the places where two parsers part ways.
const NOISE: &[&str] = &[
    "'", "\"", "\\", "`", "#", " #", "\n", "\\\n", "(", ")", "{", "}", "$", " ", ";", "[", "]", "\nE\n", "$(", "${u:-",
    "''",
];

struct Generator(TestRng);

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn script(&mut self, depth: usize) -> String {
        let form = if depth == 0 { self.pick(LEAVES) } else { self.pick(FORMS) };
        let mut script = String::new();
        for c in form.chars() {
            let inner = self.below(depth.max(1));
            match c {
                '§' => script += &self.script(inner),
                '¶' => script += &format!("'{}'", self.script(inner).replace('\'', r"'\''")),
                '¤' => script += self.pick(NAMES),
                _ => script.push(c),
            }
        }
        script
    }

    fn noisy_script(&mut self) -> String {
        let mut script = self.script(3);
        for _ in 0..self.below(3) {
            script.insert_str(self.below(script.len() + 1), self.pick(NOISE));
        }
        script
    }
}

struct Bench {
    project: Project,
    bin: PathBuf,
    log: PathBuf,
}

impl Bench {
    fn new() -> Self {
        let project = Project::new();
        let (bin, log) = (project.root.with_file_name("bin"), project.root.with_file_name("log"));
        std::fs::create_dir(&bin).unwrap();
        for name in ["good", "bad"] {
            std::fs::write(bin.join(name), format!("#!/bin/sh\necho {name} >> '{}'\n", log.display())).unwrap();
            std::fs::set_permissions(bin.join(name), std::fs::Permissions::from_mode(0o755)).unwrap();
        }
        for name in REAL_PROGRAMS {
            symlink(which::which(name).unwrap(), bin.join(name)).unwrap();
        }
        Self { project, bin, log }
    }

    /// The stand-ins that a script runs.
    fn run(&self, shell: &str, script: &str) -> String {
        std::fs::write(&self.log, "").unwrap();
        let mut command = Command::new(which::which(shell).unwrap_or_else(|_| panic!("{shell} is not installed")));
        command.args(["-c", script]).current_dir(&self.project.root).env_clear().env("PATH", &self.bin);
        command.env("HOME", &self.project.root).stdin(Stdio::null()).output().unwrap();
        std::fs::read_to_string(&self.log).unwrap()
    }
}

/// A function that calls itself would never end.
fn may_recurse(script: &str) -> bool {
    script.matches("()").count() > 1
}

fn nothing_runs_unjudged(shell: &str, grammar: Grammar) {
    let (scripts, seed) = count_and_seed(1200);
    let mut generator = Generator(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)));
    let (bench, policies) = (Bench::new(), [policy([denying("bad")]), policy([allowing(ALLOWED)])]);
    assert_eq!(bench.run(shell, "good; bad"), "good\nbad\n");
    let (mut accepted, mut escapes) = (0, Vec::new());
    for _ in 0..scripts {
        let script = generator.noisy_script();
        if !may_recurse(&script) && policies.iter().any(|policy| bench.project.judge(policy, grammar, &script).is_ok())
        {
            accepted += 1;
            if bench.run(shell, &script).contains("bad") {
                escapes.push(script);
            }
        }
    }
    println!("{shell}: ran {accepted} of {scripts} scripts");
    assert!(escapes.is_empty(), "{escapes:#?}");
    assert!(accepted > scripts / 8, "only {accepted} scripts were accepted");
}

#[test]
fn nothing_runs_unjudged_in_bash() {
    nothing_runs_unjudged("bash", Grammar::Bash);
}

#[test]
fn nothing_runs_unjudged_in_sh() {
    nothing_runs_unjudged("sh", Grammar::Sh);
}

#[test]
#[ignore = "needs zsh"]
fn nothing_runs_unjudged_in_zsh() {
    nothing_runs_unjudged("zsh", Grammar::Zsh);
}

#[test]
fn no_accepted_cd_leaves_the_allowed_folder() {
    const MOVES: &[&str] = &[
        "cd sub",
        "cd ..",
        "cd deep",
        "cd in",
        "cd out",
        "cd missing",
        "cd -",
        "cd ../other",
        "cd -P in",
        "cd in/..",
        "pushd sub",
        "pushd ..",
        "popd",
        "cd sub/deep",
        "false",
    ];
    const JOINS: &[&str] = &[
        "§; §",
        "§; §",
        "§ && §",
        "§ || §",
        "( § ); §",
        "! { §; }",
        "if §; then §; else §; fi",
        "for i in 1 2 3; do §; done",
    ];
    fn moves(generator: &mut Generator, depth: usize) -> String {
        if depth == 0 {
            return generator.pick(MOVES).into();
        }
        let mut pieces = generator.pick(JOINS).split('§');
        let first = pieces.next().unwrap().to_owned();
        pieces.fold(first, |script, piece| {
            let inner = generator.below(depth);
            script + &moves(generator, inner) + piece
        })
    }
    let bench = Bench::new();
    let root = &bench.project.root;
    let rules = policy([Rules { allowed_dirs: Some(vec![root.clone()]), ..Rules::default() }]);
    let mut generator = Generator(TestRng::from_seed(RngAlgorithm::ChaCha, &[4; 32]));
    let scripts = (0..1000)
        .map(|_| moves(&mut generator, 3))
        .filter(|script| bench.project.judge(&rules, Grammar::Bash, script).is_ok());
    let scripts: Vec<_> =
        scripts.map(|script| format!("(trap 'pwd -P >> ~/../log' DEBUG; set -T; {script}; :)")).collect();
    assert!(scripts.len() > 50, "only {} scripts were accepted", scripts.len());
    for script in scripts {
        let visited = bench.run("bash", &script);
        assert!(
            !visited.is_empty() && visited.lines().all(|folder| Path::new(folder).starts_with(root)),
            "{script}\n{visited}"
        );
    }
}

#[test]
#[ignore = "needs pwsh"]
fn no_powershell_alias_gets_round_a_deny_rule() {
    let project = Project::new();
    let mut command = Command::new("pwsh");
    command.args(["-NoProfile", "-Command", "Get-Alias | ForEach-Object { $_.Name + ' ' + $_.Definition }"]);
    command.env("HOME", &project.root).env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
    let aliases = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(aliases.lines().count() > 50, "{aliases}");
    for (alias, name) in aliases.lines().map(|line| line.split_once(' ').unwrap()) {
        assert!(
            project.judge(&policy([denying(name)]), Grammar::PowerShell, &alias.to_uppercase()).is_err(),
            "{alias}"
        );
    }
}
