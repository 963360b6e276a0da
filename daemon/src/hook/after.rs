//! PostToolUse: gathers the output, has it shortened, and gives it back in the shape that Claude Code accepts.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Finished, HookRequest, Host, before};
use crate::environ::Variables;
use crate::model::RunId;

/// The longest replacement. Claude Code files away a result of over 30,000 characters, and shows only a preview of it.
const DEFAULT_MAX_BYTES: usize = 29_000;
/// Output up to this size is too short to leave anything out, so the daemon is not asked.
const SHORT_OUTPUT: usize = 140;
/// Up to this much stderr stays in its own field. More is a log, and is shortened along with stdout.
const SHORT_STDERR: usize = 1024;
/// The most output that is sent to the daemon. It fits a request even if JSON spells every byte as an escape.
const LARGEST_SENT: usize = 8 << 20;
const LARGEST_FILE: u64 = 64 << 20;

pub(super) fn replacement(event: &Value, command: &str, host: &Host) -> Result<Option<Value>> {
    let response = &event["tool_response"];
    let Some(stdout) = response["stdout"].as_str() else { return Ok(None) };
    let is_in_container = host.variables.text("MCP_RUN_COMPRESS_INSTALL_MODE").is_some_and(is_docker);
    if let Some(arguments) = arguments_of_fetch(command) {
        if let Some(id) = arguments.iter().find_map(|word| run_id(word)).filter(|_| !is_in_container) {
            (host.daemon)(HookRequest::Fetched { id, bytes: stdout.len() as u64 })?;
        }
        return Ok(None);
    }
    if response["isImage"] == true || response["noOutputExpected"] == true || before::wants_raw_output(command) {
        return Ok(None);
    }

    let file = response["persistedOutputPath"].as_str();
    let (mut output, is_partial) = match file.map(read) {
        Some(Ok(whole)) => (whole, false),
        Some(Err(error)) if !is_in_container => return Err(error),
        unread => (stdout.to_owned(), unread.is_some()),
    };
    let (max_bytes, mut stderr) = (max_bytes(host.variables), response["stderr"].as_str().unwrap_or_default());
    let is_sent = !is_in_container && output.len() + stderr.len() <= LARGEST_SENT;
    let joins_stderr = stderr.len() > SHORT_STDERR.min(max_bytes / 4);
    if joins_stderr {
        output += if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
        output += std::mem::take(&mut stderr);
    }
    let text = |key: &str| event[key].as_str().map(str::to_owned);
    let mut finished = Finished {
        command: command.to_owned(),
        directory: text("cwd"),
        session: text("session_id"),
        milliseconds: event["duration_ms"].as_u64().and_then(|it| it.try_into().ok()).unwrap_or(0),
        is_interrupted: response["interrupted"] == true,
        // Claude Code explains the codes that it does not take for failures, such as grep's 1, but never gives them.
        exit_code: (response["interrupted"] != true && response["returnCodeInterpretation"].is_null()).then_some(0),
        output,
        file: file.map(str::to_owned),
        is_all_in_file: file.is_some() && !joins_stderr,
        is_partial,
        may_need_rerun: is_in_container,
        max_bytes: max_bytes - stderr.len(),
        program: String::new(),
    };
    let shown = if is_sent && finished.output.len() > SHORT_OUTPUT {
        finished.program = (host.program)();
        (host.daemon)(HookRequest::Shorten(finished))?
    } else {
        finished.shorten(&(host.settings)()?, None).map(|reply| reply.text)
    };
    Ok(shown.map(|shown| in_place_of(response, shown, stderr)))
}

/// The response with this text in place of the output. Claude Code silently ignores one that lacks any of these fields,
/// and shows a preview if a file is named.
fn in_place_of(response: &Value, stdout: String, stderr: &str) -> Value {
    let mut fields = response.as_object().cloned().unwrap_or_default();
    fields.retain(|key, _| !matches!(key.as_str(), "persistedOutputPath" | "persistedOutputSize"));
    fields.insert("stdout".into(), stdout.into());
    fields.insert("stderr".into(), stderr.into());
    fields.insert("interrupted".into(), (response["interrupted"] == true).into());
    fields.insert("isImage".into(), false.into());
    fields.into()
}

fn read(path: &str) -> Result<String> {
    let read = || {
        let found = fs::metadata(path)?;
        ensure!(found.is_file() && found.len() <= LARGEST_FILE, "it is not a file of at most {LARGEST_FILE} bytes");
        Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
    };
    read().with_context(|| format!("cannot read {path}"))
}

fn is_docker(mode: &str) -> bool {
    mode.trim().eq_ignore_ascii_case("docker")
}

fn max_bytes(variables: &Variables) -> usize {
    let given = variables.text("MCP_RUN_COMPRESS_MAX_BYTES").and_then(|text| text.trim().parse().ok());
    given.filter(|&bytes| bytes > 0).unwrap_or(DEFAULT_MAX_BYTES)
}

/// The words after `shellkeep output`, whose text must never be shortened a second time.
fn arguments_of_fetch(command: &str) -> Option<Vec<&str>> {
    let is_program = |word: &str| word.trim_end_matches(['\'', '"']).trim_end_matches(".exe").ends_with("shellkeep");
    let mut words: Vec<_> = command.split_ascii_whitespace().collect();
    let start = words.windows(2).position(|pair| is_program(pair[0]) && pair[1] == "output")?;
    Some(words.split_off(start + 2))
}

fn run_id(word: &str) -> Option<RunId> {
    word.split(|c: char| !c.is_ascii_hexdigit() && c != '-').find_map(|piece| piece.parse().ok())
}
