//! shellkeep's own set of tools.

use std::sync::Arc;

use super::{
    Call, Calling, RawArguments, RpcError, ToolSpec, Toolset, config, directory, execute, input, list, output, stop,
};
use crate::report::{News, Reply};
use crate::session::Scope;
use crate::text::{self, PushLines};

const NAMES: [&str; 9] = [
    "execute_command",
    "get_command_output",
    "list_commands",
    "send_input",
    "stop_command",
    "get_current_directory",
    "set_current_directory",
    "get_config",
    "validate_directories",
];

/// The tools whose results have their own place for the ends of the session's runs.
const LAY_OUT_NEWS: [&str; 5] = ["execute_command", "get_command_output", "send_input", "stop_command", "get_config"];

/// Codex shows only the first 250 characters, so the first two sentences must stay within them.
const INSTRUCTIONS: &str = "Use execute_command for builds, tests, servers and any command with long output: it \
    returns what matters, failures included, and keeps the rest. Use get_command_output to read, search or wait for \
    the full output instead of rerunning. list_commands finds runs of earlier sessions too. For a program that asks \
    questions or has a menu or a full screen, pass interactive and answer with send_input. stop_command ends a run.";

pub struct Native;

impl Toolset for Native {
    fn server_name(&self) -> &'static str {
        "shellkeep"
    }

    fn instructions(&self) -> Option<&'static str> {
        Some(INSTRUCTIONS)
    }

    fn needs_roots(&self, tool: &str) -> bool {
        NAMES.contains(&tool) && !matches!(tool, "get_command_output" | "send_input" | "stop_command")
    }

    fn list(&self, scope: &Scope) -> Vec<ToolSpec> {
        let mut tools = vec![execute::spec(scope), output::spec(), list::spec(), input::spec(), stop::spec()];
        tools.extend([directory::get_spec(), directory::set_spec(), config::spec()]);
        tools.extend(directory::validate_spec(scope));
        tools
    }

    fn call<'a>(self: Arc<Self>, name: &'a str, arguments: RawArguments, call: &'a Call) -> Calling<'a> {
        Box::pin(async move {
            let outcome = match name {
                "execute_command" => execute::call(call, arguments).await,
                "get_command_output" => output::call(call, arguments).await,
                "list_commands" => list::call(call, arguments).await,
                "send_input" => input::call(call, arguments).await,
                "stop_command" => stop::call(call, arguments).await,
                "get_current_directory" => directory::get(call, arguments).await,
                "set_current_directory" => directory::set(call, arguments).await,
                "get_config" => config::call(call, arguments).await,
                "validate_directories" => directory::validate(call, arguments).await,
                _ => return Err(unknown(name)),
            };
            Ok(match outcome {
                Ok(reply) if LAY_OUT_NEWS.contains(&name) => reply,
                outcome => with_news(outcome.unwrap_or_else(Reply::error), call).await,
            })
        })
    }
}

/// Adds the ends of the session's runs to a reply that is plain text. They wait for the next if this one is full.
async fn with_news(mut reply: Reply, call: &Call) -> Reply {
    let most = call.session.last_settings().map_or(0, |it| call.safe_bytes(&it));
    let fits =
        |news: &Arc<News>| reply.text.len() + news.notes().map(|note| note.len() + "\n[]".len()).sum::<usize>() <= most;
    reply.news = call.news().await.filter(fits);
    reply.news.iter().flat_map(|news| news.notes()).for_each(|note| reply.text.push_note(note));
    reply
}

fn unknown(name: &str) -> RpcError {
    let message = match text::nearest(name, NAMES) {
        Some(near) => format!("Unknown tool {name:?}. Did you mean {near}?"),
        None => format!("Unknown tool {:?}. The tools are {}.", text::one_line(name, 60), NAMES.join(", ")),
    };
    RpcError { code: RpcError::INVALID_PARAMS, message }
}
