//! Tells whether an exit 1 is a query's answer, such as `grep`'s "no match", or the failure of some other command.

use super::stages::{XARGS_SAW_A_FAILURE, has_done_its_job};
use crate::model::{Record, Status};
use crate::programs::{self, Query, is_listed, program_name};
use crate::report::failure::last_line;
use crate::syntax::CommandKind::{For, Group, Simple, Subshell};
use crate::syntax::{self, Command, DEFAULT_MAX_NESTING, Descriptor, List, Pipeline, Separator, Word};

/// These print a complaint whenever they fail, so without one they have not.
const COMPLAINERS: &str = ": true echo printf cd pushd export set cat cp mv mkdir rm touch sort";
/// The names under which a POSIX shell is run, or complains. zsh calls itself `(eval)` inside `eval`.
const SHELLS: &str = "bash sh dash zsh (eval)";
/// With one of these, a shell may end before its last command.
const EARLY_EXITS: &str = "exit exec return set setopt";

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub query: Query,
    /// If not, another command may have failed before the query could run.
    pub is_certain: bool,
    /// The command holds other queries, which may have found something.
    pub has_others: bool,
}

/// What a command's exit code would mean, were it this pipeline's.
enum Meaning {
    Answer(Query),
    Failure,
    /// It cannot have been this pipeline's.
    Nothing,
}

/// `last_words` gives the end of the output.
pub fn answer<'a>(record: &Record, last_words: impl FnOnce() -> &'a str) -> Option<Answer> {
    let is_possible = matches!(record.exit_code, Some(1 | XARGS_SAW_A_FAILURE)) && record.status == Status::Failed;
    let outline = is_possible.then(|| syntax::outline(&record.command).ok()).flatten()?;
    let commands = || outline.pipelines.iter().flatten().map(|stage| &stage.words);
    let names: Vec<_> = commands().filter_map(|words| words.first()).map(|word| program_name(word)).collect();
    let script = syntax::parse(&record.command, DEFAULT_MAX_NESTING).ok()?;
    let may_end_early = names.iter().any(|name| is_listed(EARLY_EXITS, name));
    let mut meanings = Vec::new();
    gather(&script.list, record, may_end_early, &mut meanings);
    let mut queries = meanings.iter().filter_map(|it| if let Meaning::Answer(query) = it { Some(query) } else { None });
    let query = queries.next_back()?.clone();
    // xargs says only that some of its calls exited 1, so their answer is one only if none of them printed.
    if record.exit_code == Some(XARGS_SAW_A_FAILURE) && (record.extent.bytes > 0 || !record.command.contains("xargs")) {
        return None;
    }
    let last_words = last_words();
    // A query's own errors have other codes, except git's. Those in a substitution show nowhere but in the output.
    let is_other = |name: &String| (names.contains(name) && *name != query.name) || is_listed(SHELLS, name);
    let may_hide_error = query.name.starts_with("git ") || ["<(", "$("].iter().any(|it| record.command.contains(it));
    let speaker = |line: &str| line.split_once(':').map(|(speaker, _)| program_name(speaker));
    if speaker(last_line(last_words)).is_some_and(|name| is_other(&name))
        || (may_hide_error && last_words.lines().filter_map(speaker).any(|name| is_listed("error fatal", &name)))
    {
        return None;
    }
    let is_certain =
        queries.all(|other| other.answer == query.answer) && !meanings.iter().any(|it| matches!(it, Meaning::Failure));
    let is_in_loop = record.command.split_whitespace().any(|word| word == "for");
    let has_others =
        is_in_loop || commands().filter_map(|words| programs::query(words)).filter(|it| *it == query).count() > 1;
    Some(Answer { query, is_certain, has_others })
}

/// Adds the meaning of each pipeline that may have given a list its exit code, in order.
fn gather(list: &List, record: &Record, may_end_early: bool, meanings: &mut Vec<Meaning>) {
    let list: Vec<_> = list.iter().filter(|pipeline| !pipeline.commands.is_empty()).collect();
    let before_last = list.iter().rev().skip(1).take_while(|it| it.followed_by == Separator::And).count();
    let last_chain = list.len().saturating_sub(before_last + 1);
    // What bash says of its last command does not reach into a subshell.
    let untraced = || Record { trace: Default::default(), ..record.clone() };
    for (at, pipeline) in list.iter().enumerate().skip(if may_end_early { 0 } else { last_chain }) {
        let start = meanings.len();
        match &pipeline.commands[..] {
            _ if matches!(pipeline.followed_by, Separator::Or | Separator::Background) => {}
            _ if pipeline.negated => meanings.push(Meaning::Failure),
            [Command { kind: Subshell(inner) | Group(inner) | For { body: inner, .. }, .. }] => {
                gather(inner, &untraced(), may_end_early, meanings);
            }
            [command] if let Some(text) = shell_text(command) => match syntax::parse(&text, DEFAULT_MAX_NESTING) {
                Ok(script) => gather(&script.list, &untraced(), true, meanings),
                Err(_) => meanings.push(Meaning::Failure),
            },
            _ => meanings.push(meaning(pipeline, record)),
        }
        // A query that ends a script halfway has made it fail, whatever its exit code meant.
        let early = meanings[start..].iter_mut().filter(|it| at < last_chain && matches!(it, Meaning::Answer(_)));
        early.for_each(|it| *it = Meaning::Failure);
    }
}

fn meaning(pipeline: &Pipeline, record: &Record) -> Meaning {
    let (commands, codes) = (&pipeline.commands, &record.stages);
    if !codes.is_empty() && codes.len() != commands.len() {
        return Meaning::Nothing;
    }
    // Under `pipefail`, the last stage that failed gives the code.
    let deciding = codes.iter().rposition(|code| *code != 0).unwrap_or(commands.len() - 1);
    let stages: Vec<_> = commands.iter().map(words_of).collect();
    let mut earlier = stages.iter().zip(codes).take(deciding);
    let Some(words) = &stages[deciding] else { return Meaning::Failure };
    let hides_errors = commands[deciding].redirects.iter().any(|it| it.descriptor == Descriptor::Number(2));
    match programs::query(words) {
        _ if earlier.any(|(words, code)| !has_done_its_job(words.as_deref().unwrap_or_default(), *code)) => {
            Meaning::Failure
        }
        Some(query) => Meaning::Answer(query),
        None if record.trace.ends_in_query && codes.is_empty() => Meaning::Nothing,
        None if !hides_errors && words.first().is_some_and(|name| is_listed(COMPLAINERS, name)) => Meaning::Nothing,
        None => Meaning::Failure,
    }
}

/// The text of `sh -c TEXT`, if that holds no further shell.
fn shell_text(command: &Command) -> Option<String> {
    let [shell, option, text] = words_of(command)?.try_into().ok()?;
    (is_listed(SHELLS, &shell) && is_listed("-c -lc", &option) && !text.contains("sh -")).then_some(text)
}

/// `None` for a compound command.
fn words_of(command: &Command) -> Option<Vec<String>> {
    let Simple { words, .. } = &command.kind else { return None };
    Some(words.iter().map(Word::text).collect())
}
