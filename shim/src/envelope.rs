//! Finds the id and method of JSON-RPC messages without parsing them.
//!
//! A JSON parser will not do: a request that is malformed, or too long to keep, is still owed an answer
//! under its id, and some clients put the id last.

use serde_json::{Value, json};

/// Ids and methods longer than this are not tracked.
const MAX_TOKEN: usize = 1024;
const MAX_BATCH: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Envelope {
    pub id: Option<Value>,
    pub method: Option<String>,
    /// `params.requestId`, which a cancellation has.
    pub request_id: Option<Value>,
}

impl Envelope {
    /// The id under which an answer is owed.
    pub fn request(&self) -> Option<&Value> {
        self.id.as_ref().filter(|_| self.method.is_some())
    }

    /// The request that this message cancels.
    pub fn cancelled(&self) -> Option<&Value> {
        self.request_id.as_ref().filter(|_| self.method.as_deref() == Some("notifications/cancelled"))
    }
}

/// The messages of one line: one, or several in a batch.
pub fn scan(line: &[u8]) -> Vec<Envelope> {
    let mut scanner = Scanner::default();
    scanner.feed(line);
    scanner.finish()
}

/// A JSON-RPC error, as a line. An unknown id is left out: MCP allows no null there, and its SDKs reject one.
pub fn error_line(id: Option<&Value>, code: i32, message: &str) -> Vec<u8> {
    let mut error = json!({"jsonrpc": "2.0", "error": {"code": code, "message": message}});
    if let Some(id) = id {
        error["id"] = id.clone();
    }
    format!("{error}\n").into_bytes()
}

#[derive(Default)]
pub struct Scanner {
    found: Vec<Envelope>,
    in_batch: bool,
    /// 1 among a message's own keys.
    depth: usize,
    in_string: bool,
    escaped: bool,
    key: Vec<u8>,
    token: Vec<u8>,
}

impl Scanner {
    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                self.keep(byte);
                continue;
            }
            match byte {
                b'[' if self.depth == 0 && !self.in_batch && self.found.is_empty() => self.in_batch = true,
                b'{' | b'[' => {
                    if self.depth == 0 && self.found.len() < MAX_BATCH {
                        self.found.push(Envelope::default());
                    }
                    self.depth += 1;
                    self.key.clear();
                    self.token.clear();
                }
                b'}' | b']' => {
                    self.end_value();
                    self.depth = self.depth.saturating_sub(1);
                }
                b',' => self.end_value(),
                b':' => {
                    std::mem::swap(&mut self.key, &mut self.token);
                    self.token.clear();
                }
                _ if byte.is_ascii_whitespace() => {}
                _ => {
                    self.in_string = byte == b'"';
                    self.keep(byte);
                }
            }
        }
    }

    pub fn finish(mut self) -> Vec<Envelope> {
        self.end_value();
        self.found
    }

    fn keep(&mut self, byte: u8) {
        if self.token.len() <= MAX_TOKEN {
            self.token.push(byte);
        }
    }

    fn end_value(&mut self) {
        let value = || serde_json::from_slice::<Value>(&self.token).ok().filter(|_| self.token.len() <= MAX_TOKEN);
        let id = || value().filter(|id| id.is_string() || id.is_number());
        match (self.found.last_mut(), self.depth, &self.key[..]) {
            (Some(message), 1, b"\"id\"") => message.id = id(),
            (Some(message), 1, b"\"method\"") => {
                message.method = Some(value().as_ref().and_then(Value::as_str).unwrap_or_default().to_owned());
            }
            (Some(message), 2, b"\"requestId\"") => message.request_id = id(),
            _ => {}
        }
        self.key.clear();
        self.token.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(line: &[u8]) -> Vec<Option<Value>> {
        scan(line).into_iter().map(|message| message.id).collect()
    }

    #[test]
    fn finds_the_id_wherever_it_is() {
        assert_eq!(ids(br#"{"id":7,"method":"ping"}"#), [Some(json!(7))]);
        assert_eq!(ids(br#"{"params":{"id":1,"a":"\"id\":2}"}, "id" : "x\"y"}"#), [Some(json!("x\"y"))]);
        assert_eq!(ids(br#"[{"id":1},{"method":"m"},{"id":2}]"#), [Some(json!(1)), None, Some(json!(2))]);
    }

    #[test]
    fn finds_the_id_of_a_broken_message() {
        assert_eq!(ids(b"{\"params\":{\"a\":\"\xff\\ud800\"},\"id\":3}"), [Some(json!(3))]);
        assert_eq!(ids(br#"{"id":4,"params":{"a":"#), [Some(json!(4))]);
        assert_eq!(ids(b"not json"), []);
    }

    #[test]
    fn finds_what_a_cancellation_cancels() {
        let found = scan(br#"{"method":"notifications/cancelled","params":{"requestId":9}}"#);
        assert_eq!((found[0].request(), found[0].cancelled()), (None, Some(&json!(9))));
    }
}
