//! The `cli://` resources. Every call blocks.

use chrono::SecondsFormat;
use serde_json::{Value, json};

use super::describe;
use super::journal::Logged;
use super::log_views::{self, Query};
use super::state::Wcli0;
use super::wording::exit_code;
use crate::model::Record;
use crate::report::{Occasion, Reply, Report};
use crate::session::{Scope, Session};
use crate::shells::Kind;
use crate::text;
use crate::tools::{Call, Resource, Resources, RpcError};

const JSON: &str = "application/json";
const TEXT: &str = "text/plain";

impl Resources for Wcli0 {
    fn list(&self, session: &Session) -> Result<Vec<Resource>, RpcError> {
        let resource =
            |path: &str, name: &str| Resource { uri: format!("cli://{path}"), name: name.into(), mime_type: JSON };
        let mut listed = vec![resource("config", "Configuration"), resource("config/global", "Global configuration")];
        for shell in session.scope_with_known_login().map_err(RpcError::refused)?.shells() {
            listed
                .push(resource(&format!("config/shells/{}", shell.kind), &format!("Configuration of {}", shell.kind)));
        }
        listed.push(resource("info/security", "Security settings"));
        if self.config.logging.enable_log_resources {
            listed.extend([resource("logs/list", "Command logs"), resource("logs/recent", "Recent command logs")]);
            for (_, record) in self.journal.list(session, &self.config.logging).iter().rev() {
                let name = format!("Log: {}", text::one_line(&record.command, 50));
                listed.push(Resource { mime_type: TEXT, ..resource(&format!("logs/commands/{}", record.id), &name) });
            }
        }
        Ok(listed)
    }

    fn read(&self, call: &Call, uri: &str) -> Result<(Reply, &'static str), RpcError> {
        self.read_resource(call, uri).map_err(RpcError::refused)
    }
}

impl Wcli0 {
    fn read_resource(&self, call: &Call, uri: &str) -> Result<(Reply, &'static str), String> {
        let session = &call.session;
        let unknown = || format!("Unknown resource URI: {}", text::one_line(uri, 200));
        let rest = uri.strip_prefix("cli://").ok_or_else(unknown)?;
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (scope, config, query) = (session.scope_with_known_login()?, &self.config, Query::parse(query));
        let value = match path.split('/').collect::<Vec<_>>()[..] {
            ["config"] => describe::whole(config, &scope),
            ["config", "global"] => describe::settings(config, &scope, None),
            ["config", "shells", name] => describe::shell(config, &scope, name.parse()?)?,
            ["info", "security"] => describe::security(config, &scope),
            ["logs", ..] if !config.logging.enable_log_resources => {
                return Err("Log resources are turned off (enableLogResources). Use get_command_output.".to_owned());
            }
            ["logs", "list"] => self.all_logs(session, &scope),
            ["logs", "recent"] => self.recent_logs(session, &scope, &query)?,
            ["logs", "commands", id, ref view @ ..] => {
                let deadline = call.deadline(scope.settings.reply_within.0);
                let report = Report::of(session.find(&scope, id.parse()?)?, Occasion::Read, scope.settings)?;
                let reply = match view {
                    [] => log_views::whole(&report),
                    ["range"] => log_views::range(&report, &query, &deadline),
                    ["search"] => log_views::search(&report, &query, &deadline).map(Reply::quoting_arguments),
                    _ => Err(unknown()),
                };
                return Ok((reply?, TEXT));
            }
            _ => return Err(unknown()),
        };
        Ok((Reply::text(describe::fitted(&value, &scope)?), JSON))
    }

    fn all_logs(&self, session: &Session, scope: &Scope) -> Value {
        let (logging, logs) = (&self.config.logging, self.journal.list(session, &self.config.logging));
        let described = logs.iter().map(|(Logged { stream_lines, was_truncated, .. }, record)| {
            let mut log = summary(record);
            (log["stdoutLines"], log["stderrLines"]) = (stream_lines[0].into(), stream_lines[1].into());
            log["wasTruncated"] = (*was_truncated).into();
            log
        });
        json!({
            "logs": fitting(described, scope).into_iter().rev().collect::<Value>(),
            "totalCount": logs.len(),
            "totalSize": logs.iter().map(|(_, record)| record.extent.bytes).sum::<u64>(),
            "maxLogs": logging.max_stored_logs,
            "maxSize": logging.max_total_storage_size,
        })
    }

    fn recent_logs(&self, session: &Session, scope: &Scope, query: &Query) -> Result<Value, String> {
        query.check_names(&["n", "shell"])?;
        let limit = query.number("n", 1..=100)?.unwrap_or(5);
        let shell = query.text("shell").map(str::parse::<Kind>).transpose()?;
        let logs = self.journal.list(session, &self.config.logging);
        let wanted = logs.iter().filter(|(_, record)| shell.is_none_or(|kind| kind.name() == record.shell));
        let logs = fitting(wanted.take(limit as usize).map(|(_, record)| summary(record)), scope);
        Ok(json!({"logs": logs, "count": logs.len(), "limit": limit, "shell": shell}))
    }
}

fn summary(record: &Record) -> Value {
    json!({
        "id": record.id,
        "timestamp": record.started_at.to_rfc3339_opts(SecondsFormat::Millis, true),
        "command": text::one_line(&record.command, 300),
        "shell": record.shell,
        "workingDirectory": record.directory.to_string_lossy(),
        "exitCode": exit_code(record),
        "totalLines": record.extent.lines,
        "size": record.extent.bytes,
    })
}

/// As many of the first as a reply has room for.
fn fitting(logs: impl Iterator<Item = Value>, scope: &Scope) -> Vec<Value> {
    const OTHER_FIELDS_BYTES: usize = 200;
    let mut size = OTHER_FIELDS_BYTES;
    let fits = |log: &Value| {
        size += log.to_string().len() + 1;
        size <= scope.settings.limits.reply_bytes.count()
    };
    logs.take_while(fits).collect()
}
