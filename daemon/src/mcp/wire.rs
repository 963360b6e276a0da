//! Our tools, replies and errors as `rmcp`'s types.

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, ErrorCode, MetaObject, Tool, ToolAnnotations};
use serde_json::Map;

use crate::report::Reply;
use crate::tools::{Effect, RpcError, ToolSpec};

/// The key in a tool's `_meta` that keeps Claude Code from hiding it behind a search.
const ALWAYS_LOAD: &str = "anthropic/alwaysLoad";

/// Every hint is given, since a client takes a missing one for the worst case.
pub(super) fn tool(spec: &ToolSpec) -> Tool {
    let annotations = ToolAnnotations::new()
        .read_only(spec.effect == Effect::ReadOnly)
        .destructive(matches!(spec.effect, Effect::Stops | Effect::Runs))
        .idempotent(matches!(spec.effect, Effect::ReadOnly | Effect::Stops))
        .open_world(spec.effect == Effect::Runs);
    let mut tool = Tool::new(spec.name.clone(), spec.description.clone(), spec.schema()).with_annotations(annotations);
    tool.title = Some(spec.title.clone());
    tool.meta = spec.is_main.then(|| MetaObject(Map::from_iter([(ALWAYS_LOAD.to_owned(), true.into())])));
    tool
}

/// The result has no `structuredContent`, since some clients then drop the text.
pub(super) fn result(Reply { text, is_error, meta, .. }: Reply) -> CallToolResult {
    let content = vec![ContentBlock::text(text)];
    let mut result = if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.meta = (!meta.is_empty()).then_some(MetaObject(meta));
    result
}

pub(super) fn error(RpcError { code, message }: RpcError) -> ErrorData {
    ErrorData::new(ErrorCode(code), message, None)
}
