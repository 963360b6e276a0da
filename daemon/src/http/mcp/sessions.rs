//! The sessions of HTTP clients, which bring no folder or environment and seldom say goodbye.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use axum::http::StatusCode;
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use tokio_util::sync::CancellationToken;

use super::UrlOptions;
use crate::compat::Channel;
use crate::environ::Variables;
use crate::http::{Failure, Web};
use crate::mcp::{self, Handler};
use crate::session::Client;
use crate::sys;

const MOST: usize = 256;
const UMASK: u32 = 0o022;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// `Mcp-Session-Id`.
    Issued(Arc<str>),
    /// `?session=`. The same name under other flags is another session.
    Named(UrlOptions),
}

#[derive(Clone)]
pub(super) struct Opened {
    pub handler: Handler,
    leaving: CancellationToken,
}

impl Opened {
    pub async fn new(web: &Arc<Web>, UrlOptions { flags, cwd, .. }: UrlOptions) -> Result<Self, Failure> {
        let flags = shlex::split(&flags.unwrap_or_default());
        let flags = flags.ok_or_else(|| Failure::bad_request("`flags` has a quote that is not closed."))?;
        let open = move |web: &Web| {
            let (mut client, flags) = (client(), flags.iter().map(Into::into).collect::<Vec<_>>());
            client.directory.extend(&cwd);
            let status = if flags.is_empty() { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::BAD_REQUEST };
            let opened = mcp::open(Arc::clone(&web.daemon), client, &flags, Channel::Http, drop);
            let opened = opened.map_err(|why| Failure(status, why))?;
            if cwd.is_some() {
                // The user has chosen it, so no root moves it.
                opened.session.memory.start_in(opened.session.memory.directory());
            }
            Ok(opened)
        };
        let mcp::Opened { session, toolset, warnings } = web.blocking(open).await?;
        warnings.iter().for_each(|warning| tracing::warn!("/mcp: {warning}"));
        let leaving = web.daemon.closing.child_token();
        Ok(Self { handler: Handler::new(session, toolset, leaving.clone()), leaving })
    }
}

/// The user at home, with the daemon's variables and the few that a login would have set.
fn client() -> Client {
    let variables: Variables = sys::login_variables().into_iter().chain(std::env::vars_os()).collect();
    Client {
        id: format!("http-{:.8}", uuid::Uuid::new_v4().to_string()),
        directory: variables.home().unwrap_or_else(std::env::temp_dir),
        variables,
        umask: UMASK,
        resources: Default::default(),
        pid: None,
        state: None,
    }
}

pub(in crate::http) struct Sessions {
    pub(super) manager: Arc<LocalSessionManager>,
    /// With the time of their last use.
    kept: Mutex<HashMap<Key, (Opened, Instant)>>,
}

impl Sessions {
    pub fn new() -> Self {
        let mut manager = LocalSessionManager::default();
        // An agent may wait for its user over a weekend, so sessions are bounded by number and not by age.
        manager.session_config.keep_alive = None;
        Self { manager: Arc::new(manager), kept: Mutex::default() }
    }

    /// Calls in a session that is ending reply at once. Otherwise `rmcp` would cancel them, and stop their commands.
    pub(super) fn touch(&self, key: &Key, is_ending: bool) -> Option<Opened> {
        let mut kept = self.kept.lock();
        if is_ending {
            kept.remove(key)?.0.leaving.cancel();
        }
        let (opened, used) = kept.get_mut(key)?;
        *used = Instant::now();
        Some(opened.clone())
    }

    pub(super) async fn named(&self, web: &Arc<Web>, given: UrlOptions) -> Result<Opened, Failure> {
        let key = Key::Named(given.clone());
        match self.touch(&key, false) {
            Some(opened) => Ok(opened),
            None => Ok(self.keep(key, Opened::new(web, given).await?).await),
        }
    }

    /// Returns the session that is kept under the key, which another request may have put there first.
    pub(super) async fn keep(&self, key: Key, opened: Opened) -> Opened {
        let (opened, stalest) = {
            let mut kept = self.kept.lock();
            let opened = kept.entry(key).or_insert((opened, Instant::now())).0.clone();
            let stalest = kept.iter().min_by_key(|(_, (_, used))| *used).filter(|_| kept.len() > MOST);
            (opened, stalest.map(|(key, _)| key.clone()))
        };
        if let Some(key) = stalest {
            self.touch(&key, true);
            if let Key::Issued(id) = key {
                let _ = self.manager.close_session(&id).await;
            }
        }
        opened
    }
}
