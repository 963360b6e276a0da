//! `shellkeep run`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;

use super::connection::Connection;
use crate::config::Flags;
use crate::control::{Request, RunRequest};
use crate::report::Reply;
use crate::shells::Kind;

const REFUSED: u8 = 126;
/// As `env` and `timeout` have it: the trouble is ours, not the command's.
const NO_RESULT: u8 = 125;

/// Run a command, print the reply that an agent would get, and exit with the command's code
///
/// There is no timeout unless you give one, and Ctrl-C ends the command. A refusal exits 126, and a command whose
/// result is not known exits 125.
#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    flags: Flags,
    /// bash, sh, zsh, powershell, cmd, gitbash or wsl
    #[arg(long)]
    shell: Option<Kind>,
    /// Use this set of variables from the settings
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Pass this program's stdin to the command, which otherwise gets none
    #[arg(long)]
    stdin: bool,
    /// Return at once, and leave the command running
    #[arg(long)]
    background: bool,
    /// Shell text in one argument, or the words of one command
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

impl Run {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { flags, shell, profile, stdin, background, command } = self;
        let stdin = stdin.then(|| io::read_to_string(io::stdin())).transpose().context("cannot read stdin as text")?;
        let request = RunRequest { command: super::command_text(&command)?, flags, shell, profile, stdin, background };
        let reply: Reply = Connection::reach()?.ask(&Request::Run(Box::new(request)))?;
        // A reader that has gone does not change how the command ended.
        if let Some(error) = super::print(&reply.text).err().filter(|error| !super::reader_has_gone(error)) {
            let _ = writeln!(io::stderr(), "shellkeep: cannot print the reply: {error}");
            return Ok(ExitCode::from(NO_RESULT));
        }
        let field = |name| reply.meta.get(name).unwrap_or(&serde_json::Value::Null);
        Ok(ExitCode::from(match (field("exitCode").as_i64(), field("status").as_str()) {
            (Some(0), _) if reply.is_error => NO_RESULT,
            // Exit codes have 32 bits there, and `ExitCode` has 8.
            (Some(code), _) if cfg!(windows) => std::process::exit(code as i32),
            (Some(code), _) => u8::try_from(code).unwrap_or(u8::MAX),
            (None, Some("running")) if background => 0,
            (None, Some("blocked")) => REFUSED,
            (None, _) => NO_RESULT,
        }))
    }
}
