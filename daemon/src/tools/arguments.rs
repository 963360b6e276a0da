//! Turns a call's JSON into a tool's arguments, or says what is wrong with it.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::text;

/// What other shell tools call our arguments.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    ("workingDir", &["cwd", "dir", "directory", "path", "workdir", "working_directory", "workingdirectory"]),
    ("command", &["cmd", "script"]),
    ("executionId", &["id", "pid", "job_id", "run_id"]),
    ("background", &["run_in_background", "is_background", "detach"]),
    ("search", &["query", "pattern", "grep", "regex"]),
    ("stdin", &["input"]),
    ("input", &["text", "stdin"]),
    ("path", &["cwd", "dir", "directory", "workingdir"]),
    ("wait", &["timeout"]),
    ("maxLines", &["limit", "lines"]),
];

/// Arguments that clients and models add to any tool, and that cannot change what it does.
const IGNORED: [&str; 2] = ["description", "wait_for_previous"];

pub struct RawArguments(pub Map<String, Value>);

impl RawArguments {
    /// `T` must deny unknown fields: ignoring `cwd` would run a command in the wrong place.
    pub fn parse<T: DeserializeOwned>(mut self) -> Result<T, String> {
        // Some clients send null for every argument that the model left out.
        self.0.retain(|name, value| !IGNORED.contains(&name.as_str()) && !value.is_null());
        let blanks: Vec<_> =
            self.0.iter().filter(|(name, value)| is_blank::<T>(name, value)).map(|it| it.0.clone()).collect();
        // A call that fills no other place means its `wait: 0`, and asks for what is new without waiting.
        if blanks != ["wait"] || !self.0["wait"].is_number() {
            self.0.retain(|name, _| !blanks.contains(name));
        }
        let mut given = Value::Object(self.0);
        loop {
            let error = match serde_path_to_error::deserialize(&given) {
                Ok(arguments) => return Ok(arguments),
                Err(error) => error,
            };
            let (message, name) = (error.inner().to_string(), error.path().to_string());
            if let Some(value) = given.get_mut(&name).filter(|_| message.starts_with("invalid type"))
                && let Some(meant) = plainly_meant(value, message.ends_with("expected a sequence"))
            {
                *value = meant;
                continue;
            }
            return Err(match (text::unknown_field(&message), message.strip_prefix("missing field ")) {
                (Some((name, known)), _) => unknown(name, &known),
                (_, Some(name)) => format!("The argument {name} is required."),
                _ => format!("Invalid argument `{name}`: {}", text::in_plain_types(&message)),
            });
        }
    }
}

/// Whether a value only fills the place of one. Some clients and models give every argument, with zero or nothing
/// in those that they have no use for. Zero is blank only where no text is wanted: as a search it is a digit.
fn is_blank<T: DeserializeOwned>(name: &str, value: &Value) -> bool {
    let takes = |sample: Value| {
        let error = T::deserialize(json!({name: sample})).err();
        error.is_none_or(|error| !error.to_string().starts_with("invalid type"))
    };
    match value {
        Value::Null | Value::Bool(_) => false,
        Value::Number(number) => number.as_f64() == Some(0.0) && (takes(json!(1)) || takes(json!([]))),
        Value::String(text) => text.is_empty() || (text == "0" && takes(json!(1)) && !takes(json!("1"))),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

/// The value that one of the wrong type plainly stands for. Models write `"30"` for 30, `"true"` for true and 10.0 for
/// 10, or a list as its JSON text or its only item, and a refusal would cost a turn.
fn plainly_meant(value: &Value, wants_list: bool) -> Option<Value> {
    match value {
        Value::String(text) if wants_list => Some(text.parse().ok().filter(Value::is_array).unwrap_or(json!([text]))),
        Value::String(text) => text.parse().ok().filter(|it: &Value| it.is_number() || it.is_boolean()),
        Value::Number(number) => {
            number.as_f64().filter(|it| number.is_f64() && it.fract() == 0.0).map(|it| (it as i64).into())
        }
        _ => None,
    }
}

fn unknown(name: &str, known: &[&str]) -> String {
    let is_other_name =
        |(ours, theirs): &&(&str, &[&str])| known.contains(ours) && theirs.contains(&&*name.to_lowercase());
    let meant = OTHER_NAMES.iter().find(is_other_name).map(|(ours, _)| *ours);
    let advice = match meant.or_else(|| text::nearest(name, known.iter().copied())) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None if known.is_empty() => "This tool takes none.".to_owned(),
        None => format!("The arguments are {}.", known.join(", ")),
    };
    format!("Unknown argument `{}`. {advice}", text::one_line(name, 60))
}
