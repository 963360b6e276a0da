//! What a connection offers its client: the native tools, or a dialect's.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::{Call, RawArguments, ToolSpec};
use crate::report::Reply;
use crate::session::{Scope, Session};

/// The key in a reply's `_meta` whose value the transport moves up beside `content`.
pub const METADATA: &str = "metadata";

pub trait Toolset: Send + Sync {
    fn server_name(&self) -> &'static str;

    /// What the client tells its model about this server.
    fn instructions(&self) -> Option<&'static str> {
        None
    }

    /// Whether the session must follow the client's roots before this tool is called. No dialect's original did.
    fn needs_roots(&self, _tool: &str) -> bool {
        false
    }

    /// Checks whatever needs the session, and returns warnings. Blocks.
    fn begin(&self, _: &Session) -> Result<Vec<String>, String> {
        Ok(Vec::new())
    }

    /// Blocks, to see which shells exist.
    fn list(&self, scope: &Scope) -> Vec<ToolSpec>;

    fn call<'a>(self: Arc<Self>, name: &'a str, arguments: RawArguments, call: &'a Call) -> Calling<'a>;

    fn resources(self: Arc<Self>) -> Option<Arc<dyn Resources>> {
        None
    }
}

pub type Calling<'a> = BoxFuture<'a, Result<Reply, RpcError>>;

/// Both calls block.
pub trait Resources: Send + Sync {
    fn list(&self, session: &Session) -> Result<Vec<Resource>, RpcError>;

    /// The text and its MIME type.
    fn read(&self, call: &Call, uri: &str) -> Result<(Reply, &'static str), RpcError>;
}

pub struct Resource {
    pub uri: String,
    pub name: String,
    pub mime_type: &'static str,
}

/// A JSON-RPC error, where a client expects one in place of a result.
#[derive(Debug)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
}

impl RpcError {
    /// Also the code that MCP names for an unknown tool.
    pub const INVALID_PARAMS: i32 = -32602;
}
