//! Walks a JSON file's syntax tree, which keeps comments and layout, and refuses shapes that an edit would damage.

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};

/// Parses JSON with comments and trailing commas, as editors allow. Empty text is an empty object.
pub(super) fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let root = CstRootNode::parse(text, &options).context("it is not valid JSON")?;
    let top = root.object_value_or_create().context("it does not hold a JSON object")?;
    Ok((root, top))
}

/// Fails unless the text is strict JSON. Claude Code and Claude Desktop would pass over a file with a comment or a
/// stray comma.
pub(super) fn plain(text: &str) -> Result<serde_json::Value> {
    serde_json::from_str(if text.trim().is_empty() { "{}" } else { text })
        .context("Claude reads only plain JSON, without comments or trailing commas")
}

pub(super) fn property(parent: &CstObject, name: &str) -> Result<Option<CstObjectProp>> {
    let mut named = parent.properties().into_iter().filter(|property| property.decoded_name().as_deref() == Some(name));
    let first = named.next();
    if named.next().is_some() {
        bail!("\"{name}\" appears twice: merge the two");
    }
    Ok(first)
}

/// The value of a property. `null` counts as none.
fn value(parent: &CstObject, name: &str) -> Result<Option<CstNode>> {
    Ok(property(parent, name)?.and_then(|property| property.value()).filter(|value| value.as_null_keyword().is_none()))
}

pub(super) fn object(parent: &CstObject, name: &str) -> Result<Option<CstObject>> {
    value(parent, name)?
        .map(|value| value.as_object().with_context(|| format!("\"{name}\" is not an object")))
        .transpose()
}

pub(super) fn array(parent: &CstObject, name: &str) -> Result<Option<CstArray>> {
    value(parent, name)?
        .map(|value| value.as_array().with_context(|| format!("\"{name}\" is not an array")))
        .transpose()
}

pub(super) fn object_or_new(parent: &CstObject, name: &str) -> Result<CstObject> {
    Ok(object(parent, name)?.unwrap_or_else(|| parent.object_value_or_set(name)))
}

pub(super) fn string(parent: &CstObject, name: &str) -> Option<String> {
    parent.get(name)?.value()?.as_string_lit()?.decoded_value().ok()
}

/// Sets a property, leaving its spelling alone if it already has this value.
pub(super) fn set<T>(parent: &CstObject, name: &str, value: T) -> Result<()>
where
    T: Clone + Into<CstInputValue> + Into<serde_json::Value>,
{
    match property(parent, name)? {
        Some(property) if property.to_serde_value() == Some(value.clone().into()) => {}
        Some(property) => property.set_value(value.into()),
        None => drop(parent.append(name, value.into())),
    }
    Ok(())
}

pub(super) fn remove(parent: &CstObject, name: &str) {
    parent.get(name).into_iter().for_each(CstObjectProp::remove);
}

/// Removes a property whose object or array holds nothing, not even a comment.
pub(super) fn remove_if_empty(parent: &CstObject, name: &str) {
    let is_blank = |node: &CstNode| node.is_token() || node.is_whitespace() || node.is_newline();
    let is_empty =
        |property: &CstObjectProp| property.value().is_some_and(|value| value.children().iter().all(is_blank));
    if let Some(property) = parent.get(name).filter(is_empty) {
        property.remove();
    }
}
