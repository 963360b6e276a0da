//! The examples at the end of each `--help` and man page.

use clap::Command;

/// Arguments, and what they do. An example is shown for every subcommand that its arguments start with.
const EXAMPLES: &[(&str, &str)] = &[
    ("install client claude-code", "Connect Claude Code in this project"),
    ("install client cursor -- --deny 'git push'", "Connect Cursor, with a rule"),
    ("install client codex --print", "Show the entry instead"),
    ("install claude-hook", "Shorten the output of Claude Code's own Bash tool"),
    ("install claude-hook --no-shell-prefix", "The same, but not for commands that fail"),
    ("install service", "Start the daemon now and at every login"),
    ("uninstall client cursor", "Disconnect Cursor"),
    ("run 'cargo test'", "Run a command, and see what an agent would be shown"),
    ("run --sandbox --timeout 600 -- npm ci", "Let it write only here, for ten minutes at most"),
    ("history --search 'error[E0308]'", "Find runs by their command or output"),
    ("history --status failed --since 2h", "List what has failed lately"),
    ("history --older-than 7d --delete", "Delete old runs"),
    ("output 20251125-143022-a8f3", "Print a run's whole output"),
    ("output 20251125-143022-a8f3 --follow", "Watch a run that is still going"),
    ("attach 20251125-143022-a8f3", "Type a password that a run is waiting for"),
    ("kill 20251125-143022-a8f3", "End a run"),
    ("open", "Watch what agents run, in a browser"),
    ("open --print", "Print the page's address, as for a forwarded port"),
    ("check --deny rm 'ls | xargs rm'", "Ask the rules without running anything"),
    ("compress --command make --exit-code 2 <log", "Shorten a saved log"),
    ("status --json", "Print the daemon's process id, socket and URL"),
    ("stop --all", "Leave nothing running"),
    ("doctor", "Find out why something does not work"),
    ("hook <event.json", "Try the hook on a saved event"),
    ("completions fish >~/.config/fish/completions/shellkeep.fish", "Set up fish"),
    ("man ~/.local/share/man/man1", "Install the man pages"),
];

/// The subcommands whose first example is shown by `shellkeep --help`.
const FIRST_STEPS: [&str; 6] = ["install", "run", "history", "output", "check", "doctor"];
const CLOSING: &str = "MCP clients connect through shellkeep-shim, which starts the daemon when it is needed.";

pub fn add_to(top: Command) -> Command {
    let first_steps = FIRST_STEPS.iter().filter_map(|name| examples_of(name).next());
    top.after_help(format!("{}\n{CLOSING}", table(first_steps.collect())))
        .mut_subcommands(|command| with_examples("", command))
}

fn with_examples(parents: &str, command: Command) -> Command {
    let path = format!("{parents}{}", command.get_name());
    let examples: Vec<_> = examples_of(&path).collect();
    let command = command.mut_subcommands(|inner| with_examples(&format!("{path} "), inner));
    if examples.is_empty() { command } else { command.after_help(table(examples)) }
}

fn examples_of(path: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let follows = move |arguments: &str| arguments.strip_prefix(path).is_some_and(|rest| rest.starts_with(' '));
    EXAMPLES.iter().copied().filter(move |(arguments, _)| *arguments == path || follows(arguments))
}

fn table(examples: Vec<(&str, &str)>) -> String {
    let width = examples.iter().map(|(arguments, _)| arguments.len()).max().unwrap_or(0);
    let rows = examples.iter().map(|(arguments, meaning)| format!("  shellkeep {arguments:width$}  {meaning}\n"));
    format!("Examples:\n{}", rows.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_parses() {
        for (arguments, _) in EXAMPLES {
            let words = shlex::split(&format!("shellkeep {arguments}")).unwrap();
            let words = words.into_iter().filter(|word| !word.starts_with(['<', '>']));
            crate::cli::definition().try_get_matches_from(words).expect(arguments);
        }
    }
}
