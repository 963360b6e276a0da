//! `~` and variables in a rule. Commands are judged once expanded, so a rule has to be expanded too.

use std::borrow::Cow;

use crate::policy::{Context, Rule};

/// The word as written, and then as a shell would expand it.
pub fn expansions<'w>(word: &'w str, context: &Context) -> impl Iterator<Item = Cow<'w, str>> {
    let mut found = Vec::new();
    if word.contains(['~', '$']) {
        // A session may have changed HOME, but `~` in a rule still means the owner's files too.
        let own_home = |name: &str| match context.home.filter(|_| name == "HOME") {
            Some(home) => Some(home.to_string_lossy().into_owned()),
            None => (context.variable)(name),
        };
        found.extend([expanded(word, context.variable), expanded(word, &own_home)].into_iter().flatten());
    }
    [Cow::Borrowed(word)].into_iter().chain(found.into_iter().map(Cow::Owned))
}

/// Whether what the rule names depends on this variable.
pub fn depends_on(rule: &Rule, variable: &str) -> bool {
    let mut words = [&rule.program].into_iter().chain(&rule.arguments);
    words.any(|word| word.split('$').skip(1).filter_map(split_name).any(|(name, _)| name == variable))
}

/// The word with `~` and its variables replaced. `None` if one has no value, since `$DIR/` must not come to mean `/`.
fn expanded(word: &str, variable: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let value = |name| variable(name).filter(|value| !value.is_empty());
    let (mut text, rest) = match word.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => (value("HOME")?, rest),
        _ => (String::new(), word),
    };
    let mut pieces = rest.split('$');
    text.extend(pieces.next());
    for piece in pieces {
        let (name, after) = split_name(piece)?;
        text.extend([&value(name)?, after]);
    }
    Some(text)
}

/// Splits `NAME` or `{NAME}` from the text after it.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    let split = text.strip_prefix('{').map_or(Some(text.split_at(end)), |inner| inner.split_once('}'));
    split.filter(|(name, _)| crate::syntax::is_name(name))
}
