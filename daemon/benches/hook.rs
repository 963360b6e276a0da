//! How long Claude Code waits for `shellkeep hook` on 30 KB, beside what it costs to start a shell.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const BUDGET: Duration = Duration::from_millis(15);
const OUTPUT_BYTES: usize = 30_000;
const ROUNDS: usize = 101;

fn shellkeep(home: &Path, subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shellkeep"));
    command.arg(subcommand).env("SHELLKEEP_HOME", home).env("SHELLKEEP_HTTP", "off").env("CO_AUTHORED_BY", "model-1");
    command
}

/// The time from starting the process to its end, and what it printed.
fn run(command: &mut Command, input: &str) -> Result<(Duration, String)> {
    let start = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().context("no stdin")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    Ok((start.elapsed(), String::from_utf8(output.stdout)?))
}

/// The median and the 95th percentile.
fn measure(command: &mut Command, input: &str, expected: &str) -> Result<[Duration; 2]> {
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let (time, answer) = run(command, input)?;
        ensure!(answer.contains(expected), "no {expected} in {answer:.200}");
        times.push(time);
    }
    times.sort();
    Ok([times[ROUNDS / 2], times[ROUNDS * 95 / 100]])
}

fn after(command: &str, line: impl Fn(usize) -> String) -> Value {
    let mut stdout: String = (0..OUTPUT_BYTES / 10).map(line).collect();
    stdout.truncate(OUTPUT_BYTES);
    json!({"hook_event_name": "PostToolUse", "tool_input": {"command": command}, "tool_response": {"stdout": stdout}})
}

/// What the shell prefix adds to a Bash call that succeeds, and to one that fails with 30 KB of tests.
#[cfg(unix)]
fn measure_prefix(home: &Path) -> Result<()> {
    shellkeep(home, "install").arg("claude-hook").env("CLAUDE_CONFIG_DIR", home).output()?;
    let (prefix, output) = (home.join("hooks/shellkeep-prefix"), home.join("session/tasks/call.output"));
    std::fs::create_dir_all(home.join("session/tasks"))?;
    std::fs::write(home.join("log"), (0..1000).map(|n| format!("test parser::case_{n} ... ok\n")).collect::<String>())?;
    for (name, command, expected) in [("a success", "true", ""), ("a failure", "cat log; exit 2", "in history")] {
        let event = json!({"hook_event_name": "PreToolUse", "tool_use_id": "1", "tool_input": {"command": command}});
        run(shellkeep(home, "hook").env("CLAUDE_CODE_SHELL_PREFIX", &prefix), &event.to_string())?;
        let median = |program: &Path, options: &[&str], expected: &str| {
            let mut times = Vec::new();
            for _ in 0..ROUNDS {
                let _ = std::fs::remove_file(&output);
                let (file, mut call) = (std::fs::File::create(&output)?, Command::new(program));
                call.args(options).arg(format!("eval '{command}' && pwd -P >| cwd")).current_dir(home);
                call.env("SHELLKEEP_HOME", home).env("SHELL", "bash").stderr(file.try_clone()?).stdout(file);
                let start = Instant::now();
                call.status()?;
                times.push(start.elapsed());
                ensure!(std::fs::read_to_string(&output)?.contains(expected), "no {expected} in the output");
            }
            times.sort();
            Ok(times[ROUNDS / 2])
        };
        let added = median(&prefix, &[], expected)?.saturating_sub(median("bash".as_ref(), &["-c"], "")?);
        println!("{:<24}{added:>9.1?}  more than without", format!("prefix, {name}"));
    }
    Ok(())
}

fn measure_all(home: &Path) -> Result<()> {
    let tests = after("cargo test", |n| format!("test parser::case_{n} ... ok\n"));
    let warnings =
        after("gcc -Wall *.c", |n| format!("src/part{}.c:{n}:5: warning: unused variable 'v{n}' [-Wunused]\n", n % 9));
    let file = after("cat data.csv", |n| format!("{n},{:x},{}\n", n * 2_654_435_761, n * n));
    let commit = json!({"hook_event_name": "PreToolUse", "tool_input": {"command": "git commit -am 'Fix it'"}});

    let [shell, _] = measure(Command::new("bash").args(["-c", ":"]), "", "")?;
    println!("{:<24}{shell:>9.1?}", "bash -c :");
    let (first, _) = run(&mut shellkeep(home, "hook"), &tests.to_string())?;
    println!("{:<24}{first:>9.1?}", "starting the daemon");
    let mut is_in_budget = true;
    for (name, event, mode, expected) in [
        ("a commit's trailer", &commit, "native", "updatedInput"),
        ("30 KB of tests", &tests, "native", "prints all"),
        ("30 KB of warnings", &warnings, "native", "prints all"),
        ("30 KB of a file", &file, "native", "prints all"),
        ("30 KB, without a daemon", &tests, "docker", "no-compress"),
    ] {
        let mut hook = shellkeep(home, "hook");
        let [median, high] = measure(hook.env("MCP_RUN_COMPRESS_INSTALL_MODE", mode), &event.to_string(), expected)?;
        println!("{name:<24}{median:>9.1?}  p95 {high:>7.1?}  {:.1} times bash", median.div_duration_f64(shell));
        is_in_budget &= median < BUDGET;
    }
    #[cfg(unix)]
    measure_prefix(home)?;
    ensure!(is_in_budget || cfg!(debug_assertions), "a median is over {BUDGET:?}");
    Ok(())
}

fn main() -> Result<()> {
    let home = tempfile::tempdir()?;
    let measured = measure_all(home.path());
    shellkeep(home.path(), "stop").output()?;
    measured
}
