//! `shellkeep install claude-hook`.

use std::io::{self, Write};

use super::{installed, snippet};
use crate::install::{Host, claude_hook};

/// Have Claude Code pass the output of its own Bash tool through `shellkeep hook`
#[derive(clap::Args)]
pub(super) struct ClaudeHook {
    /// Do not set CLAUDE_CODE_SHELL_PREFIX, without which failing commands are not shortened
    #[arg(long)]
    no_shell_prefix: bool,
}

impl ClaudeHook {
    pub fn run(self, host: &Host, print: bool) -> anyhow::Result<String> {
        let path = claude_hook::settings_path(host);
        if print {
            if !self.no_shell_prefix {
                writeln!(
                    io::stderr(),
                    "The shell prefix is not shown, since it needs a script that installing writes."
                )?;
            }
            return Ok(snippet(&path, claude_hook::snippet(host)?));
        }
        let done = claude_hook::install(host, !self.no_shell_prefix)?;
        Ok([vec![installed(done.outcome, &path, "Claude Code")], done.notes].concat().join("\n"))
    }
}
