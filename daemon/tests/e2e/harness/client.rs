//! An MCP client over a shim's stdio.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::PATIENCE;

pub struct Client {
    pub shim: Child,
    pub stdin: Option<ChildStdin>,
    messages: Receiver<Value>,
    /// Messages that came while another was awaited.
    pub passed: Vec<Value>,
    stderr: Arc<Mutex<String>>,
    last_id: u64,
    /// The `_meta` of every request, which the stateless revision has in place of a handshake.
    pub meta: Option<Value>,
    /// The URIs that it gives when asked for its roots. With `None` it does not answer.
    pub roots: Option<Vec<String>>,
}

/// The last revision with a handshake, and the first without.
pub const ERAS: [&str; 2] = ["2025-11-25", STATELESS];
pub const STATELESS: &str = "2026-07-28";

#[derive(Debug)]
pub struct Reply {
    /// For a protocol error, its message.
    pub text: String,
    pub is_error: bool,
    pub meta: Value,
    pub message: Value,
}

impl Client {
    /// Starts the shim and says nothing.
    pub fn spawn(shim: &mut Command) -> Self {
        let mut shim =
            super::retry_while_busy(shim.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
        let (stdout, errors) =
            (BufReader::new(shim.stdout.take().unwrap()), BufReader::new(shim.stderr.take().unwrap()));
        let ((sender, messages), stderr) = (mpsc::channel(), Arc::new(Mutex::new(String::new())));
        std::thread::spawn(move || {
            stdout
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).expect(&line)))
        });
        let said = Arc::clone(&stderr);
        std::thread::spawn(move || {
            errors.lines().map_while(Result::ok).for_each(|line| *said.lock().unwrap() += &(line + "\n"))
        });
        Self {
            stdin: shim.stdin.take(),
            shim,
            messages,
            passed: Vec::new(),
            stderr,
            last_id: 0,
            meta: None,
            roots: None,
        }
    }

    pub fn connect(shim: &mut Command) -> Self {
        let mut client = Self::spawn(shim);
        client.initialize("2025-06-18");
        client
    }

    pub fn initialize(&mut self, revision: &str) -> Value {
        self.introduce(revision, "e2e", json!({}))
    }

    /// Returns what the server says of itself.
    pub fn introduce(&mut self, revision: &str, name: &str, capabilities: Value) -> Value {
        let info = json!({"name": name, "version": "1"});
        if revision == STATELESS {
            self.meta = Some(json!({
                "io.modelcontextprotocol/protocolVersion": revision,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
                "io.modelcontextprotocol/clientInfo": info,
            }));
            return self.request("server/discover", json!({}))["result"].clone();
        }
        let hello = json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": info});
        let answer = self.request("initialize", hello);
        self.notify("notifications/initialized", json!({}));
        answer["result"].clone()
    }

    pub fn stderr(&self) -> String {
        self.stderr.lock().unwrap().clone()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        // A shim that has ended is reported, with its stderr, by the wait that follows.
        let _ = self.stdin.as_mut().unwrap().write_all(bytes);
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_bytes(format!("{}\n", json!({"jsonrpc": "2.0", "method": method, "params": params})).as_bytes());
    }

    pub fn start(&mut self, method: &str, mut params: Value) -> u64 {
        self.meta.iter().for_each(|meta| params["_meta"] = meta.clone());
        self.last_id += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.send_bytes(format!("{request}\n").as_bytes());
        self.last_id
    }

    #[track_caller]
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.passed.iter().position(&is_wanted) {
                return self.passed.remove(index);
            }
            match self.messages.recv_timeout(PATIENCE) {
                Ok(message) if message["method"] == "roots/list" && self.roots.is_some() => self.give_roots(&message),
                Ok(message) => self.passed.push(message),
                Err(error) => panic!("no answer ({error}); the shim said: {}", self.stderr()),
            }
        }
    }

    pub fn give_roots(&mut self, request: &Value) {
        let answer = json!({"jsonrpc": "2.0", "id": request["id"], "result": self.listed_roots()});
        self.send_bytes(format!("{answer}\n").as_bytes());
    }

    fn listed_roots(&self) -> Value {
        json!({"roots": self.roots.iter().flatten().map(|uri| json!({"uri": uri})).collect::<Vec<_>>()})
    }

    #[track_caller]
    pub fn answer(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id)
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        self.answer(id)
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.start("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn finish(&mut self, id: u64) -> Reply {
        Reply::of(self.answer(id))
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let mut params = json!({"name": tool, "arguments": arguments});
        let mut answer = self.request("tools/call", params.clone());
        if let Some(questions) = answer["result"]["inputRequests"].as_object() {
            params["inputResponses"] = questions.keys().map(|key| (key.clone(), self.listed_roots())).collect();
            params["requestState"] = answer["result"]["requestState"].clone();
            answer = self.request("tools/call", params);
        }
        Reply::of(answer)
    }

    #[track_caller]
    pub fn run(&mut self, command: &str) -> Reply {
        self.run_with(command, json!({}))
    }

    #[track_caller]
    pub fn run_with(&mut self, command: &str, mut arguments: Value) -> Reply {
        arguments["command"] = command.into();
        self.call("execute_command", arguments)
    }

    /// Calls a tool that takes an `executionId`, for the run that `about` is about.
    #[track_caller]
    pub fn call_on(&mut self, tool: &str, about: &Reply, mut arguments: Value) -> Reply {
        arguments["executionId"] = about.id().into();
        self.call(tool, arguments)
    }

    #[track_caller]
    pub fn output(&mut self, about: &Reply, arguments: Value) -> Reply {
        self.call_on("get_command_output", about, arguments)
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.shim.kill();
        let _ = self.shim.wait();
    }
}

impl Reply {
    #[track_caller]
    fn of(message: Value) -> Self {
        let (result, error) = (&message["result"], &message["error"]);
        let text = result["content"][0]["text"].as_str().or(error["message"].as_str()).unwrap().to_owned();
        Self { text, is_error: result["isError"] == true || !error.is_null(), meta: result["_meta"].clone(), message }
    }

    #[track_caller]
    pub fn id(&self) -> &str {
        self.meta["executionId"].as_str().unwrap_or_else(|| panic!("no id: {self:?}"))
    }

    /// The status and exit code.
    pub fn ending(&self) -> (&str, Option<i64>) {
        (self.meta["status"].as_str().unwrap_or_default(), self.meta["exitCode"].as_i64())
    }

    /// The text of a reply that must not be an error.
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert!(!self.is_error, "{}", self.text);
        &self.text
    }

    /// The text of a reply that must be an error.
    #[track_caller]
    pub fn error(&self) -> &str {
        assert!(self.is_error, "not an error: {}", self.text);
        &self.text
    }

    #[track_caller]
    pub fn has(&self, part: &str) -> &Self {
        assert!(self.text.contains(part), "{part:?} is not in: {:.3000}", self.text);
        self
    }

    #[track_caller]
    pub fn lacks(&self, part: &str) -> &Self {
        assert!(!self.text.contains(part), "{part:?} is in: {:.3000}", self.text);
        self
    }
}
