//! How a tool describes itself. Every byte of this is read by the model in every conversation.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Effect {
    ReadOnly,
    /// Changes the session and nothing else.
    Harmless,
    /// Ends processes.
    Stops,
    /// Does whatever a command can.
    Runs,
}

#[derive(Clone, Debug, Hash, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    /// For people, where a client lists its tools or asks for approval.
    pub title: String,
    pub description: String,
    pub effect: Effect,
    /// The model should have it from the start, even in a client that hides tools behind a search.
    pub is_main: bool,
    properties: Map<String, Value>,
    required: Vec<String>,
}

impl ToolSpec {
    pub fn new(name: &str, effect: Effect, description: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            title: title_of(name),
            description: description.into(),
            effect,
            is_main: false,
            properties: Map::new(),
            required: Vec::new(),
        }
    }

    pub fn main(self) -> Self {
        Self { is_main: true, ..self }
    }

    pub fn required(mut self, name: &str, kind: &str, description: &str) -> Self {
        self.required.push(name.into());
        self.optional(name, kind, description)
    }

    /// `kind` is a JSON Schema type; an array holds strings. An empty description is left out.
    pub fn optional(mut self, name: &str, kind: &str, description: &str) -> Self {
        let mut schema = json!({"type": kind});
        if kind == "array" {
            schema["items"] = json!({"type": "string"});
        }
        if !description.is_empty() {
            schema["description"] = description.into();
        }
        self.properties.insert(name.into(), schema);
        self
    }

    /// Limits the last argument to these values.
    pub fn one_of<'a>(mut self, values: impl IntoIterator<Item = &'a str>) -> Self {
        if let Some(schema) = self.properties.values_mut().next_back() {
            schema["enum"] = values.into_iter().collect();
        }
        self
    }

    pub fn schema(&self) -> Map<String, Value> {
        let mut schema =
            Map::from_iter([("type".into(), "object".into()), ("properties".into(), json!(self.properties))]);
        schema.extend((!self.required.is_empty()).then(|| ("required".into(), json!(self.required))));
        schema
    }
}

/// `stop_command` as "Stop command".
fn title_of(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
