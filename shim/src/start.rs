//! The shim's entry point. It reads only the flags that need no daemon; the daemon parses the rest.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::hello::{Hello, Purpose};
use crate::relay::{self, Daemon};
use crate::{Places, wcli0};

pub const HELP: &str = r#"Connects an MCP client's stdio to the shellkeep daemon, and starts the daemon if none is running.

Usage: shellkeep-shim [FLAGS]

Flags apply to this connection only. They can tighten the settings file's rules, never loosen them.

  --allow LIST            Run only these commands, such as "ls,cat,git status"
  --deny LIST             Never run these commands, such as "rm,git push"
  --allowed-dir DIR       Work only in this folder and below (repeatable)
  --sandbox               Let commands write only in the allowed folders (Linux)
  --no-network            Let commands make no TCP connection (Linux)
  --timeout SECONDS       End a command after this long, unless the call says otherwise [600]
  --reply-within SECONDS  Reply with the output so far after this long [50]
  --no-compress           Do not shorten logs, unless the call asks for it
  --json                  Reply with a JSON object
  --config FILE           Read further settings from this file
  --compat NAME           Stand in for bun-terminal, wcli0 or mcp-run, and take that tool's flags
  --private               Use a daemon of its own that ends with it, for a client inside a sandbox
  --debug                 Show the PATH, its source, the folder and each command on stderr
  -h, --help              Print this help
  -V, --version           Print the version

Example .mcp.json:

  {"mcpServers": {"shellkeep": {"command": "shellkeep-shim", "args": ["--deny", "git push"]}}}
"#;

pub fn main() -> ExitCode {
    match run(std::env::args_os().skip(1).collect()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "shellkeep-shim: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(flags: Vec<OsString>) -> io::Result<()> {
    let has = |name: &str| flags.iter().any(|flag| flag == name);
    if has("--help") || has("-h") {
        return write!(io::stdout(), "{HELP}{}", if wcli0::is_asked_for(&flags) { wcli0::HELP } else { "" });
    }
    if let Some(path) = wcli0::file_to_init(&flags).filter(|_| wcli0::is_asked_for(&flags)) {
        return wcli0::init_config(&path);
    }
    if has("--version") || has("-V") {
        return writeln!(io::stdout(), "shellkeep-shim {}", crate::version());
    }
    let daemon = if has("--private") { Daemon::Private } else { Daemon::Shared(Places::of_process()?) };
    relay::run(daemon, Hello::of_process(Purpose::Mcp, flags)?)
}
