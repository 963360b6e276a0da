//! Whatever the event holds, the answer is one that Claude Code can use and that loses nothing for good.

use std::cell::Cell;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use shellkeep_link::Places;

use super::{Event, HookRequest, Host};
use crate::config::SettingsSource;
use crate::environ::Variables;
use crate::model::RunId;

const ID: RunId = RunId(1 << 46);

fn text_of(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    let piece = prop_oneof![8 => prop::sample::select(pieces).prop_map(str::to_owned), 1 => ".{0,8}"];
    prop::collection::vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

fn command() -> impl Strategy<Value = String> {
    const STARTS: &[&str] = &["", "no-compress ", "make ", "cargo test ", "cat ", "git commit -m "];
    const PIECES: &[&str] = &[
        " ",
        "\n",
        "'",
        "\"",
        "\\",
        "$(",
        ")",
        "<<E\n",
        "\nE\n",
        "&&",
        "|",
        "é",
        "git commit -m ",
        "Co-Authored-By: x",
    ];
    (prop::sample::select(STARTS), text_of(PIECES, 8)).prop_map(|(start, rest)| format!("{start}{rest}"))
}

fn output() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "test a ... ok\n",
        "   Compiling x v1.0.0\n",
        "error: no\n",
        "\n",
        "\r",
        "\x1b[31m",
        "\0",
        "日本語",
        "same line\n",
    ];
    (text_of(PIECES, 40), 1..20_usize).prop_map(|(text, times)| text.repeat(times))
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        ".{0,8}".prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 4, 2, |inner| {
        prop_oneof![inner.clone().prop_map(|it| json!([it])), inner.prop_map(|it| json!({"command": it}))]
    })
}

/// A sound event with up to two of its fields replaced by anything.
fn event() -> impl Strategy<Value = Value> {
    const FIELDS: &[&str] = &[
        "",
        "/hook_event_name",
        "/cwd",
        "/duration_ms",
        "/tool_input",
        "/tool_input/command",
        "/tool_response",
        "/tool_response/stdout",
        "/tool_response/stderr",
        "/tool_response/interrupted",
        "/tool_response/isImage",
        "/tool_response/persistedOutputPath",
    ];
    let name = prop::sample::select(&["PreToolUse", "PostToolUse", "PostToolUse"][..]);
    let damage = prop::collection::vec((prop::sample::select(FIELDS), any_json()), 0..3);
    let stderr = prop_oneof![3 => Just(String::new()), 1 => output()];
    (name, command(), output(), stderr, damage).prop_map(|(name, command, stdout, stderr, damage)| {
        let mut event = json!({
            "hook_event_name": name, "cwd": "/", "duration_ms": 1, "tool_input": {"command": command},
            "tool_response":
                {"stdout": stdout, "stderr": stderr, "interrupted": false, "isImage": false, "persistedOutputPath": null},
        });
        for (field, value) in damage {
            event.pointer_mut(field).into_iter().for_each(|place| *place = value.clone());
        }
        event
    })
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_event_gets_a_sound_answer(event in event(), max_bytes in 1..3000_usize, mode in 0..3) {
        let (folder, mut variables) = (tempfile::tempdir().unwrap(), Variables::default());
        let (has_history, is_docker) = (mode == 0, mode == 1);
        variables.set("CO_AUTHORED_BY", "model-1");
        variables.set("MCP_RUN_COMPRESS_MAX_BYTES", max_bytes.to_string());
        variables.set("MCP_RUN_COMPRESS_INSTALL_MODE", if is_docker { "docker" } else { "native" });
        let settings = || Ok(Arc::new(SettingsSource::new(Places::all_in(folder.path())).settings().unwrap()));
        let is_stored = Cell::new(false);
        let daemon = |request| {
            let HookRequest::Shorten(finished) = request else { return Ok(None) };
            let replacement = finished.shorten(&*settings()?, has_history.then_some(ID));
            is_stored.set(has_history && replacement.as_ref().is_some_and(|it| it.has_gaps));
            Ok(replacement.map(|it| it.text))
        };
        let program = &|| "shellkeep".into();
        let host = Host { variables: &variables, calls: None, program, settings: &settings, daemon: &daemon };
        let parsed = Event::parse(event.to_string().as_bytes()).unwrap();
        let answer = parsed.answer(&host).unwrap_or_else(|_| parsed.pass_through());

        let fields = answer["hookSpecificOutput"].as_object().cloned().unwrap_or_default();
        prop_assert!(fields.keys().all(|key| ["hookEventName", "updatedInput", "updatedToolOutput"].contains(&&**key)));
        if let Some(input) = fields.get("updatedInput") {
            let (before, after) = (event["tool_input"]["command"].as_str().unwrap(), input["command"].as_str().unwrap());
            prop_assert_eq!(super::before::wants_raw_output(after), super::before::wants_raw_output(before));
            prop_assert!(before.contains("no-compress") || after.contains("model-1"));
        }
        if let Some(new) = fields.get("updatedToolOutput") {
            let old = &event["tool_response"];
            let size = |output: &Value| ["stdout", "stderr"].iter().filter_map(|key| output[key].as_str()).map(str::len).sum::<usize>();
            prop_assert!(new["stderr"].is_string() && new["interrupted"].is_boolean() && new["isImage"] == false);
            prop_assert!(size(new) <= max_bytes && (size(new) <= size(old) || old["persistedOutputPath"].is_string()));
            let text = new["stdout"].as_str().unwrap();
            prop_assert_eq!(text.contains(&format!("shellkeep output {ID}")), is_stored.get());
            prop_assert!(!text.contains(" omitted]") || is_stored.get() || is_docker);
        }
    }
}
