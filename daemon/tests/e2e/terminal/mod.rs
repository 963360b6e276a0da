//! Runs on a terminal: keys, the screen, a person who attaches, and real programs.

mod attach;
mod keys;
mod programs;
mod screen;

use serde_json::{Value, json};

use crate::harness::{Client, Reply, Scratch};

/// A session with one run on a terminal.
struct Driven {
    client: Client,
    /// The reply to the call that started it.
    first: Reply,
}

impl Driven {
    /// Returns once the run has shown something that matches `until`.
    #[track_caller]
    fn start(scratch: &Scratch, command: &str, until: &str) -> Self {
        let mut client = scratch.connect(&[]);
        let first = client.run_with(command, json!({"interactive": true, "until": until}));
        first.has(" matches: ");
        Self { client, first }
    }

    fn send(&mut self, arguments: Value) -> Reply {
        self.client.call_on("send_input", &self.first, arguments)
    }

    #[track_caller]
    fn press(&mut self, keys: &[&str], until: &str) -> Reply {
        let reply = self.send(json!({"keys": keys, "until": until}));
        reply.has(" matches: ");
        reply
    }

    /// Presses keys that end the run.
    fn finish(&mut self, keys: &[&str]) -> Reply {
        self.send(json!({"keys": keys, "wait": 50}))
    }

    fn get(&mut self, arguments: Value) -> Reply {
        self.client.output(&self.first, arguments)
    }

    /// The screen, once it matches.
    #[track_caller]
    fn screen(&mut self, until: &str) -> Reply {
        let reply = self.get(json!({"screen": true, "until": until}));
        reply.has("the screen matches: ");
        reply
    }
}

/// A reply up to its first note.
fn shown(reply: &Reply) -> &str {
    let is_note = |at: &usize| {
        ["[screen", "[last screen", "[line ", "[running", "[exit", "[the screen"]
            .iter()
            .any(|note| reply.text[*at..].starts_with(note))
    };
    &reply.text[..(0..reply.text.len())
        .filter(|at| reply.text.is_char_boundary(*at))
        .find(is_note)
        .unwrap_or(reply.text.len())]
}
