//! The settings in wcli0's own shapes: for `get_config`, the `cli://config` resources and the tool's description.

use serde_json::{Map, Value, json};

use super::config::{Config, mounts_drives, usual_executable};
use super::state::Wcli0;
use super::wording::{with_metadata, without_nulls};
use crate::config::Seconds;
use crate::report::Reply;
use crate::session::{Scope, Session};
use crate::shells::Kind;
use crate::tools::directory::NoArguments;
use crate::tools::{Effect, RawArguments, RpcError, ToolSpec};

pub fn spec() -> ToolSpec {
    ToolSpec::new("get_config", Effect::ReadOnly, "Show the global settings, and those of each enabled shell.")
}

pub fn call(dialect: &Wcli0, session: &Session, arguments: RawArguments) -> Result<Reply, RpcError> {
    arguments.parse::<NoArguments>().map_err(RpcError::bad_argument)?;
    let scope = session.scope_with_known_login().map_err(RpcError::internal)?;
    let text = fitted(&whole(&dialect.config, &scope), &scope).map_err(RpcError::internal)?;
    Ok(with_metadata(Reply::text(text), json!({})))
}

/// Indented, if the reply limit leaves room for that.
pub fn fitted(value: &Value, scope: &Scope) -> Result<String, String> {
    let limit = scope.settings.limits.reply_bytes.count();
    let fitting = [format!("{value:#}"), value.to_string()].into_iter().find(|text| text.len() <= limit);
    fitting.ok_or_else(|| format!("That is over the reply limit of {limit} bytes (limits.reply_bytes)."))
}

pub fn for_model(config: &Config, scope: &Scope, shells: &[Kind]) -> String {
    let names: Vec<_> = shells.iter().map(|kind| kind.name()).collect();
    let mut text = format!("Run a command in a shell ({}). get_config shows what is blocked.", names.join(", "));
    for &kind in shells {
        let (effective, timeout) = (config.effective(Some(kind)), timeout(scope, Some(kind)));
        text += &format!("\n{kind}: timeout {timeout}s, at most {} characters", effective.max_command_length);
        if !effective.blocked_operators.is_empty() {
            text += &format!(", blocked operators {}", effective.blocked_operators.join(" "));
        }
        text += match kind {
            Kind::PowerShell | Kind::Cmd if cfg!(windows) => r", paths like C:\x",
            Kind::GitBash => r", paths like C:\x or /c/x",
            Kind::Wsl => ", paths like /mnt/c/x",
            _ => "",
        };
    }
    if config.logging.enable_truncation {
        let lines = config.logging.max_output_lines;
        text += &format!("\nOnly the last {lines} lines are returned; get_command_output has the rest.");
    }
    text
}

fn timeout(scope: &Scope, kind: Option<Kind>) -> Seconds {
    kind.and_then(|kind| scope.settings.shells.get(&kind)).map_or(scope.settings.timeout, |shell| shell.timeout)
}

pub fn whole(config: &Config, scope: &Scope) -> Value {
    let global = settings(config, scope, None);
    let shells = scope.shells().into_iter().map(|shell| {
        let mut own = settings(config, scope, Some(shell.kind));
        let mut differing = |key: &str| Some(own[key].take()).filter(|own| *own != global[key]);
        let (security, restrictions) = (differing("security"), differing("restrictions"));
        let described = json!({
            "type": shell.kind,
            "security": security,
            "restrictions": restrictions,
            "paths": own["paths"],
            "wslConfig": wsl_config(config, shell.kind),
        });
        (shell.kind.to_string(), without_nulls(described))
    });
    let shells: Map<_, _> = shells.collect();
    // Rules from anywhere else hold as well, and the model should know of them.
    let further = scope.grant(None).policy.layers.into_iter().filter(|rules| rules.origin != config.origin());
    let further = Some(further.collect::<Vec<_>>()).filter(|layers| !layers.is_empty());
    let further = serde_json::to_value(further).ok();
    without_nulls(json!({"global": global, "shells": shells, "transport": config.transport, "shellkeepRules": further}))
}

/// For one shell, or globally.
pub fn settings(config: &Config, scope: &Scope, kind: Option<Kind>) -> Value {
    let effective = config.effective(kind);
    json!({
        "security": {
            "maxCommandLength": effective.max_command_length,
            "commandTimeout": timeout(scope, kind),
            "enableInjectionProtection": effective.injection_protection,
            "restrictWorkingDirectory": effective.restrict_directory,
        },
        "restrictions": {
            "blockedCommands": effective.blocked_commands,
            "blockedArguments": effective.blocked_arguments,
            "blockedOperators": effective.blocked_operators,
        },
        "paths": without_nulls(json!({"allowedPaths": effective.allowed_paths, "initialDir": config.initial_dir})),
    })
}

fn wsl_config(config: &Config, kind: Kind) -> Option<Value> {
    let shell = config.shells.get(&kind).filter(|_| mounts_drives(kind))?;
    Some(json!({"mountPoint": shell.mount_point(), "inheritGlobalPaths": shell.inherit_global_paths}))
}

pub fn shell(config: &Config, scope: &Scope, kind: Kind) -> Result<Value, String> {
    let shell = scope.shell(Some(kind))?;
    let arguments = shell.arguments.map_or_else(|| json!(usual_executable(kind).1), Value::from);
    Ok(without_nulls(json!({
        "shell": kind,
        "type": kind,
        "enabled": true,
        "executable": {"command": shell.program.to_string_lossy(), "args": arguments},
        "effectiveSettings": settings(config, scope, Some(kind)),
        "wslConfig": wsl_config(config, kind),
    })))
}

pub fn security(config: &Config, scope: &Scope) -> Value {
    let (global, shells) = (config.effective(None), scope.shells());
    let specific = shells.iter().map(|shell| {
        let own = config.effective(Some(shell.kind));
        let described = json!({
            "timeout": timeout(scope, Some(shell.kind)),
            "maxCommandLength": own.max_command_length,
            "restrictedPaths": own.allowed_paths,
            "blockedCommands": own.blocked_commands,
            "blockedOperators": own.blocked_operators,
        });
        (shell.kind.to_string(), described)
    });
    json!({
        "globalSettings": {
            "restrictWorkingDirectory": global.restrict_directory,
            "enableInjectionProtection": global.injection_protection,
            "maxCommandLength": global.max_command_length,
            "defaultCommandTimeout": timeout(scope, None),
        },
        "globalAllowedPaths": global.allowed_paths,
        "enabledShells": shells.iter().map(|shell| shell.kind).collect::<Vec<_>>(),
        "shellSpecificSettings": specific.collect::<Map<_, _>>(),
    })
}
