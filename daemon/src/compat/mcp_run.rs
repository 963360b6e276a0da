//! `--compat mcp-run`: one tool, set up by `MCP_RUN_*` variables.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::execute::{self, ONE_TOOL};
use super::fetch_command::FetchCommand;
use super::setup::Setup;
use crate::config::{ALLOW_VARIABLE, Commands, Layer, SettingsFile, ShimFlags, parse_flags};
use crate::environ::Variables;
use crate::model::{Record, Status};
use crate::report::{Excerpt, Failure, Occasion, Reply, Report};
use crate::session::{Command, NotRun, Refusal, Scope};
use crate::shells::{Kind, paths};
use crate::text::{self, PushLines};
use crate::tools::{Call, Calling, Effect, RawArguments, RpcError, ToolSpec, Toolset};

const DIRECTORY: &str = "MCP_RUN_WORKING_DIRECTORY";
const TIMEOUT: &str = "MCP_RUN_TIMEOUT";
const COMPRESS: &str = "MCP_RUN_COMPRESS";
const TOOL_NAME: &str = "MCP_RUN_TOOL_NAME";
const TOOL_DESCRIPTION: &str = "MCP_RUN_TOOL_DESCRIPTION";
const VARIABLES: [&str; 6] = [ALLOW_VARIABLE, DIRECTORY, TIMEOUT, COMPRESS, TOOL_NAME, TOOL_DESCRIPTION];
const SHELL: Kind = if cfg!(windows) { Kind::GitBash } else { Kind::Bash };

struct McpRun {
    tool: String,
    description: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    command: String,
    working_directory: Option<String>,
    timeout: Option<i64>,
    compress: Option<bool>,
}

pub(super) fn set_up(flags: &[OsString], setup: &mut Setup) -> Result<Arc<dyn Toolset>, String> {
    let (flags, variables): (ShimFlags, _) = (parse_flags(flags)?, setup.variables);
    if flags.shared.json {
        return Err("--json does not go with --compat mcp-run, which has one layout".to_owned());
    }
    let value = |name| Some(variables.get(name)?.to_string_lossy().trim().to_owned()).filter(|it| !it.is_empty());
    let mut commands = Commands::default();
    if let Some(given) = value(TIMEOUT) {
        let seconds = given.parse::<i32>().ok().filter(|seconds| *seconds > 0);
        let seconds =
            seconds.ok_or(format!("{TIMEOUT} must be whole seconds from 1 to {}, not {given:.40?}", i32::MAX))?;
        commands.timeout = Some(setup.timeout(TIMEOUT, seconds.unsigned_abs().into()));
    }
    if let Some(given) = value(COMPRESS).map(|given| given.to_lowercase()) {
        commands.compress = Some(["1", "true", "yes", "on"].contains(&&*given));
        if commands.compress == Some(false) && !["0", "false", "no", "off"].contains(&&*given) {
            setup.warn(format!("{COMPRESS}={given:.40} turns compression off; 1, true, yes and on turn it on"));
        }
    }
    if let Some(given) = value(DIRECTORY) {
        let directory = paths::real(&setup.cwd.join(paths::with_home(&given, variables.home().as_deref())));
        setup
            .warnings
            .extend(paths::check_is_folder(&directory).err().map(|problem| format!("{DIRECTORY}: {problem}")));
        setup.directory = Some(directory);
    }
    let keys = SettingsFile { commands, ..SettingsFile::default() };
    setup.options.layers.push(Layer::new("the MCP_RUN_* variables", keys, None, None)?);
    setup.take_flags(&flags)?;
    let tool = value(TOOL_NAME).unwrap_or_else(|| "run".to_owned());
    Ok(Arc::new(McpRun { tool, description: value(TOOL_DESCRIPTION) }))
}

/// A warning for each `MCP_RUN_*` variable that this connection does not read. Those of the hook are its business.
pub(super) fn unused_variables(variables: &Variables, is_mcp_run: bool) -> Vec<String> {
    let names = variables.iter().filter(|(_, value)| !value.is_empty()).filter_map(|(name, _)| name.to_str());
    let ours =
        names.filter(|name| name.to_uppercase().starts_with("MCP_RUN_") && !name.starts_with("MCP_RUN_COMPRESS_"));
    let warning = |name: &str| match text::nearest(name, VARIABLES) {
        Some(known) if known != name => Some(format!("{name} is not read; did you mean {known}?")),
        Some(known) if is_mcp_run || known == ALLOW_VARIABLE => None,
        Some(_) => Some(format!("{name} is read only with --compat mcp-run")),
        None => Some(format!("{name} is not read; the variables are {}", VARIABLES.join(", "))),
    };
    ours.filter_map(warning).collect()
}

