//! Who may ask: nobody by way of another site, and for anything about commands only the owner, with a token.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use serde_json::{Value, json};

use super::listen::Seat;
use super::{Failure, Web};
use crate::sys;

const UNDER_RULES: &str = "A command that runs under rules cannot use the token, which is the owner's. It can use \
    `shellkeep` or `shellkeep-shim`, which keep its rules.";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Endpoint {
    Api,
    Mcp,
}

/// Refuses a request that came by way of another site. One that points its own name at 127.0.0.1 still sends that name
/// as the Host.
pub(super) async fn local_only(request: Request, next: Next) -> Result<Response, Failure> {
    let refuse = |why: &str| Failure(StatusCode::FORBIDDEN, why.to_owned());
    let mut hosts = request.headers().get_all(header::HOST).iter().map(|host| local(host.to_str().ok()?));
    let names_other = request.uri().authority().is_some_and(|named| local(named.as_str()).is_none());
    let (Some(Some(host)), None, false) = (hosts.next(), hosts.next(), names_other) else {
        return Err(refuse("The Host must be localhost or a loopback address."));
    };
    // The port is the Host's and not the listener's, so that a forwarded port works.
    let is_own = |origin: &HeaderValue| {
        let origin = origin.to_str().ok().and_then(|origin| local(origin.strip_prefix("http://")?));
        origin.is_some_and(|origin| origin.port_u16() == host.port_u16())
    };
    if !request.headers().get_all(header::ORIGIN).iter().all(is_own) {
        return Err(refuse("Requests from another Origin are refused."));
    }
    Ok(next.run(request).await)
}

fn local(text: &str) -> Option<Authority> {
    let authority: Authority = text.parse().ok().filter(|_| !text.contains('@'))?;
    let host = authority.host().trim_matches(['[', ']']);
    let is_local = host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    is_local.then_some(authority)
}

pub(super) async fn api(State(web): State<Arc<Web>>, request: Request, next: Next) -> Result<Response, Failure> {
    let (head, body) = request.into_parts();
    admit(&web, &head, Endpoint::Api).await?;
    Ok(next.run(Request::from_parts(head, body)).await)
}

pub(super) async fn admit(web: &Arc<Web>, head: &Parts, endpoint: Endpoint) -> Result<(), Failure> {
    let refusal = || {
        let file = web.daemon.places.token();
        let how = format!("Send `Authorization: Bearer TOKEN`, with the token from {}.", file.display());
        Failure(StatusCode::UNAUTHORIZED, how)
    };
    let given = bearer(&head.headers).ok_or_else(refusal)?;
    let check = move |web: &Web| Ok(web.token.is(&given)? || (endpoint == Endpoint::Api && web.page_token.is(&given)?));
    if !web.blocking(check).await? {
        return Err(refusal());
    }
    if let Some(seat) = head.extensions.get::<Arc<Seat>>().filter(|seat| !seat.is_reserved()) {
        let Seat { client, server, .. } = **seat;
        web.blocking(move |web| check_is_outside_rules(web, client, server)).await?;
        seat.reserve();
    }
    Ok(())
}

/// Refuses a connection that comes from a run under rules, since any command can read the token's file. Blocks.
fn check_is_outside_rules(web: &Web, client: SocketAddr, server: SocketAddr) -> Result<(), Failure> {
    let restricted = web.daemon.runs.live().into_iter().filter(|run| run.header.grant.is_restricted());
    let keepers: Vec<_> = restricted.map(|run| run.header.keeper_pid).collect();
    if !keepers.is_empty() && sys::may_connect_from_below(&keepers, client, server) {
        return Err(Failure(StatusCode::FORBIDDEN, UNDER_RULES.to_owned()));
    }
    Ok(())
}

/// Trades a ticket from `shellkeep open` for the page's token. Not a cookie, which every port of this host would get.
pub(super) async fn login(State(web): State<Arc<Web>>, headers: HeaderMap) -> Result<Json<Value>, Failure> {
    if !bearer(&headers).is_some_and(|ticket| web.daemon.tickets.redeem(&ticket)) {
        return Err(Failure(StatusCode::UNAUTHORIZED, "This link has been used or has expired.".to_owned()));
    }
    web.blocking(|web| Ok(Json(json!({"token": web.page_token.get()?})))).await
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned())
}
