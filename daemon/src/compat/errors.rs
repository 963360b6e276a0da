//! The JSON-RPC errors of the other tools.

use crate::report::{Reply, Unreadable};
use crate::text;
use crate::tools::RpcError;

impl RpcError {
    /// With the prefix that the TypeScript SDK adds, which clients may match on.
    fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: format!("MCP error {code}: {}", Reply::error(message).text) }
    }

    pub(super) fn refused(message: impl Into<String>) -> Self {
        Self::new(-32600, message)
    }

    pub(super) fn bad_argument(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    /// Passes only for the one tool that a dialect has.
    pub(super) fn check_tool(name: &str, only: &str) -> Result<(), Self> {
        let unknown = || format!("Unknown tool {:?}. The only tool is {only}.", text::one_line(name, 60));
        if name == only { Ok(()) } else { Err(Self::bad_argument(unknown())) }
    }

    pub(super) fn internal(message: impl Into<String>) -> Self {
        Self::new(-32603, message)
    }
}

impl From<Unreadable> for RpcError {
    fn from(error: Unreadable) -> Self {
        Self::internal(error)
    }
}