impl Toolset for McpRun {
    fn server_name(&self) -> &'static str {
        "mcp-run-bash"
    }

    fn list(&self, scope: &Scope) -> Vec<ToolSpec> {
        let usual = "Run a bash command and return its exit code, stdout and stderr.";
        let settings = &scope.settings;
        let spec = ToolSpec::new(&self.tool, Effect::Runs, self.description.as_deref().unwrap_or(usual))
            .required("command", "string", "")
            .optional("working_directory", "string", &format!("Default {}", scope.directory.display()))
            .optional(
                "timeout",
                "integer",
                &format!("Seconds; default {}, at most {}", settings.timeout, settings.limits.timeout),
            )
            .optional("compress", "boolean", &format!("Shorten logs; default {}", settings.compress));
        vec![spec]
    }

    fn call<'a>(self: Arc<Self>, name: &'a str, arguments: RawArguments, call: &'a Call) -> Calling<'a> {
        Box::pin(async move {
            RpcError::check_tool(name, &self.tool)?;
            answer(call, arguments).await
        })
    }
}

async fn answer(call: &Call, arguments: RawArguments) -> Result<Reply, RpcError> {
    let Arguments { command, working_directory, timeout, compress } =
        arguments.parse().map_err(RpcError::bad_argument)?;
    if let Some(fetch) = FetchCommand::of(&command) {
        return fetch.answer(call, lay_out).await;
    }
    let timeout =
        timeout.filter(|it| (1..=i32::MAX.into()).contains(it)).map(|it| Duration::from_secs(it.unsigned_abs()));
    let command =
        Command { text: command, working_dir: working_directory, shell: Some(SHELL), timeout, ..Command::default() };
    let outcome = match execute::run(call, command).await {
        Ok(outcome) => outcome,
        Err(NotRun::Blocked(record, why)) => return Ok(refusal(&record, &why)),
        Err(NotRun::Invalid(problem)) => return Ok(Reply::error(problem)),
        Err(NotRun::Unable(problem)) => return Ok(Reply::error(sections("-1", ["", "", &problem]))),
    };
    let word = move |report: &mut Report| {
        report.reply(
            |budget| report.summary(report.first_style(compress, None), budget),
            |excerpt| lay_out(report, excerpt),
        )
    };
    Ok(outcome.reply(call, word).await?)
}

/// Names the program that the rules refused, which need not be the command's first.
fn refusal(record: &Record, why: &Refusal) -> Reply {
    let reason = record.reason.as_deref().unwrap_or_default();
    let part = if let Refusal::Rule(rule) = why { &rule.part } else { &record.command };
    let program = part.split_whitespace().next().unwrap_or_default();
    Reply::error(format!("Command not allowed: {}\n{reason}", text::one_line(program, 60))).about(record)
}

fn lay_out(report: &Report, excerpt: &Excerpt) -> Reply {
    let error = match report.failure() {
        Some(Failure::TimedOut(limit)) => format!("Command timed out after {}s", limit.as_secs_f64()),
        Some(failure) if !failure.is_own_exit() => failure.message(),
        _ => String::new(),
    };
    let code = match report.record.status {
        // It is `shellkeep output` that has succeeded.
        _ if report.occasion == Occasion::Read => "0".to_owned(),
        Status::Running => "none yet".to_owned(),
        _ => report.record.exit_code.unwrap_or(-1).to_string(),
    };
    let (mut text, notes) =
        (sections(&code, [&excerpt.stdout, &excerpt.stderr, &error]), report.notes(excerpt, &ONE_TOOL));
    text.extend((!notes.is_empty()).then_some('\n'));
    notes.iter().for_each(|note| text.push_note(note));
    Reply { is_error: report.failure().is_some(), ..Reply::text(text) }
}

fn sections(exit_code: &str, parts: [&str; 3]) -> String {
    let parts = parts.map(|part| part.strip_suffix('\n').unwrap_or(part));
    let named = ["STDOUT", "STDERR", "ERROR"].into_iter().zip(parts).filter(|(_, part)| !part.is_empty());
    format!("Exit code: {exit_code}\n")
        + &named.map(|(name, part)| format!("\n=== {name} ===\n{part}\n")).collect::<String>()
}
