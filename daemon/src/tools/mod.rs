//! The MCP tools, a file each. Nothing here knows the protocol: arguments in, a reply out.

mod arguments;
mod call;
mod config;
mod details;
pub mod directory;
pub mod execute;
mod input;
mod json;
mod list;
mod native;
mod outcome;
mod output;
mod plain;
mod spec;
mod stop;
mod toolset;
mod typed;

pub use arguments::RawArguments;
pub use call::Call;
pub use input::open_keyboard;
pub use json::JsonReply;
pub use native::Native;
pub use outcome::{Outcome, ReplyWhen};
pub use spec::{Effect, ToolSpec};
pub use toolset::{Calling, METADATA, Resource, Resources, RpcError, Toolset};
