//! Answers MCP requests with the tools.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CancelledNotificationParam, ErrorCode, Implementation,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, RequestId, Resource, ResourceContents, ServerCapabilities, ServerConfig,
    SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::quirks::Quirks;
use super::roots::Roots;
use super::tool_list::ToolList;
use super::wire::{error, result, tool};
use crate::report::{Delivery, Reply, deliver};
use crate::session::Session;
use crate::text;
use crate::tools::{Call, RawArguments, Resources, RpcError, Toolset};

const PROGRESS_EVERY: Duration = Duration::from_secs(2);
/// How many replies are remembered, in case a cancellation crosses one.
const RECENT_REPLIES: usize = 64;
const PANICKED: &str = "shellkeep met an internal error, which is in its log. A command that had started goes on: \
    find it with list_commands.";

#[derive(Clone)]
pub struct Handler {
    session: Arc<Session>,
    toolset: Arc<dyn Toolset>,
    leaving: CancellationToken,
    roots: Roots,
    tools: Arc<ToolList>,
    is_initialized: Arc<AtomicBool>,
    delivered: Arc<Mutex<VecDeque<(RequestId, Delivery)>>>,
}

impl Handler {
    pub fn new(session: Arc<Session>, toolset: Arc<dyn Toolset>, leaving: CancellationToken) -> Self {
        let tools = ToolList::new(Arc::clone(&session), Arc::clone(&toolset));
        Self {
            session,
            toolset,
            leaving,
            roots: Roots::default(),
            tools,
            is_initialized: Arc::default(),
            delivered: Arc::default(),
        }
    }

    fn resources(&self) -> Result<Arc<dyn Resources>, ErrorData> {
        let none = || ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "This server has no resources.", None);
        Arc::clone(&self.toolset).resources().ok_or_else(none)
    }

    fn begin_call(&self, context: &RequestContext<RoleServer>) -> (Call, Quirks) {
        let quirks = Quirks::of(context, &self.session.client.variables);
        let (session, leaving) = (Arc::clone(&self.session), self.leaving.clone());
        let client = context.client_info().map(|client| text::one_line(&client.name, 64)).filter(|it| !it.is_empty());
        let (cancelled, limit) = (context.ct.clone(), quirks.limit);
        (Call { session, cancelled, leaving, began: Instant::now(), limit, client }, quirks)
    }

    /// Records a reply that is about to be sent. A cancelled request's is not sent.
    fn deliver(&self, reply: &mut Reply, context: &RequestContext<RoleServer>, quirks: Quirks) {
        if !context.ct.is_cancelled()
            && let Some(delivery) = deliver(&self.session, reply)
            && !quirks.cancels_answered_calls
        {
            let mut delivered = self.delivered.lock();
            delivered.push_front((context.id.clone(), delivery));
            delivered.truncate(RECENT_REPLIES);
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build();
        capabilities.resources = self.resources().ok().map(|_| Default::default());
        let server = Implementation::new(self.toolset.server_name(), shellkeep_link::version());
        let mut info = ServerConfig::new(capabilities).with_server_info(server);
        info.instructions = self.toolset.instructions().map(str::to_owned);
        info
    }

    /// Up to 2025-11-25, every client is told when the tools change.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        if context.peer.peer_info().is_none() || self.is_initialized.swap(true, Ordering::Relaxed) {
            return;
        }
        let (tools, leaving, peer) = (Arc::clone(&self.tools), self.leaving.clone(), context.peer);
        tokio::spawn(
            async move { leaving.run_until_cancelled(tools.follow(|| peer.notify_tool_list_changed())).await },
        );
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    /// In the stateless revision, only a client that listens is told.
    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        tokio::select! {
            () = self.tools.follow(|| subscription.sink().notify_tool_list_changed()) => {}
            () = subscription.cancelled() => {}
            () = self.leaving.cancelled() => {}
        }
        Ok(())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let internal = |message| RpcError { code: ErrorCode::INTERNAL_ERROR.0, message };
        let specs = survive(async { self.tools.list().await.map_err(internal) }).await?;
        Ok(ListToolsResult::with_all_items(specs.iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (call, quirks) = self.begin_call(&context);
        if self.toolset.needs_roots(&request.name) {
            match self.roots.for_call(&request, &context).await {
                Ok(roots) if self.session.knows_roots(&roots) => {}
                Ok(roots) => self.session.blocking(|session| session.follow_roots(roots)).await,
                Err(question) => return Ok((*question).into()),
            }
        }
        let calling =
            Arc::clone(&self.toolset).call(&request.name, RawArguments(request.arguments.unwrap_or_default()), &call);
        let reply = tokio::select! {
            reply = AssertUnwindSafe(calling).catch_unwind() => reply.unwrap_or_else(|_| Ok(Reply::error(PANICKED))),
            never = send_progress(&context, call.began) => never,
        };
        self.tools.compare_settings();
        let mut reply = reply.map_err(error)?;
        self.deliver(&mut reply, &context, quirks);
        Ok(result(reply).into())
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.roots.note_change();
    }

    /// A client ignores the reply to a request that it has cancelled, even one that was already on its way.
    async fn on_cancelled(&self, cancelled: CancelledNotificationParam, _: NotificationContext<RoleServer>) {
        let delivered = self.delivered.lock();
        let crossed = delivered.iter().find(|(id, _)| cancelled.request_id.as_ref() == Some(id));
        crossed.into_iter().for_each(|(_, delivery)| delivery.take_back(&self.session));
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resources = self.resources()?;
        let listed = survive(self.session.blocking(move |session| resources.list(session))).await?.into_iter();
        let resources = listed.map(|it| Resource::new(it.uri, it.name).with_mime_type(it.mime_type));
        Ok(ListResourcesResult::with_all_items(resources.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let (resources, (call, quirks), uri) = (self.resources()?, self.begin_call(&context), request.uri.clone());
        let (mut reply, mime_type) = survive(call.reading(true, move |call| resources.read(call, &uri))).await?;
        self.deliver(&mut reply, &context, quirks);
        Ok(ReadResourceResult::new(vec![ResourceContents::text(reply.text, request.uri).with_mime_type(mime_type)])
            .into())
    }
}

/// Turns a panic into an error, since `rmcp` would leave the request unanswered.
async fn survive<T>(work: impl Future<Output = Result<T, RpcError>>) -> Result<T, ErrorData> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    outcome.map_err(|_| ErrorData::internal_error(PANICKED, None))?.map_err(error)
}

/// Tells a client that has asked for progress how long its call has taken. Never returns.
async fn send_progress<T>(context: &RequestContext<RoleServer>, began: Instant) -> T {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    loop {
        sleep(PROGRESS_EVERY).await;
        let seconds = began.elapsed().as_secs();
        let note = ProgressNotificationParam::new(token.clone(), seconds as f64);
        let _ = context.peer.notify_progress(note.with_message(format!("running for {seconds} s"))).await;
    }
}
