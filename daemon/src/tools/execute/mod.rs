//! `execute_command`.

mod failure;
pub mod json;
mod outcome;
mod plain;

use std::num::NonZeroUsize;

use serde::Deserialize;

pub use failure::{Failure, FailureKind, missing_program};
pub use outcome::{Outcome, Patience, run};

use super::{Call, Effect, RawArguments, Reply, ToolSpec};
use crate::compress::Request;
use crate::config::{Seconds, Settings};
use crate::model::Status;
use crate::session::{Command, NotRun, Scope};
use crate::shells::Kind;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Arguments {
    command: String,
    working_dir: Option<String>,
    shell: Option<Kind>,
    timeout: Option<Seconds>,
    max_output_lines: Option<NonZeroUsize>,
    compress: Option<bool>,
    stdin: Option<String>,
    #[serde(default)]
    background: bool,
    #[serde(default)]
    interactive: bool,
    #[serde(default)]
    persist: bool,
    profile: Option<String>,
}

/// How a reply should look, where the call overrides the settings.
#[derive(Clone, Copy, Default)]
pub struct Presentation {
    pub max_lines: Option<usize>,
    pub compress: Option<bool>,
}

impl Presentation {
    /// `reserved` is what the rest of the reply needs.
    pub fn request(self, outcome: &Outcome, reserved: usize) -> Request<'_> {
        let settings = &outcome.started.scope.settings;
        Request {
            command: &outcome.record.command,
            budget: settings.limits.reply_bytes.count().saturating_sub(reserved).max(200),
            max_lines: self.max_lines.or(settings.max_output_lines),
            compress: self.compress.unwrap_or(settings.compress) && !outcome.started.run.header.interactive,
        }
    }
}

pub(super) fn spec(scope: &Scope) -> ToolSpec {
    let (settings, shells) = (&scope.settings, scope.shells());
    let default = scope.shell(None).ok().map(|shell| shell.kind);
    let timeout = default.and_then(|kind| settings.shells.get(&kind)).map_or(settings.timeout, |shell| shell.timeout);
    let shortened = if settings.compress { "Logs and long output are" } else { "Long output is" };
    let mut description = format!(
        "Run a {} command. Returns stdout and stderr together. {shortened} shortened and kept whole for \
         get_command_output, so there is no need for head, tail or a rerun.",
        default.map_or("shell", Kind::name)
    );
    if scope.grant(default).is_restricted() {
        description.push_str(" Rules limit what may run, and get_config shows them.");
    }
    let timeout = format!("Seconds; default {timeout}, at most {}", settings.limits.timeout);
    let spec = ToolSpec::new("execute_command", Effect::Destructive, description)
        .required("command", "string", "")
        .optional("workingDir", "string", "Default: the session's folder")
        .optional("shell", "string", "")
        .one_of(shells.iter().map(|shell| shell.kind.name()))
        .optional("timeout", "number", &timeout)
        .optional("maxOutputLines", "integer", "")
        .optional("compress", "boolean", "false: drop nothing that fits")
        .optional("stdin", "string", "Default: empty")
        .optional("background", "boolean", "Return at once; no default timeout")
        .optional("interactive", "boolean", "Run on a terminal for send_input; no default timeout")
        .optional("persist", "boolean", "Keep the final folder and exported variables for later calls");
    with_profiles(spec, settings)
}

pub fn with_profiles(mut spec: ToolSpec, settings: &Settings) -> ToolSpec {
    if !settings.profiles.is_empty() {
        let described =
            settings.profiles.iter().filter_map(|(name, it)| Some(format!("; {name}: {}", it.description.as_ref()?)));
        let description = format!("Named set of variables{}", described.collect::<String>());
        spec = spec.optional("profile", "string", &description).one_of(settings.profiles.keys().map(String::as_str));
    }
    spec
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let given: Arguments = arguments.parse()?;
    let command = Command {
        text: given.command,
        working_dir: given.working_dir,
        shell: given.shell,
        profile: given.profile,
        timeout: given.timeout.map(|seconds| seconds.0),
        open_ended: given.background || given.interactive,
        stdin: given.stdin,
        interactive: given.interactive,
        persist: given.persist,
        split_streams: false,
    };
    let patience = if given.background { Patience::Background } else { Patience::UntilReplyIsDue };
    let presentation = Presentation { max_lines: given.max_output_lines.map(Into::into), compress: given.compress };
    answer(call, command, patience, presentation).await
}

/// Runs a command, and words the result as the session's flags ask.
pub async fn answer(
    call: &Call,
    command: Command,
    patience: Patience,
    presentation: Presentation,
) -> Result<Reply, String> {
    let as_json = call.session.options().json;
    let text =
        command.text[..command.text.floor_char_boundary(if as_json { json::MASKED_COMMAND } else { 0 })].to_owned();
    let outcome = match run(call, Command { split_streams: as_json, ..command }, patience).await {
        Ok(outcome) => outcome,
        Err(NotRun::Invalid(problem)) => return Err(problem),
        Err(not_run) if as_json => return Ok(json::not_run(&not_run, &text, &call.session)),
        Err(not_run) => return Ok(plain::not_run(&not_run)),
    };
    let word = if as_json { json::reply } else { plain::reply };
    // Handing work to another thread and back costs more than wording a short success, which reads no file.
    let is_short = outcome.conclusion.as_ref().is_some_and(|conclusion| conclusion.short_output.is_some());
    let reply = if is_short && !as_json && outcome.record.status == Status::Completed {
        word(&call.session, &outcome, presentation)
    } else {
        call.session.blocking(move |session| word(session, &outcome, presentation)).await
    };
    reply.map_err(|error| format!("The command ran, but its output cannot be read: {error}"))
}
