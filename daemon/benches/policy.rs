//! What a verdict costs, beside what it costs to start the shell that would run the command.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shellkeep::policy::{Context, Grammar, Policy, Rule, Rules};
use shellkeep::syntax::DEFAULT_MAX_NESTING;

const BUDGET: Duration = Duration::from_micros(200);

const TYPICAL: &[(&str, &str)] = &[
    ("one command", "git status --short"),
    ("pipeline", "cd daemon && RUST_LOG=debug cargo test --workspace 2>&1 | tail -n 40"),
    ("commit", "git add -A && git commit -m \"$(cat <<'EOF'\nFix the parser\n\nIt missed a quote.\nEOF\n)\""),
    ("loop", r#"n=0; for f in src/*.rs; do if grep -q TODO "$f"; then n=$((n + 1)); fi; done; echo "$n""#),
    ("wrappers", r#"timeout 60 find . -name '*.rs' -exec sh -c 'wc -l "$1"' sh {} \; | sort -n"#),
];

fn median(rounds: usize, mut step: impl FnMut()) -> Duration {
    let time = |_| {
        let start = Instant::now();
        step();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..rounds).map(time).collect();
    times.sort();
    times[rounds / 2]
}

fn main() -> Result<()> {
    let allow = Rule::parse_list("git, cargo, cd, tail, cat, grep, echo, timeout, find, sh, wc, sort")?;
    let deny = Rule::parse_list("rm -rf, sudo, git push --force, git tag")?;
    let policy = Policy { layers: vec![Rules { allow: Some(allow), deny, ..Rules::default() }] };
    let context = Context {
        grammar: Grammar::Bash,
        cwd: Path::new("/project"),
        pwd: Path::new("/project"),
        home: None,
        variable: &|_| None,
        resolve: &|base, path| Some(base.join(path)),
        is_dir: &|_| true,
        windows: false,
        interactive: false,
        max_nesting: DEFAULT_MAX_NESTING,
    };
    let judge = |command: &str| policy.judge(black_box(command), &context);

    let start_shell = || Command::new("bash").args(["-c", ":"]).status();
    start_shell()?;
    let shell = median(101, || drop(start_shell()));
    println!("{:<16}{shell:>10.1?}", "bash -c :");
    for (name, command) in TYPICAL {
        judge(command)?;
        let time = median(5001, || drop(black_box(judge(command))));
        println!("{name:<16}{time:>10.1?}  {:.1}% of starting bash", 100.0 * time.div_duration_f64(shell));
        ensure!(cfg!(debug_assertions) || time < BUDGET, "{name} takes more than {BUDGET:?}");
    }
    for (name, command) in [("100 KiB", "git status; ".repeat(8500)), ("5000 deep", "echo $(".repeat(5000))] {
        let verdict = if judge(&command).is_ok() { "passes" } else { "refused" };
        println!("{name:<16}{:>10.1?}  {verdict}", median(21, || drop(black_box(judge(&command)))));
    }
    Ok(())
}
