//! How much a reply may hold: what the owner allows, and what the client passes on to its model.

use super::Reply;

/// A reply must keep to all of these. Past any, a client would cut it where it likes, and perhaps through the run's id.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub bytes: usize,
    /// Of the text as a JSON string, with its escapes.
    pub json_bytes: usize,
    /// UTF-16 units, as JavaScript counts them.
    pub characters: usize,
    /// The same, of a reply that is an error.
    pub error_characters: usize,
    pub lines: usize,
}

impl Limit {
    pub const NONE: Self = Self {
        bytes: usize::MAX,
        json_bytes: usize::MAX,
        characters: usize::MAX,
        error_characters: usize::MAX,
        lines: usize::MAX,
    };

    pub fn within(self, bytes: usize) -> Self {
        Self { bytes: self.bytes.min(bytes), ..self }
    }

    /// A number of bytes that keeps to every limit on a success, for text of few lines and escapes.
    pub fn safe_bytes(&self) -> usize {
        self.bytes.min(self.characters).min(self.json_bytes / 2)
    }

    /// How many times over its limit the reply is, by the measure that it exceeds most. Up to 1, it fits.
    pub(super) fn load(&self, Reply { text, is_error, .. }: &Reply) -> f64 {
        let characters = if *is_error { self.characters.min(self.error_characters) } else { self.characters };
        let measures: [(usize, &dyn Fn() -> usize); 4] = [
            (self.bytes, &|| text.len()),
            (self.json_bytes, &|| serde_json::to_string(text).map_or(0, |json| json.len())),
            (characters, &|| text.encode_utf16().count()),
            (self.lines, &|| text.split('\n').count()),
        ];
        let limited = measures.into_iter().filter(|(limit, _)| *limit != usize::MAX);
        limited.map(|(limit, size)| size() as f64 / limit as f64).fold(0.0, f64::max)
    }
}
