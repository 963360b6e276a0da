//! The MCP tools, a file each. Nothing here knows the protocol: arguments in, a [`Reply`] out.

mod arguments;
mod call;
mod config;
pub mod directory;
pub mod execute;
mod input;
mod list;
mod outcome;
mod output;
pub mod render;
mod spec;
mod stop;

pub use arguments::RawArguments;
pub use call::Call;
pub use list::{describe, describe_age};
pub use outcome::{Outcome, ReplyWhen};
pub use spec::{Effect, ToolSpec};

use crate::report::Reply;
use crate::session::Scope;
use crate::text;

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

/// Blocks, to see which shells exist.
pub fn list(scope: &Scope) -> Vec<ToolSpec> {
    let mut tools = vec![execute::spec(scope), output::spec(), list::spec(), input::spec(), stop::spec()];
    tools.extend([directory::get_spec(), directory::set_spec(), config::spec()]);
    tools.extend(directory::validate_spec(scope));
    tools
}

pub async fn call(name: &str, arguments: RawArguments, call: &Call) -> Reply {
    let reply = match name {
        "execute_command" => execute::call(call, arguments).await,
        "get_command_output" => output::call(call, arguments).await,
        "list_commands" => list::call(call, arguments).await,
        "send_input" => input::call(call, arguments).await,
        "stop_command" => stop::call(call, arguments).await,
        "get_current_directory" => directory::get(call, arguments),
        "set_current_directory" => directory::set(call, arguments).await,
        "get_config" => config::call(call, arguments).await,
        "validate_directories" => directory::validate(call, arguments).await,
        _ => Err(match text::nearest(name, NAMES) {
            Some(near) => format!("Unknown tool {name:?}. Did you mean {near}?"),
            None => format!("Unknown tool {:?}. The tools are {}.", text::one_line(name, 60), NAMES.join(", ")),
        }),
    };
    reply.unwrap_or_else(Reply::error)
}
