//! The listener and its connections, none of which can be held open for nothing.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Context;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::Layer;

use crate::config::Address;
use crate::daemon::Daemon;

const CONNECTIONS: usize = 512;
/// How long to wait for a request's head, and so also between requests.
const HEAD_TIME: Duration = Duration::from_secs(10);
const HEAD_BYTES: usize = 64 << 10;
/// How long to wait for a client that has stopped reading.
const STALL_TIME: Duration = Duration::from_secs(60);
const AFTER_ACCEPT_ERROR: Duration = Duration::from_millis(250);

/// Binds the address, or else a free port: one that is taken must not keep the daemon from running commands.
pub(super) async fn bind(daemon: &Daemon) -> anyhow::Result<Option<TcpListener>> {
    let settings = daemon.settings.settings().map(|settings| settings.http).unwrap_or_default();
    let chosen = match std::env::var("SHELLKEEP_HTTP").ok().filter(|text| !text.is_empty()) {
        Some(text) => Some(Address::try_from(text).map_err(anyhow::Error::msg).context("SHELLKEEP_HTTP")?),
        None => settings.address,
    };
    let Address::Loopback(address) = chosen.unwrap_or(Address::Loopback(Address::USUAL)) else { return Ok(None) };
    let error = match TcpListener::bind(address).await {
        Ok(listener) => return Ok(Some(listener)),
        Err(error) => error,
    };
    let other = TcpListener::bind((address.ip(), 0)).await.ok();
    let trouble = format!("HTTP cannot listen on {address} ({error})");
    let remedy = "mend that or choose another address, then run `shellkeep stop`";
    match other.as_ref().map(TcpListener::local_addr).transpose()? {
        // Nothing is known to count on the usual port.
        Some(_) if chosen.is_none() && !settings.mcp => {}
        Some(other) => daemon.note_problem(format!("{trouble}, and uses {other} for now; {remedy}")),
        None => daemon.note_problem(format!("{trouble}, and is off; {remedy}")),
    }
    Ok(other)
}

/// A connection's addresses, and its place. Until it has shown a token, it loses that to a newcomer when all are taken.
pub(super) struct Seat {
    pub client: SocketAddr,
    pub server: SocketAddr,
    is_reserved: AtomicBool,
    lost: CancellationToken,
}

impl Seat {
    pub fn reserve(&self) {
        self.is_reserved.store(true, Ordering::Relaxed);
    }

    pub fn is_reserved(&self) -> bool {
        self.is_reserved.load(Ordering::Relaxed)
    }
}

/// Oldest first.
#[derive(Default)]
struct Seats(VecDeque<Weak<Seat>>);

impl Seats {
    fn take(&mut self, stream: &TcpStream) -> Option<Arc<Seat>> {
        let (client, server) = (stream.peer_addr().ok()?, stream.local_addr().ok()?);
        self.0.retain(|seat| seat.strong_count() > 0);
        if self.0.len() >= CONNECTIONS {
            let is_open = |seat: &Weak<Seat>| seat.upgrade().is_some_and(|it| !it.is_reserved());
            let oldest = self.0.iter().position(is_open)?;
            self.0.remove(oldest)?.upgrade()?.lost.cancel();
        }
        let seat = Arc::new(Seat { client, server, is_reserved: false.into(), lost: CancellationToken::new() });
        self.0.push_back(Arc::downgrade(&seat));
        Some(seat)
    }
}

pub(super) async fn serve(listener: TcpListener, router: Router, closing: CancellationToken, tasks: TaskTracker) {
    let mut seats = Seats::default();
    while let Some(accepted) = closing.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, _)) => {
                if let Some(seat) = seats.take(&stream) {
                    tasks.spawn(converse(stream, router.clone(), seat, closing.clone()));
                }
            }
            Err(error) => {
                tracing::warn!("cannot accept an HTTP connection: {error}");
                tokio::time::sleep(AFTER_ACCEPT_ERROR).await;
            }
        }
    }
}

async fn converse(stream: TcpStream, router: Router, seat: Arc<Seat>, closing: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(STALL_TIME));
    let service = TowerToHyperService::new(Extension(Arc::clone(&seat)).layer(router));
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIME)
        .max_buf_size(HEAD_BYTES)
        .serve_connection(TokioIo::new(Box::pin(stream)), service);
    tokio::pin!(connection);
    tokio::select! {
        _ = &mut connection => {}
        () = seat.lost.cancelled() => {}
        // A tool call in flight must get its reply, since dropping it would count as cancelling it.
        () = closing.cancelled() => if seat.is_reserved() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        },
    }
}
