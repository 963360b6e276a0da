//! Picks the dialect that a connection's flags ask for.

use std::ffi::OsString;
use std::sync::Arc;

use super::setup::Setup;
use super::{bun_terminal, mcp_run, wcli0};
use crate::config::{Conventions, Seconds};
use crate::tools::Toolset;

const NAMES: &str = "bun-terminal, wcli0 or mcp-run";
/// All three tools kill a command after 30 seconds, and call any exit code but 0 a failure.
const CONVENTIONS: Conventions = Conventions { timeout: Seconds::whole(30), knows_answers: false };
/// What `bunx`, `bun` and `npx` took before the tool's own flags.
const LAUNCHER_WORDS: [&str; 5] = ["--bun", "-y", "--yes", "run", "x"];

/// `None` without `--compat`. Blocks.
pub fn dialect(flags: &[OsString], setup: &mut Setup) -> Result<Option<Arc<dyn Toolset>>, String> {
    let (name, flags) = take_name(flags)?;
    let name = name.map(|name| name.trim().to_lowercase());
    let is_mcp_run = matches!(name.as_deref(), Some("mcp-run" | "mcp-run-bash"));
    let toolset = name.map(|name| match name.as_str() {
        "bun-terminal" | "bun-terminal-mcp" => {
            bun_terminal::set_up(&without_launcher(flags, "bun-terminal-mcp", setup), setup)
        }
        "wcli0" => wcli0::set_up(&without_launcher(flags, "wcli0", setup), setup),
        _ if is_mcp_run => mcp_run::set_up(&flags, setup),
        other => Err(format!("--compat takes {NAMES}, not {other:.40?}")),
    });
    if toolset.is_some() {
        setup.options.conventions = CONVENTIONS;
    }
    setup.warnings.extend(mcp_run::unused_variables(setup.variables, is_mcp_run));
    toolset.transpose()
}

/// Drops the words that were for `npx` or `bunx`, so that a client's entry can keep its arguments as they were.
fn without_launcher(mut flags: Vec<OsString>, package: &str, setup: &mut Setup) -> Vec<OsString> {
    let is_launchers = |flag: &&OsString| {
        let flag = flag.to_string_lossy();
        LAUNCHER_WORDS.contains(&&*flag)
            || flag.split('@').next() == Some(package)
            || (!flag.starts_with('-') && ["index.ts", "index.js"].iter().any(|script| flag.ends_with(script)))
    };
    let words: Vec<_> = flags.drain(..flags.iter().take_while(is_launchers).count()).collect();
    if !words.is_empty() {
        let words = words.join(" ".as_ref());
        setup.warn(format!("`{}` was for the old launcher, and can be removed", words.display()));
    }
    flags
}

/// The value of `--compat`, and the other arguments.
fn take_name(flags: &[OsString]) -> Result<(Option<String>, Vec<OsString>), String> {
    let (mut flags, mut name, mut others) = (flags.iter(), None, Vec::new());
    while let Some(flag) = flags.next() {
        let given = match flag.to_string_lossy().strip_prefix("--compat") {
            Some("") => flags.next().ok_or(format!("--compat takes {NAMES}"))?.to_string_lossy().into_owned(),
            Some(rest) if rest.starts_with('=') => rest[1..].to_owned(),
            _ => {
                others.push(flag.clone());
                continue;
            }
        };
        if name.replace(given).is_some() {
            return Err("--compat is given twice; a connection speaks one dialect".to_owned());
        }
    }
    Ok((name, others))
}
