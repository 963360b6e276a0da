//! The Claude Code hook: one event in, one answer out. See docs/hook.md.
//!
//! `before` may rewrite a command and `after` may replace its output. `failure` does the same for a command
//! that failed, on behalf of the shell prefix. None of them runs anything or grants anything.

mod after;
mod before;
mod calls;
mod copies;
#[cfg(unix)]
mod failure;
mod finished;
mod shorten;
#[cfg(test)]
mod tests;
mod trailer;

use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use calls::Calls;
#[cfg(unix)]
pub use failure::Failure;
pub use finished::Finished;

use crate::config::Settings;
use crate::environ::Variables;
use crate::model::RunId;

const BEFORE: &str = "PreToolUse";
const AFTER: &str = "PostToolUse";
const FAILED: &str = "PostToolUseFailure";
/// What the agent is told when no sandboxed command can start.
const PREFIX_HIDDEN: &str = "The command did not start, because the sandbox's read rules hide shellkeep's shell \
    prefix. Tell the user: they can add that file to sandbox.filesystem.allowRead, or run \
    `shellkeep install claude-hook --no-shell-prefix` and restart Claude Code.";

/// What the hook asks of the daemon.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HookRequest {
    /// Answered with the text that replaces the output, if any does.
    Shorten(Finished),
    /// The agent has read this much of a stored output, which counts against what shortening it saved.
    Fetched { id: RunId, bytes: u64 },
}

/// Everything outside the event.
pub struct Host<'a> {
    pub variables: &'a Variables,
    /// `None` unless Claude Code runs commands through our shell prefix.
    pub calls: Option<&'a Calls>,
    /// How the agent's shell can call this program.
    pub program: &'a dyn Fn() -> String,
    pub settings: &'a dyn Fn() -> Result<Arc<Settings>>,
    pub daemon: &'a dyn Fn(HookRequest) -> Result<Option<String>>,
}

pub struct Event(Value);

impl Event {
    pub fn parse(input: &[u8]) -> Result<Self> {
        let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
        serde_json::from_slice(input).map(Self).context("the event is not JSON")
    }

    /// The answer that changes nothing.
    pub fn pass_through(&self) -> Value {
        match self.name() {
            name @ (BEFORE | AFTER) => json!({"hookSpecificOutput": {"hookEventName": name}}),
            _ => json!({}),
        }
    }

    pub fn answer(&self, host: &Host) -> Result<Value> {
        let is_bash = self.0.get("tool_name").is_none_or(|name| name == "Bash");
        let Some(command) = self.0["tool_input"]["command"].as_str().filter(|_| is_bash) else {
            return Ok(self.pass_through());
        };
        let rewritten = (self.name() == BEFORE).then(|| before::rewrite(command, self.is_background(), host.variables));
        let rewritten = rewritten.flatten();
        if let Some(calls) = host.calls {
            self.record(calls, rewritten.as_deref().unwrap_or(command));
        }
        let change = match rewritten {
            Some(command) => {
                // It replaces the whole input.
                let mut input = self.0["tool_input"].clone();
                input["command"] = command.into();
                Some(("updatedInput", input))
            }
            None if self.name() == AFTER && !self.is_background() => {
                after::replacement(&self.0, command, host)?.map(|output| ("updatedToolOutput", output))
            }
            None if self.name() == FAILED && self.lacks_prefix() => Some(("additionalContext", PREFIX_HIDDEN.into())),
            None => None,
        };
        let Some((key, value)) = change else { return Ok(self.pass_through()) };
        Ok(json!({"hookSpecificOutput": {"hookEventName": self.name(), key: value}}))
    }

    /// Lets the shell prefix know whether it may shorten this command, should it fail.
    fn record(&self, calls: &Calls, command: &str) {
        let Some(id) = self.0["tool_use_id"].as_str() else { return };
        match self.name() {
            BEFORE if self.is_background() || after::must_stay_whole(command) => calls.forget(command),
            // Without the record a failure stays as it is, which is no reason to give up the rest of the answer.
            BEFORE => drop(calls.begin(id, command)),
            AFTER | FAILED => calls.end(id),
            _ => {}
        }
    }

    /// Whether the shell could not start our prefix. This hook came through it, so it is only hidden from the command.
    fn lacks_prefix(&self) -> bool {
        let lines: Vec<_> = self.0["error"].as_str().unwrap_or_default().lines().take(2).collect();
        matches!(lines[..], ["Exit code 126" | "Exit code 127", why] if why.contains("/shellkeep-prefix"))
    }

    fn name(&self) -> &str {
        let implied = if self.0["tool_response"].is_object() { AFTER } else { BEFORE };
        self.0["hook_event_name"].as_str().unwrap_or(implied)
    }

    fn is_background(&self) -> bool {
        self.0["tool_input"]["run_in_background"] == true || !self.0["tool_response"]["backgroundTaskId"].is_null()
    }
}
