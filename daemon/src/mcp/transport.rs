//! Carries MCP as lines. Unlike `rmcp`'s own transport it answers lines that it cannot parse, bounds their length,
//! and does not let a disconnect pass for a cancellation.

use std::io;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, JsonRpcResponse, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use serde_json::Value;
use shellkeep_link::envelope::{self, Envelope, error_line};
use shellkeep_link::frame::{Frame, Framer, refusals};
use shellkeep_link::hello::{END_NOTICE, NOTICE, json_line};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::ledger::Ledger;
use super::outbox::Outbox;
use super::size::check_values;
use crate::sys::AsyncReader;
use crate::tools::METADATA;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const MAX_IN_FLIGHT: usize = 1024;

#[derive(Clone)]
struct Answers {
    outbox: Outbox,
    ledger: Arc<watch::Sender<Ledger>>,
}

impl Answers {
    fn enter(&self, entry: impl FnOnce(&mut Ledger) -> Option<Vec<u8>>) {
        self.ledger.send_modify(|ledger| entry(ledger).into_iter().for_each(|line| self.outbox.send(line)));
    }
}

pub(super) struct Lines {
    answers: Answers,
    messages: mpsc::Receiver<ClientJsonRpcMessage>,
}

impl Lines {
    /// Reading ends when `leaving` is cancelled, which it also does itself once the shim has vanished, or has sent
    /// its last request and had every answer.
    pub fn start(reader: BufReader<AsyncReader>, outbox: Outbox, max_line: usize, leaving: CancellationToken) -> Self {
        let (sender, messages) = mpsc::channel(1);
        let answers = Answers { outbox, ledger: Arc::default() };
        let listener = Listener { answers: answers.clone(), sender };
        tokio::spawn(async move {
            let watched = listener.listen(reader, max_line, &leaving).await;
            let vanished = async {
                if let Some(mut reader) = watched {
                    let _ = tokio::io::copy(&mut reader, &mut tokio::io::sink()).await;
                }
                leaving.cancel();
                std::future::pending().await
            };
            // rmcp would cancel the handlers, and a cancelled call stops its command.
            let mut ledger = listener.answers.ledger.subscribe();
            tokio::select! {
                _ = ledger.wait_for(Ledger::is_settled) => {}
                () = listener.sender.closed() => {}
                () = vanished => {}
            }
            leaving.cancel();
        });
        Self { answers, messages }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &message {
            // The shim carries a subscription on to the next daemon, so the client must not hear that it has ended.
            JsonRpcMessage::Response(JsonRpcResponse {
                result: ServerResult::SubscriptionsListenResult(_), ..
            }) => {
                return std::future::ready(Ok(()));
            }
            JsonRpcMessage::Response(response) => Some(response.id.clone()),
            JsonRpcMessage::Error(error) => error.id.clone(),
            JsonRpcMessage::Request(request) => {
                self.answers.ledger.send_modify(|ledger| ledger.ask(request.id.clone().into_json_value()));
                None
            }
            JsonRpcMessage::Notification(_) => None,
        };
        std::future::ready(encode(&message).map(|line| match id {
            Some(id) => self.answers.enter(|ledger| ledger.settle(&id.into_json_value(), Some(line))),
            None => self.answers.outbox.send(line),
        }))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// wcli0's clients read a field of the result that `rmcp` has no place for, so it travels this far inside `_meta`.
fn encode(message: &ServerJsonRpcMessage) -> io::Result<Vec<u8>> {
    let JsonRpcMessage::Response(JsonRpcResponse { result: ServerResult::CallToolResult(result), .. }) = message else {
        return json_line(message);
    };
    if !result.meta.as_ref().is_some_and(|meta| meta.0.contains_key(METADATA)) {
        return json_line(message);
    }
    let mut message = serde_json::to_value(message)?;
    let metadata = message["result"]["_meta"].as_object_mut().and_then(|meta| meta.shift_remove(METADATA));
    message["result"][METADATA] = metadata.unwrap_or_default();
    json_line(&message)
}

struct Listener {
    answers: Answers,
    sender: mpsc::Sender<ClientJsonRpcMessage>,
}

impl Listener {
    /// Returns the reader if the shim has said that it will send no more, and is still there.
    async fn listen(
        &self,
        mut reader: BufReader<AsyncReader>,
        max_line: usize,
        leaving: &CancellationToken,
    ) -> Option<BufReader<AsyncReader>> {
        let mut framer = Framer::new(max_line);
        loop {
            // What has been read is dealt with even when leaving: the shim can only resend what we never read.
            if reader.buffer().is_empty() {
                let more = async {
                    self.answers.outbox.room().await;
                    reader.fill_buf().await.is_ok_and(|bytes| !bytes.is_empty())
                };
                tokio::select! {
                    biased;
                    () = leaving.cancelled() => return None,
                    has_more = more => has_more.then_some(())?,
                }
            }
            let (taken, frame) = framer.push(reader.buffer());
            reader.consume(taken);
            match frame {
                Some(Frame::Line(line)) if line.starts_with(END_NOTICE) => return Some(reader),
                Some(Frame::Line(line)) if line[0] != NOTICE => {
                    for message in self.admit_line(&line) {
                        self.sender.send(message).await.ok()?;
                    }
                }
                Some(Frame::Refused(errors)) => self.answers.outbox.send(errors),
                _ => {}
            }
        }
    }

    fn admit_line(&self, line: &[u8]) -> Vec<ClientJsonRpcMessage> {
        let mut admitted = Vec::new();
        if let Err(problem) = check_values(line) {
            self.answers.outbox.send(refusals(&envelope::scan(line), INVALID_REQUEST, &problem));
            return admitted;
        }
        let is_batch = line.trim_ascii_start().starts_with(b"[");
        match is_batch.then(|| serde_json::from_slice::<Vec<Value>>(line).ok()).flatten().filter(|it| !it.is_empty()) {
            Some(members) => {
                let mut refused = Vec::new();
                for member in members {
                    match self.admit(member.to_string().as_bytes()) {
                        Ok(message) => admitted.extend(message),
                        Err(refusal) => refused.push(refusal),
                    }
                }
                let owed = admitted.iter().filter_map(|message| match message {
                    JsonRpcMessage::Request(request) => Some(request.id.clone().into_json_value()),
                    _ => None,
                });
                self.answers.enter(|ledger| ledger.open_batch(owed.collect(), refused));
            }
            None => match self.admit(line) {
                Ok(message) => admitted.extend(message),
                Err(refusal) => self.answers.outbox.send(refusal),
            },
        }
        admitted
    }

    /// An error is the reply that the text is owed.
    fn admit(&self, text: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Vec<u8>> {
        match serde_json::from_slice(text) {
            Ok(JsonRpcMessage::Request(request)) => {
                let (id, ledger) = (request.id.clone().into_json_value(), self.answers.ledger.borrow());
                if ledger.owed() >= MAX_IN_FLIGHT {
                    let problem =
                        format!("{MAX_IN_FLIGHT} requests are in flight on this connection, which is the limit.");
                    return Err(error_line(Some(&id), INVALID_REQUEST, &problem));
                }
                if ledger.is_owed(&id) {
                    return Err(error_line(Some(&id), INVALID_REQUEST, "A request with this id is still in flight."));
                }
                drop(ledger);
                let is_subscription = matches!(request.request, ClientRequest::SubscriptionsListenRequest(_));
                self.answers.ledger.send_modify(|ledger| ledger.owe(id, is_subscription));
                Ok(Some(JsonRpcMessage::Request(request)))
            }
            Ok(notification @ JsonRpcMessage::Notification(_)) => {
                let envelopes = envelope::scan(text);
                if envelopes.iter().any(|envelope| envelope.request().is_some()) {
                    return Err(refusals(&envelopes, INVALID_REQUEST, "An id must be a string or a whole number."));
                }
                for id in envelopes.iter().filter_map(Envelope::cancelled) {
                    self.answers.enter(|ledger| ledger.settle(id, None));
                }
                Ok(Some(notification))
            }
            // An answer that was meant for an earlier daemon would end rmcp's handshake.
            Ok(answer) => {
                let id = envelope::scan(text).pop().and_then(|envelope| envelope.id);
                let take = |ledger: &mut Ledger| id.is_some_and(|id| ledger.take_answer(&id));
                Ok(self.answers.ledger.send_if_modified(take).then_some(answer))
            }
            Err(_) => Err(match serde_json::from_slice::<Value>(text) {
                Err(error) => {
                    refusals(&envelope::scan(text), PARSE_ERROR, &format!("The line is not valid JSON: {error}."))
                }
                Ok(_) => refusals(&envelope::scan(text), INVALID_REQUEST, "The line is not a JSON-RPC 2.0 message."),
            }),
        }
    }
}
