//! Shortens an output and keeps the original: in history if the daemon takes it, and in a copy that the agent can read.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Finished, HookRequest, Host, copies};
use crate::environ::Variables;
use crate::redact::Secrets;

/// The longest replacement. Claude Code files away a result of over 30,000 characters, and shows only a preview of it.
const DEFAULT_MAX_BYTES: usize = 29_000;
/// Output up to this size is too short to leave anything out, so the daemon is not asked.
const SHORT_OUTPUT: usize = 140;
/// The most output that is sent to the daemon. It fits a request even if JSON spells every byte as an escape.
const LARGEST_SENT: usize = 8 << 20;
const LARGEST_FILE: u64 = 64 << 20;

/// The text that replaces the output, if any does.
pub(super) fn shorten(mut finished: Finished, host: &Host) -> Result<Option<String>> {
    let is_sent = !finished.may_need_rerun && (SHORT_OUTPUT + 1..=LARGEST_SENT).contains(&finished.output.len());
    let answer = is_sent.then(|| {
        finished.program = (host.program)();
        (host.daemon)(HookRequest::Shorten(finished.clone()))
    });
    let mut is_masked = false;
    let shown = match answer {
        Some(Ok(shown)) => shown,
        Some(Err(error)) if finished.copy.is_none() && !finished.is_all_in_file => return Err(error),
        _ => {
            // Before shortening, which could cut a secret in half and so hide it from the mask.
            if finished.output.len() > SHORT_OUTPUT {
                mask(&mut finished, host)?;
                is_masked = true;
            }
            finished.shorten(&*(host.settings)()?, None).map(|replacement| replacement.text)
        }
    };
    if let Some(copy) = finished.copy.take().filter(|copy| shown.as_ref().is_some_and(|text| text.contains(copy))) {
        if !is_masked {
            mask(&mut finished, host)?;
        }
        copies::write(Path::new(&copy), finished.output.as_bytes()).with_context(|| format!("cannot write {copy}"))?;
    }
    Ok(shown)
}

fn mask(finished: &mut Finished, host: &Host) -> Result<()> {
    if (host.settings)()?.history.mask_secrets {
        finished.mask(Secrets::of_environment(host.variables.iter()));
    }
    Ok(())
}

/// Reads a file in which Claude Code has an output.
pub(super) fn read(path: &Path) -> Result<String> {
    let read = || {
        let found = fs::metadata(path)?;
        ensure!(found.is_file() && found.len() <= LARGEST_FILE, "it is not a file of at most {LARGEST_FILE} bytes");
        Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn max_bytes(variables: &Variables) -> usize {
    size_in(variables, "MCP_RUN_COMPRESS_MAX_BYTES").unwrap_or(DEFAULT_MAX_BYTES)
}

pub(super) fn size_in(variables: &Variables, name: &str) -> Option<usize> {
    variables.text(name).and_then(|text| text.trim().parse().ok()).filter(|&bytes| bytes > 0)
}
