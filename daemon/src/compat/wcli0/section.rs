//! Reads one object of `config.json` key by key, so that every key that nothing asked for can be named.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use crate::text;

pub struct Section<'a> {
    /// With a dot at its end, unless it is the top.
    path: String,
    entries: Map<String, Value>,
    asked: Vec<&'static str>,
    warnings: &'a RefCell<Vec<String>>,
}

impl<'a> Section<'a> {
    pub fn top(entries: Map<String, Value>, warnings: &'a RefCell<Vec<String>>) -> Self {
        Self { path: String::new(), entries, asked: Vec::new(), warnings }
    }

    /// In any letter case. `null` counts as no value.
    fn take(&mut self, key: &'static str) -> Option<Value> {
        self.asked.push(key);
        let written = self.entries.keys().find(|written| written.trim().eq_ignore_ascii_case(key))?.clone();
        self.entries.shift_remove(&written).filter(|value| !value.is_null())
    }

    fn read<T>(
        &mut self,
        key: &'static str,
        kind: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, String> {
        // The value is not quoted: a profile's may hold a secret.
        self.take(key)
            .map(|value| read(&value).ok_or_else(|| self.problem(key, &format!("must be {kind}"))))
            .transpose()
    }

    pub fn problem(&self, key: &str, problem: &str) -> String {
        format!("{}{key} {problem}", self.path)
    }

    pub fn warn(&self, key: &str, problem: &str) {
        self.warnings.borrow_mut().push(self.problem(key, problem));
    }

    pub fn flag(&mut self, key: &'static str) -> Result<Option<bool>, String> {
        self.read(key, "true or false, without quotes", Value::as_bool)
    }

    pub fn text(&mut self, key: &'static str) -> Result<Option<String>, String> {
        self.read(key, "text in quotes", |value| Some(value.as_str()?.trim().to_owned()))
    }

    pub fn texts(&mut self, key: &'static str) -> Result<Option<Vec<String>>, String> {
        let entries = |value: &Value| value.as_array()?.iter().map(|it| it.as_str().map(str::to_owned)).collect();
        self.read(key, r#"a list such as ["a", "b"]"#, entries)
    }

    pub fn number(&mut self, key: &'static str, range: RangeInclusive<u64>) -> Result<Option<u64>, String> {
        let kind = format!("a whole number from {} to {}, without quotes", range.start(), range.end());
        let whole = |value: &Value| value.as_f64().filter(|it| it.fract() == 0.0 && *it >= 0.0).map(|it| it as u64);
        self.read(key, &kind, |value| whole(value).filter(|number| range.contains(number)))
    }

    pub fn object(&mut self, key: &'static str) -> Result<Option<Map<String, Value>>, String> {
        self.read(key, "an object", |value| value.as_object().cloned())
    }

    pub fn optional_section(&mut self, key: &'static str) -> Result<Option<Self>, String> {
        Ok(self.object(key)?.map(|entries| self.inner(key, entries)))
    }

    pub fn section(&mut self, key: &'static str) -> Result<Self, String> {
        Ok(self.optional_section(key)?.unwrap_or_else(|| self.inner(key, Map::new())))
    }

    pub fn inner(&self, key: &str, entries: Map<String, Value>) -> Self {
        Self { path: format!("{}{key}.", self.path), entries, asked: Vec::new(), warnings: self.warnings }
    }
}

impl Drop for Section<'_> {
    fn drop(&mut self) {
        // JSON has no comments, so people write `_comment` and `$schema`.
        for (key, _) in self.entries.iter().filter(|(key, value)| !key.starts_with(['_', '$', '/']) && !value.is_null())
        {
            let advice = match text::nearest(key, self.asked.iter().copied()) {
                Some(near) if near.eq_ignore_ascii_case(key.trim()) => format!("it repeats {near}"),
                Some(near) => format!("did you mean {near}?"),
                None => format!("the keys here are {}", self.asked.join(", ")),
            };
            self.warn(key, &format!("is not a setting and has no effect; {advice}"));
        }
    }
}
