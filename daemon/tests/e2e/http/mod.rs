//! The HTTP server, through a client that sends exactly what it is told to.

mod access;
mod api;
mod mcp;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use serde_json::Value;

use crate::harness::{PATIENCE, Scratch};

pub struct Site {
    /// Such as `127.0.0.1:41234`.
    pub address: String,
    pub token: String,
}

pub struct Answer {
    pub status: u16,
    head: String,
    body: BufReader<TcpStream>,
}

impl Site {
    /// Starts the daemon if need be.
    pub fn of(scratch: &Scratch) -> Self {
        scratch.history();
        let address = scratch.status()["http"].as_str().unwrap().trim_start_matches("http://").to_owned();
        Self { address, token: std::fs::read_to_string(scratch.state.join("token")).unwrap() }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { address: self.address.clone(), token: token.to_owned() }
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// `request` is a method and a path. HTTP/1.0, so that a body simply lasts until the connection ends.
    pub fn begin(&self, request: &str, headers: &[&str], body: &str) -> TcpStream {
        let mut lines = vec![format!("{request} HTTP/1.0"), format!("Content-Length: {}", body.len())];
        lines.extend(headers.iter().map(|header| header.to_string()));
        lines.extend((!headers.iter().any(|it| it.starts_with("Host:"))).then(|| format!("Host: {}", self.address)));
        lines.extend((!self.token.is_empty()).then(|| format!("Authorization: Bearer {}", self.token)));
        let mut stream = self.connect();
        stream.write_all(format!("{}\r\n\r\n{body}", lines.join("\r\n")).as_bytes()).unwrap();
        stream
    }

    pub fn send(&self, request: &str, headers: &[&str], body: &str) -> Answer {
        Answer::on(self.begin(request, headers, body))
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send(&format!("GET {path}"), &[], "")
    }

    pub fn post(&self, path: &str) -> Answer {
        self.send(&format!("POST {path}"), &[], "")
    }
}

impl Answer {
    pub fn on(stream: TcpStream) -> Self {
        let (mut body, mut head) = (BufReader::new(stream), String::new());
        while body.read_line(&mut head).unwrap() > 2 {}
        Self { status: head.split(' ').nth(1).expect("no answer").parse().unwrap(), head, body }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn bytes(mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.body.read_to_end(&mut bytes).unwrap();
        bytes
    }

    #[track_caller]
    pub fn text(self) -> String {
        let (status, text) = (self.status, String::from_utf8(self.bytes()).unwrap());
        assert_eq!(status, 200, "{text}");
        text
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// The message of an answer that must have this status.
    #[track_caller]
    pub fn refusal(self, status: u16) -> String {
        assert_eq!(self.status, status);
        serde_json::from_slice::<Value>(&self.bytes()).unwrap()["error"].as_str().unwrap().to_owned()
    }

    /// The name and data of the next server-sent event that has any.
    pub fn event(&mut self) -> Option<(String, Value)> {
        let (mut name, began) = (String::new(), Instant::now());
        for line in self.body.by_ref().lines().map(Result::unwrap) {
            assert!(began.elapsed() < PATIENCE, "only keep-alives came");
            match line.split_once(": ") {
                Some(("event", given)) => name = given.to_owned(),
                Some(("data", data)) if !data.is_empty() => return Some((name, serde_json::from_str(data).unwrap())),
                _ => {}
            }
        }
        None
    }
}
