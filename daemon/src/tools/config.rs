//! `get_config`.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::directory::NoArguments;
use super::{Call, Effect, RawArguments, ToolSpec};
use crate::policy::Policy;
use crate::report::{News, Reply};
use crate::session::Session;

pub(super) fn spec() -> ToolSpec {
    ToolSpec::new("get_config", Effect::ReadOnly, "Show the rules, shells and limits in force for this session.")
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    arguments.parse::<NoArguments>()?;
    let news = call.news().await;
    call.session.blocking(|session| describe(session, news)).await
}

fn describe(session: &Session, news: Option<Arc<News>>) -> Result<Reply, String> {
    let (scope, login) = session.scope_with_login()?;
    let (settings, general, shells) = (&scope.settings, scope.grant(None), scope.shells());
    let described_shells = shells.iter().map(|shell| {
        let own_rules = Some(scope.grant(Some(shell.kind)).policy).filter(|own| *own != general.policy);
        let timeout = settings.shells.get(&shell.kind).map(|it| it.timeout).filter(|it| *it != settings.timeout);
        let described = json!({"program": shell.program.to_string_lossy(), "timeout": timeout, "rules": own_rules.as_ref().map(rules)});
        (shell.kind.to_string(), without_blanks(described))
    });
    // Names only: a profile's values are often credentials.
    let profiles = settings.profiles.iter().map(|(name, profile)| {
        let variables: Vec<_> = profile.env.keys().collect();
        (
            name.clone(),
            without_blanks(
                json!({"description": profile.description, "shells": profile.shells.0, "variables": variables}),
            ),
        )
    });
    let mut described = json!({
        "version": shellkeep_link::version(),
        "directory": scope.known_path(&scope.directory).to_string_lossy(),
        "pathFrom": login.map(|login| login.source.clone()),
        "commands": without_blanks(json!({
            "shell": scope.shell(None).ok().map(|shell| shell.kind),
            "timeout": settings.timeout,
            "reply_within": settings.reply_within,
            "compress": settings.compress,
            "max_output_lines": settings.max_output_lines,
        })),
        "rules": rules(&general.policy),
        "sandbox": serde_json::to_value(&general.confinements).ok(),
        "shells": described_shells.collect::<Map<_, _>>(),
        "profiles": profiles.collect::<Map<_, _>>(),
        "history": settings.history,
        "limits": settings.limits,
    });
    if let Some(news) = &news {
        described["notes"] = news.notes().collect();
    }
    let text = described.to_string();
    if text.len() > settings.limits.reply_bytes.count() {
        return Err(format!(
            "The settings are too long for a reply. They are in {}.",
            session.daemon.places.settings_file().display()
        ));
    }
    Ok(Reply { news, ..Reply::text(text) })
}

/// The layers of rules, each of which a command must pass.
fn rules(policy: &Policy) -> Value {
    policy.layers.iter().filter_map(|rules| serde_json::to_value(rules).ok()).map(without_blanks).collect()
}

/// An empty `allow` or `allowed_dirs` stays: it means that nothing is allowed.
fn without_blanks(mut value: Value) -> Value {
    if let Some(object) = value.as_object_mut() {
        object.retain(|key, value| !value.is_null() && (*value != json!([]) || key.starts_with("allow")));
    }
    value
}
