//! The HTTP server, on loopback only.

use std::sync::Arc;

use anyhow::Context;
use axum::extract::State;
use axum::routing::get;
use axum::{Json, Router};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

use crate::config::Address;
use crate::session::{Core, Health};

/// Starts serving, unless HTTP is off. It ends when the daemon closes.
pub async fn start(core: &Arc<Core>) -> anyhow::Result<()> {
    let address = match std::env::var("SHELLKEEP_HTTP").ok().filter(|text| !text.is_empty()) {
        Some(text) => Some(text.parse().map_err(anyhow::Error::msg).context("SHELLKEEP_HTTP")?),
        None => core.settings.settings().ok().and_then(|settings| settings.http.address),
    };
    let listener = match address.unwrap_or(Address::Loopback(Address::USUAL)) {
        Address::Off => return Ok(()),
        Address::Loopback(address) => match TcpListener::bind(address).await {
            Err(_) if address == Address::USUAL => TcpListener::bind((address.ip(), 0)).await?,
            bound => bound.with_context(|| format!("cannot listen on {address}"))?,
        },
    };
    let _ = core.http.set(format!("http://{}", listener.local_addr()?));
    let router =
        Router::new().route("/status", get(status)).route("/healthz", get("ok\n")).with_state(Arc::clone(core));
    tokio::spawn(core.closing.clone().run_until_cancelled_owned(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let service = TowerToHyperService::new(router.clone());
            tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    }));
    Ok(())
}

async fn status(State(core): State<Arc<Core>>) -> Json<Option<Health>> {
    Json(tokio::task::spawn_blocking(move || core.health()).await.ok())
}
