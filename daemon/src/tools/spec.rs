//! How a tool describes itself. Every byte of this is read by the model in every conversation.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    ReadOnly,
    /// Changes the session and nothing else.
    Harmless,
    Destructive,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    pub effect: Effect,
    properties: Map<String, Value>,
    required: Vec<String>,
}

impl ToolSpec {
    pub fn new(name: &str, effect: Effect, description: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            title: None,
            description: description.into(),
            effect,
            properties: Map::new(),
            required: Vec::new(),
        }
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
