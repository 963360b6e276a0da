//! `execute_command`.

use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::Deserialize;

use super::plain::{self, DIRECTIONS};
use super::{Call, Effect, JsonReply, Outcome, RawArguments, ReplyWhen, ToolSpec};
use crate::config::{Seconds, Settings};
use crate::model::Status;
use crate::report::{Excerpt, Reply, Report, SessionNote, lost_state};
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
    until: Option<String>,
    profile: Option<String>,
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
    let spec = ToolSpec::new("execute_command", Effect::Runs, description)
        .main()
        .required("command", "string", "")
        .optional("workingDir", "string", "Default: the session's folder")
        .optional("shell", "string", "")
        .one_of(shells.iter().map(|shell| shell.kind.name()))
        .optional("timeout", "number", &timeout)
        .optional("maxOutputLines", "integer", "")
        .optional("compress", "boolean", "false: drop nothing that fits")
        .optional("stdin", "string", "Default: empty")
        .optional("background", "boolean", "Return at once; no default timeout")
        .optional("until", "string", "Regex: return when a line matches, and leave it running; no default timeout")
        .optional("interactive", "boolean", "Run on a terminal, for prompts, menus and editors; no default timeout")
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
    let until = call.pattern("until", given.until.as_deref()).await?;
    let command = Command {
        text: given.command,
        working_dir: given.working_dir,
        shell: given.shell,
        profile: given.profile,
        timeout: given.timeout.map(|seconds| seconds.0),
        open_ended: given.background || given.interactive || until.is_some(),
        stdin: given.stdin,
        interactive: given.interactive,
        persist: given.persist,
        ..Command::default()
    };
    let when = until.map_or(if given.background { ReplyWhen::Started } else { ReplyWhen::Due }, ReplyWhen::Matched);
    answer(call, command, when, given.compress, given.max_output_lines.map(Into::into)).await
}

/// Runs a command, and words the result as the session's flags ask. `compress` and `max_lines` override the settings.
pub async fn answer(
    call: &Call,
    command: Command,
    when: ReplyWhen,
    compress: Option<bool>,
    max_lines: Option<usize>,
) -> Result<Reply, String> {
    let (as_json, text) = (call.session.options().json, command.text.clone());
    let forgotten = (!command.persist).then(|| lost_state(&text)).flatten().map(SessionNote::Forgotten);
    let root_news = call.session.memory.root_news().map(SessionNote::Root);
    let outcome = match Outcome::of(call, Command { split_streams: as_json, ..command }, when).await {
        Ok(outcome) => outcome,
        Err(NotRun::Invalid(problem)) => return Err(problem),
        Err(why) => {
            let news = call.news().await;
            let ended = news.iter().flat_map(|news| news.notes()).map(str::to_owned);
            let trouble = call.session.daemon.runs.store.troubles.unwritable();
            let notes: Vec<_> = root_news.iter().map(SessionNote::words).chain(ended).chain(trouble).collect();
            let reply = match as_json {
                true => JsonReply::not_run(&why, &text, &call.session).with_notes(notes).into_reply(),
                false => plain::not_run(&why, &notes),
            };
            return Ok(Reply { news, ..reply.about_refusal(&why) });
        }
    };
    let session = Arc::clone(&call.session);
    let word = move |report: &mut Report| {
        let (style, earlier) = (report.first_style(compress, max_lines), session.reruns.take(&report.record));
        let has_succeeded = report.record.status == Status::Completed;
        report.session_notes.extend(forgotten.filter(|_| has_succeeded));
        report.session_notes.extend(root_news);
        let lay_out = |excerpt: &Excerpt| match as_json {
            true => JsonReply::of(report, excerpt, &DIRECTIONS).into_reply(),
            false => plain::lay_out(report, report.failure(), excerpt, if has_succeeded { "(no output)" } else { "" }),
        };
        report.reply(|budget| report.summary_since(style, budget, earlier.as_deref()), lay_out)
    };
    Ok(outcome.reply(call, word).await?)
}
