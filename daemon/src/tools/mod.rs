//! The MCP tools, a file each. Nothing here knows the protocol: arguments in, a [`Reply`] out.

mod arguments;
mod config;
pub mod directory;
pub mod excerpt;
pub mod execute;
mod input;
mod list;
pub mod output;
mod reply;
pub mod scanning;
mod spec;
mod stages;
mod stop;
pub mod waiting;

use std::sync::Arc;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use arguments::{RawArguments, pattern};
pub use list::{describe, describe_age};
pub use reply::Reply;
pub use spec::{Effect, ToolSpec};

use crate::session::{Scope, Session};
use crate::text;

/// One call of a tool.
pub struct Call {
    pub session: Arc<Session>,
    /// The client no longer wants this done.
    pub cancelled: CancellationToken,
    /// The client or the daemon is going away: reply now, and stop nothing.
    pub leaving: CancellationToken,
    /// Takes the seconds waited so far.
    pub progress: Option<Box<dyn Fn(u64) + Send + Sync>>,
    pub began: Instant,
}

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
