//! Turns a call's JSON into a tool's arguments, or says what is wrong with it.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::text;

/// What other shell tools call our arguments.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    ("workingDir", &["cwd", "dir", "directory", "path", "workdir", "working_directory", "workingdirectory"]),
    ("command", &["cmd", "script"]),
    ("executionId", &["id", "pid", "job_id", "run_id"]),
    ("background", &["run_in_background", "is_background", "detach"]),
    ("search", &["query", "pattern", "grep", "regex"]),
    ("stdin", &["input"]),
    ("input", &["text", "stdin", "keys"]),
    ("path", &["cwd", "dir", "directory", "workingdir"]),
    ("wait", &["timeout"]),
    ("maxLines", &["limit", "lines"]),
];

pub struct RawArguments(pub Map<String, Value>);

impl RawArguments {
    /// `T` must deny unknown fields: ignoring `cwd` would run a command in the wrong place.
    pub fn parse<T: DeserializeOwned>(mut self) -> Result<T, String> {
        // Some clients send null for every argument that the model left out.
        self.0.retain(|_, value| !value.is_null());
        let mut given = Value::Object(self.0);
        loop {
            let error = match serde_path_to_error::deserialize(&given) {
                Ok(arguments) => return Ok(arguments),
                Err(error) => error,
            };
            let (message, name) = (error.inner().to_string(), error.path().to_string());
            if let Some(value) = given.get_mut(&name).filter(|_| message.starts_with("invalid type"))
                && let Some(meant) = plainly_meant(value)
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

/// The value that one of the wrong type plainly stands for. Models write `"30"` for 30, `"true"` for true and 10.0 for
/// 10, and a refusal would cost a turn.
fn plainly_meant(value: &Value) -> Option<Value> {
    match value {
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
