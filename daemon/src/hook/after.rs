//! PostToolUse: gathers the output, has it shortened, and gives it back in the shape that Claude Code accepts.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::shorten::{max_bytes, read, shorten};
use super::{Finished, HookRequest, Host, before, copies};
use crate::model::RunId;

/// Up to this much stderr stays in its own field. More is a log, and is shortened along with stdout.
const SHORT_STDERR: usize = 1024;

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
    // The shell prefix may have taken an exit code for a failure that Claude Code does not.
    let is_shortened = !response["returnCodeInterpretation"].is_null() && copies::is_named_in(stdout);
    if response["isImage"] == true || response["noOutputExpected"] == true || is_shortened || must_stay_whole(command) {
        return Ok(None);
    }

    let file = response["persistedOutputPath"].as_str();
    let (mut output, is_partial) = match file.map(|file| read(file.as_ref())) {
        Some(Ok(whole)) => (whole, false),
        Some(Err(error)) if !is_in_container => return Err(error),
        unread => (stdout.to_owned(), unread.is_some()),
    };
    let (max_bytes, mut stderr) = (max_bytes(host.variables), response["stderr"].as_str().unwrap_or_default());
    let joins_stderr = stderr.len() > SHORT_STDERR.min(max_bytes / 4);
    if joins_stderr {
        output += if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
        output += std::mem::take(&mut stderr);
    }
    let text = |key: &str| event[key].as_str().map(str::to_owned);
    let is_all_in_file = file.is_some() && !joins_stderr;
    let folder = results_folder(event).filter(|_| !is_all_in_file && !is_in_container);
    let finished = Finished {
        command: command.to_owned(),
        directory: text("cwd"),
        session: text("session_id"),
        milliseconds: event["duration_ms"].as_u64().and_then(|it| it.try_into().ok()).unwrap_or(0),
        is_interrupted: response["interrupted"] == true,
        // Claude Code explains the codes that it does not take for failures, such as grep's 1, but never gives them.
        exit_code: (response["interrupted"] != true && response["returnCodeInterpretation"].is_null()).then_some(0),
        output,
        marks: 0,
        file: file.map(str::to_owned),
        is_all_in_file,
        copy: folder.and_then(|folder| copies::new_path(&folder)),
        is_partial,
        may_need_rerun: is_in_container,
        max_bytes: max_bytes - stderr.len(),
        program: String::new(),
    };
    Ok(shorten(finished, host)?.map(|shown| in_place_of(response, shown, stderr)))
}

/// Whether the agent has asked for every line, or is fetching lines that were left out.
pub(super) fn must_stay_whole(command: &str) -> bool {
    before::wants_raw_output(command) || arguments_of_fetch(command).is_some() || copies::is_named_in(command)
}

/// Where Claude Code saves this session's large outputs. It deletes them with the transcript.
fn results_folder(event: &Value) -> Option<PathBuf> {
    Some(Path::new(event["transcript_path"].as_str()?.strip_suffix(".jsonl")?).join("tool-results"))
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

fn is_docker(mode: &str) -> bool {
    mode.trim().eq_ignore_ascii_case("docker")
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
