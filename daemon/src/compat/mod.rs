//! `--compat`: the names, units, defaults and layouts of three other tools, over the one core. See docs/migrating.md.

mod bun_terminal;
mod execute;
mod fetch_command;
mod mcp_run;
mod setup;
mod wcli0;

use std::sync::Arc;

pub use setup::{Channel, Opened, check_flags, open};
pub use wcli0::METADATA;

use crate::report::{Reply, Unreadable};
use crate::session::{Scope, Session};
use crate::text;
use crate::tools::{self, Call, RawArguments, ToolSpec};

#[derive(Clone)]
pub enum Dialect {
    Native,
    BunTerminal,
    McpRun(Arc<mcp_run::McpRun>),
    Wcli0(Arc<wcli0::Wcli0>),
}

/// A JSON-RPC error, where the other tool's clients expect one.
#[derive(Debug)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
}

pub struct Resource {
    pub uri: String,
    pub name: String,
    pub mime_type: &'static str,
}

impl Dialect {
    pub fn server_name(&self) -> &'static str {
        match self {
            Self::Native => "shellkeep",
            Self::BunTerminal => "bun-terminal-mcp",
            Self::McpRun(_) => "mcp-run-bash",
            Self::Wcli0(_) => "wcli0",
        }
    }

    /// Blocks.
    pub fn tools(&self, scope: &Scope) -> Vec<ToolSpec> {
        match self {
            Self::Native => tools::list(scope),
            Self::BunTerminal => vec![bun_terminal::spec(scope)],
            Self::McpRun(dialect) => vec![dialect.spec(scope)],
            Self::Wcli0(dialect) => dialect.tools(scope),
        }
    }

    pub async fn call(&self, name: &str, arguments: RawArguments, call: &Call) -> Result<Reply, RpcError> {
        let only = |tool| format!("Unknown tool {:?}. The only tool is {tool}.", text::one_line(name, 60));
        match self {
            Self::Native => Ok(tools::call(name, arguments, call).await),
            Self::BunTerminal if name == bun_terminal::TOOL => bun_terminal::call(call, arguments).await,
            Self::BunTerminal => Err(RpcError::bad_argument(only(bun_terminal::TOOL))),
            Self::McpRun(dialect) if name == dialect.tool => mcp_run::call(call, arguments).await,
            Self::McpRun(dialect) => Err(RpcError::bad_argument(only(&dialect.tool))),
            Self::Wcli0(dialect) => dialect.call(name, arguments, call).await,
        }
    }

    pub fn has_resources(&self) -> bool {
        matches!(self, Self::Wcli0(_))
    }

    pub async fn resources(&self, session: &Arc<Session>) -> Result<Vec<Resource>, RpcError> {
        let dialect = self.with_resources()?;
        session.blocking(move |session| dialect.resources(session)).await.map_err(RpcError::refused)
    }

    /// The text and its MIME type.
    pub async fn read_resource(&self, call: &Call, uri: String) -> Result<(Reply, &'static str), RpcError> {
        let dialect = self.with_resources()?;
        call.blocking(move |call| dialect.read_resource(call, &uri)).await.map_err(RpcError::refused)
    }

    fn with_resources(&self) -> Result<Arc<wcli0::Wcli0>, RpcError> {
        match self {
            Self::Wcli0(dialect) => Ok(Arc::clone(dialect)),
            _ => Err(RpcError { code: -32601, message: "This server has no resources.".to_owned() }),
        }
    }
}

impl RpcError {
    /// With the prefix that the TypeScript SDK adds, which clients may match on.
    fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: format!("MCP error {code}: {}", Reply::error(message).text) }
    }

    fn refused(message: impl Into<String>) -> Self {
        Self::new(-32600, message)
    }

    fn bad_argument(message: impl Into<String>) -> Self {
        Self::new(-32602, message)
    }

    fn internal(message: impl Into<String>) -> Self {
        Self::new(-32603, message)
    }
}

impl From<Unreadable> for RpcError {
    fn from(error: Unreadable) -> Self {
        Self::internal(error)
    }
}
