//! `shellkeep install claude-hook`.

use super::{installed, snippet};
use crate::install::{Host, claude_hook};

/// Have Claude Code pass the output of its own Bash tool through `shellkeep hook`
#[derive(clap::Args)]
pub(super) struct ClaudeHook {}

impl ClaudeHook {
    pub fn run(self, host: &Host, print: bool) -> anyhow::Result<String> {
        let path = claude_hook::settings_path(host);
        if print {
            return Ok(snippet(&path, claude_hook::snippet(host)?));
        }
        Ok(installed(claude_hook::install(host)?, &path, "Claude Code"))
    }
}
