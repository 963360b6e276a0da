//! MCP over Streamable HTTP. `rmcp` speaks the protocol; this decides who may, and in which session.

mod sessions;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) use sessions::Sessions;
use sessions::{Key, Opened};

use super::guard::{self, Endpoint};
use super::{Failure, Web};

const OFF: &str = "MCP over HTTP is off. To turn it on, set `mcp = true` under [http] in the settings.";
const FORGETS: &str = "This connection has no session, so nothing would last until the next call. Pass workingDir \
    with each command, or have the user add ?session=NAME to the server's URL.";

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
struct UrlOptions {
    /// Names a session, since the stateless revision has none of its own.
    session: Option<String>,
    /// The shim's flags, quoted as for a shell.
    flags: Option<String>,
    /// Where a shim would have been started.
    cwd: Option<PathBuf>,
}

pub(super) async fn answer(State(web): State<Arc<Web>>, request: Request) -> Result<Response, Failure> {
    let (head, body) = request.into_parts();
    let settings = web.blocking(|web| Ok(web.daemon.settings.settings())).await?;
    if settings.as_ref().is_ok_and(|settings| !settings.http.mcp) {
        return Err(Failure(StatusCode::NOT_FOUND, OFF.to_owned()));
    }
    guard::admit(&web, &head, Endpoint::Mcp).await?;
    let limit = settings.map_err(|why| Failure(StatusCode::SERVICE_UNAVAILABLE, why))?.limits.request_bytes.count();
    let Query(given) = Query::<UrlOptions>::try_from_uri(&head.uri)?;
    let body = to_bytes(body, limit).await.map_err(|_| {
        let why = format!("The request broke off, or is over the limit of {limit} bytes (limits.request_bytes).");
        Failure(StatusCode::PAYLOAD_TOO_LARGE, why)
    })?;
    crate::mcp::check_values(&body).map_err(|why| Failure(StatusCode::PAYLOAD_TOO_LARGE, why))?;
    // What is wrong with a message is for `rmcp` to say.
    let message: Value = serde_json::from_slice(&body).unwrap_or_default();
    let is_call = message["method"] == "tools/call" && !message["id"].is_null();

    let is_stateless = message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].is_string();
    let opened = match (issued(&head.headers), &given.session) {
        _ if message["method"] == "initialize" => Some(Opened::new(&web, given).await?),
        (Some(key), _) if !is_stateless => {
            web.mcp.touch(&key, head.method == Method::DELETE);
            None
        }
        (_, Some(_)) => Some(web.mcp.named(&web, given).await?),
        _ if is_call && needs_memory(&message["params"]) => {
            let result = CallToolResult::error(vec![ContentBlock::text(FORGETS)]);
            return Ok(Json(json!({"jsonrpc": "2.0", "id": message["id"], "result": result})).into_response());
        }
        _ => Some(Opened::new(&web, given).await?),
    };
    drop(message);

    let handler = opened.as_ref().map(|opened| opened.handler.clone());
    let service = StreamableHttpService::new(
        move || handler.clone().ok_or_else(|| io::Error::other("the session has its handler already")),
        Arc::clone(&web.mcp.manager),
        // The Host has been checked. The token that would cancel every call, and so stop its command, is never used.
        StreamableHttpServerConfig::default().disable_allowed_hosts().with_max_request_body_bytes(limit),
    );
    let response = service.handle(Request::from_parts(head, Body::from(body))).await.map(Body::new);
    if let Some((key, opened)) = issued(response.headers()).zip(opened) {
        web.mcp.keep(key, opened).await;
    }
    // When the daemon closes a call replies by itself, but a stream of notifications would never end.
    let closing = web.daemon.closing.clone().cancelled_owned();
    Ok(if is_call { response } else { response.map(|it| Body::from_stream(it.into_data_stream().take_until(closing))) })
}

fn issued(headers: &HeaderMap) -> Option<Key> {
    Some(Key::Issued(headers.get("mcp-session-id")?.to_str().ok()?.into()))
}

/// Whether a call only makes sense in a session. Pretending to have moved would run the next command in the wrong
/// place.
fn needs_memory(call: &Value) -> bool {
    call["name"] == "set_current_directory" || call["arguments"]["persist"] == true
}
