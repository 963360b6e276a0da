//! Asks a client for its roots.
//!
//! Up to 2025-11-25 the server sends a request, and the client says when the answer has changed. In the stateless
//! revision neither is possible, so each call is first answered with the question, and comes again with the answer.
#![allow(deprecated, reason = "MCP has nothing in place of roots yet, and clients have no other way to name a folder")]

use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

/// How long a client has to answer. One that has let this pass is not waited for again until it does answer.
const PATIENCE: Duration = Duration::from_secs(2);
/// Names our question, and marks a call that has been asked it. It grants nothing, so it needs no seal.
const QUESTION: &str = "roots";
const MOST_ROOTS: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Roots(watch::Sender<State>);

#[derive(Default)]
struct State {
    listed: Vec<PathBuf>,
    /// Counts the times that the client has said that its roots have changed.
    changes: u64,
    /// What that count was when the client was last asked.
    asked_after: Option<u64>,
    /// The end of the wait for an answer that is owed.
    due: Option<Instant>,
}

impl Roots {
    pub fn note_change(&self) {
        self.0.send_modify(|state| state.changes += 1);
    }

    /// The roots that hold for this call, or else the result that asks for them.
    pub async fn for_call(
        &self,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<Vec<PathBuf>, Box<InputRequiredResult>> {
        if context.client_capabilities().is_none_or(|capabilities| capabilities.roots.is_none()) {
            return Ok(Vec::new());
        }
        if context.protocol_version().is_some_and(|it| it.as_str() >= ProtocolVersion::V_2026_07_28.as_str()) {
            return self.ask_in_result(request);
        }
        self.ask_by_request(&context.peer);
        let (mut answers, due) = (self.0.subscribe(), self.0.borrow().due);
        if let Some(due) = due {
            let _ = timeout_at(due, answers.wait_for(|state| state.due.is_none())).await;
        }
        Ok(self.0.borrow().listed.clone())
    }

    fn ask_by_request(&self, peer: &Peer<RoleServer>) {
        let changes = self.0.borrow().changes;
        if self.0.borrow().asked_after == Some(changes) {
            return;
        }
        self.0.send_modify(|state| {
            state.asked_after = Some(changes);
            state.due.get_or_insert(Instant::now() + PATIENCE);
        });
        let (state, peer) = (self.0.clone(), peer.clone());
        tokio::spawn(async move {
            let listed = peer.list_roots().await.map(folders).unwrap_or_default();
            // The answer to an earlier question may be out of date.
            state.send_modify(|state| {
                if state.asked_after == Some(changes) {
                    (state.listed, state.due) = (listed, None);
                }
            });
        });
    }

    fn ask_in_result(&self, request: &CallToolRequestParams) -> Result<Vec<PathBuf>, Box<InputRequiredResult>> {
        let answer = request.input_responses.as_ref().and_then(|answers| answers.get(QUESTION));
        if answer.is_some() || request.request_state.as_deref() == Some(QUESTION) {
            self.0.send_modify(|state| (state.asked_after, state.due) = (Some(state.changes), None));
            return Ok(answer.and_then(|it| ListRootsResult::deserialize(it).ok()).map(folders).unwrap_or_default());
        }
        // A client that has never come back cannot, and would get nothing but questions.
        if self.0.borrow().asked_after.is_none() && self.0.borrow().due.is_some_and(|due| due < Instant::now()) {
            return Ok(Vec::new());
        }
        self.0.send_modify(|state| state.due = state.due.or(Some(Instant::now() + PATIENCE)));
        let question = (QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
        Err(InputRequiredResult::new(Some([question].into()), Some(QUESTION.to_owned())).into())
    }
}

fn folders(answer: ListRootsResult) -> Vec<PathBuf> {
    answer.roots.iter().take(MOST_ROOTS).filter_map(|root| folder(&root.uri)).collect()
}

/// `None` for a place on another machine, or that is no file. A bare path is taken as it stands.
fn folder(uri: &str) -> Option<PathBuf> {
    let Some((_, rest)) = uri.split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file")) else {
        return Some(PathBuf::from(uri)).filter(|path| path.is_absolute());
    };
    let (host, path) = rest.split_at(rest.find('/')?);
    let path = percent_decode_str(path).decode_utf8().ok()?;
    match (host, cfg!(windows)) {
        ("" | "localhost", false) => Some(PathBuf::from(&*path)),
        ("" | "localhost", true) => Some(PathBuf::from(&path[1..])),
        (_, true) => Some(PathBuf::from(format!("//{host}{path}"))),
        (_, false) => None,
    }
    .filter(|path| path.is_absolute())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_root_is_a_local_folder_or_nothing() {
        let cases: &[(&str, Option<&str>)] = if cfg!(windows) {
            &[
                ("file:///c%3A/a%20b", Some(r"c:\a b")),
                ("file://box/share/a", Some(r"\\box\share\a")),
                ("file:///a", None),
            ]
        } else {
            &[
                ("file:///a%20b/%C3%A9", Some("/a b/é")),
                ("FILE://localhost/a/", Some("/a")),
                ("/a/100%25", Some("/a/100%25")),
                ("file://box/a", None),
            ]
        };
        for (uri, path) in cases.iter().chain(&[("https://code.example/a", None), ("file://", None), ("a/b", None)]) {
            assert_eq!(folder(uri), path.map(PathBuf::from), "{uri}");
        }
    }
}
