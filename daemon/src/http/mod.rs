//! The HTTP server, on loopback only: status, the API, the page and MCP.

mod api;
mod failure;
mod guard;
mod listen;
mod mcp;
mod page;
mod secret;
mod status;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::error_handling::HandleErrorLayer;
use axum::http::StatusCode;
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::{any, get, post};
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;
use tower::ServiceBuilder;
use tower::limit::GlobalConcurrencyLimitLayer;
use tower_http::limit::RequestBodyLimitLayer;
use tower_http::timeout::{RequestBodyTimeoutLayer, TimeoutLayer};

use crate::daemon::Daemon;
use crate::sys::Searches;
use failure::Failure;
use secret::Secret;

const REQUEST_TIME: Duration = Duration::from_secs(30);
const BODY_BYTES: usize = 16 << 10;
const REQUESTS_AT_ONCE: usize = 128;
/// How many blocking threads HTTP may take. The rest stay free for agents.
const THREADS: usize = 4;

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_POLICY),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

/// What every request shares.
struct Web {
    daemon: Arc<Daemon>,
    /// Opens the API and `/mcp`.
    token: Secret,
    /// What a browser gets for a ticket. It opens only the API, so it cannot run a command.
    page_token: Secret,
    mcp: mcp::Sessions,
    threads: Arc<Semaphore>,
    searches: Searches,
}

/// Starts serving, unless HTTP is off. When the daemon closes, `connections` finish the requests in flight.
pub async fn start(daemon: &Arc<Daemon>, connections: &TaskTracker) -> anyhow::Result<()> {
    let Some(listener) = listen::bind(daemon).await? else { return Ok(()) };
    let web = Arc::new(Web {
        daemon: Arc::clone(daemon),
        token: Secret::at(daemon.places.token()),
        page_token: Secret::at(daemon.places.state.join("page-token")),
        mcp: mcp::Sessions::new(),
        threads: Arc::new(Semaphore::new(THREADS)),
        searches: Searches::default(),
    });
    if let Err(error) = web.token.get() {
        daemon.note_problem(error.to_string());
    }
    let _ = daemon.http.set(format!("http://{}", listener.local_addr()?));
    tokio::spawn(listen::serve(listener, router(web), daemon.closing.clone(), connections.clone()));
    Ok(())
}

fn router(web: Arc<Web>) -> Router {
    let public = Router::new()
        .route("/status", get(status::status))
        .route("/healthz", get("ok\n"))
        .route("/metrics", get(status::metrics))
        .route("/login", post(guard::login))
        .merge(page::routes());
    let api = limited(api::routes()).layer(from_fn_with_state(Arc::clone(&web), guard::api));
    // A tool call has its own deadline, and the settings give its size.
    let mcp = any(mcp::answer).layer(RequestBodyTimeoutLayer::new(REQUEST_TIME));
    limited(public)
        .nest("/api", api)
        .route("/mcp", mcp)
        .fallback(Failure::no_such_path)
        .layer(from_fn(guard::local_only))
        .layer(map_response(async |response: Response| (HEADERS, response)))
        .with_state(web)
}

/// Bounds the size, number and time of requests. Each use has its own count, so that callers without the token cannot
/// crowd out those with it.
fn limited(routes: Router<Arc<Web>>) -> Router<Arc<Web>> {
    let busy = |_| async {
        Failure(StatusCode::SERVICE_UNAVAILABLE, format!("{REQUESTS_AT_ONCE} requests are under way; try again."))
    };
    routes.layer(RequestBodyLimitLayer::new(BODY_BYTES)).layer(
        ServiceBuilder::new()
            .layer(HandleErrorLayer::new(busy))
            .load_shed()
            .layer(GlobalConcurrencyLimitLayer::new(REQUESTS_AT_ONCE))
            .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, REQUEST_TIME)),
    )
}

impl Web {
    /// Does work that may have to read much, without delaying any agent.
    async fn searching<T: Send + 'static>(self: &Arc<Self>, work: impl FnOnce(&Self) -> T + Send + 'static) -> T {
        let web = Arc::clone(self);
        self.searches.run(move || work(&web)).await
    }

    /// Does blocking work off the async thread.
    async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let (web, thread) = (Arc::clone(self), Arc::clone(&self.threads).acquire_owned().await);
        let working = tokio::task::spawn_blocking(move || {
            // Held by the work and not by the request, which may be dropped first.
            let _thread = thread;
            work(&web)
        });
        working.await.map_err(|_| Failure::internal("shellkeep met an internal error, which is in its log."))?
    }
}
