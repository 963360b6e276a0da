//! The `shellkeep` command, a file for each subcommand.

mod attach;
mod check;
mod completions;
mod compress;
mod connection;
mod deadline;
mod display;
mod doctor;
mod examples;
mod history;
mod hook;
#[cfg(unix)]
mod hook_failure;
mod install;
mod kill;
mod man;
mod open;
mod output;
mod run;
mod serve;
mod status;
mod stop;
mod uninstall;

use std::io::{self, Write};
use std::process::{ExitCode, Termination};

use clap::{CommandFactory, FromArgMatches, Parser};

/// Gives AI agents a shell over MCP, and keeps every run
#[derive(Parser)]
#[command(name = "shellkeep", version = shellkeep_link::version())]
enum Command {
    Run(run::Run),
    History(history::History),
    Output(output::Output),
    Attach(attach::Attach),
    Kill(kill::Kill),
    Open(open::Open),
    Check(check::Check),
    Compress(compress::Compress),
    Status(status::Status),
    Serve(serve::Serve),
    Stop(stop::Stop),
    Install(install::Install),
    #[command(subcommand)]
    Uninstall(uninstall::Uninstall),
    Doctor(doctor::Doctor),
    Hook(hook::Hook),
    #[cfg(unix)]
    #[command(hide = true)]
    HookFailure(hook_failure::HookFailure),
    Completions(completions::Completions),
    Man(man::ManPages),
}

/// What the parser, the completions and the man pages are all made from.
fn definition() -> clap::Command {
    examples::add_to(Command::command())
}

pub fn main() -> ExitCode {
    // A keeper is started for every run, so it skips the argument parser.
    let mut arguments = std::env::args_os().skip(1);
    if let (Some(first), Some(folder)) = (arguments.next(), arguments.next())
        && first == "keeper"
    {
        return crate::keeper::main(folder.into()).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    match Command::from_arg_matches(&definition().get_matches()).unwrap_or_else(|error| error.exit()) {
        Command::Run(command) => exit_code(command.run()),
        Command::History(command) => exit_code(command.run()),
        Command::Output(command) => exit_code(command.run()),
        Command::Attach(command) => exit_code(command.run()),
        Command::Kill(command) => exit_code(command.run()),
        Command::Open(command) => exit_code(command.run()),
        Command::Check(command) => exit_code(command.run()),
        Command::Compress(command) => exit_code(command.run()),
        Command::Status(command) => exit_code(command.run()),
        Command::Serve(command) => exit_code(command.run()),
        Command::Stop(command) => exit_code(command.run()),
        Command::Install(command) => exit_code(command.run()),
        Command::Uninstall(command) => exit_code(command.run()),
        Command::Completions(command) => exit_code(command.run()),
        Command::Hook(command) => exit_code(command.run()),
        #[cfg(unix)]
        Command::HookFailure(command) => exit_code(command.run()),
        Command::Doctor(command) => exit_code(command.run()),
        Command::Man(command) => exit_code(command.run()),
    }
}

/// How the program ends after a subcommand. An error is printed first.
fn exit_code(outcome: anyhow::Result<impl Termination>) -> ExitCode {
    match outcome {
        Ok(ending) => ending.report(),
        Err(error) if reader_has_gone(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "shellkeep: {}", crate::text::plain(format!("{error:#}").as_bytes()));
            ExitCode::FAILURE
        }
    }
}

/// As in `shellkeep output ID | head`.
fn reader_has_gone(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints text that ends in a newline. Unlike `println!`, it does not panic on a closed pipe.
fn print(text: &str) -> anyhow::Result<()> {
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    Ok(write!(io::stdout(), "{text}{ending}")?)
}

/// One argument is shell text. Several are the words of one command.
fn command_text(words: &[String]) -> anyhow::Result<String> {
    match words {
        [text] => Ok(text.clone()),
        // Taken for a program's name, the text would not run, and would meet no rule.
        [text, next, ..] if text.contains([' ', '\n', ';', '|', '&', '<', '>']) && which::which(text).is_err() => {
            anyhow::bail!(
                "`{next}` comes after shell text: put flags before the command, and all of it in one argument"
            )
        }
        words if cfg!(windows) => crate::shells::join_plain_words(words).map_err(anyhow::Error::msg),
        words => Ok(shlex::try_join(words.iter().map(String::as_str))?),
    }
}
