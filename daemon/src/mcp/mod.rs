//! MCP, through `rmcp`.

mod handler;
mod ledger;
mod open;
mod outbox;
mod quirks;
mod roots;
mod size;
mod tool_list;
mod transport;
mod wire;

use std::sync::Arc;

use rmcp::ServiceExt;
use tokio::io::BufReader;

pub use handler::Handler;
pub use open::{Opened, check_flags, open};
pub use outbox::Outbox;
pub use size::check_values;
use transport::Lines;

use crate::session::Session;
use crate::sys::AsyncReader;
use crate::tools::Toolset;

/// Serves a shim until it has gone, or the daemon is closing, and every request has had its answer.
pub async fn serve(
    session: Arc<Session>,
    toolset: Arc<dyn Toolset>,
    reader: BufReader<AsyncReader>,
    outbox: Outbox,
    max_line: usize,
) {
    let leaving = session.daemon.closing.child_token();
    let transport = Lines::start(reader, outbox, max_line, leaving.clone());
    match Handler::new(session, toolset, leaving).serve(transport).await {
        Ok(service) => drop(service.waiting().await),
        Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => {}
        Err(_) => tracing::warn!("a client's MCP handshake failed"),
    }
}
