//! Tells whether an exit 1 is a query's answer, such as `grep`'s "no match", or the failure of some other command.

use super::stages::{XARGS_SAW_A_FAILURE, has_done_its_job};
use crate::model::{Record, Status};
use crate::programs::{self, Query, is_listed, program_name};
use crate::syntax::{self, Command, CommandKind, Descriptor, List, Pipeline, Separator, Word};

/// These print a complaint whenever they fail, so without one they have not.
const COMPLAINERS: &str = ": true echo printf cd pushd export set cat cp mv mkdir rm touch sort";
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

/// `last_line` gives the last line of the output that is not blank.
pub fn answer<'a>(record: &Record, last_line: impl FnOnce() -> &'a str) -> Option<Answer> {
    let is_possible = matches!(record.exit_code, Some(1 | XARGS_SAW_A_FAILURE)) && record.status == Status::Failed;
    let outline = is_possible.then(|| syntax::outline(&record.command).ok()).flatten()?;
    let commands = || outline.pipelines.iter().flatten().map(|stage| &stage.words);
    let names: Vec<_> = commands().filter_map(|words| words.first()).map(|word| program_name(word)).collect();
    let script = syntax::parse(&record.command, syntax::DEFAULT_MAX_NESTING).ok()?;
    let may_end_early = names.iter().any(|name| is_listed(EARLY_EXITS, name));
    let mut meanings = Vec::new();
    gather(&script.list, record, may_end_early, &mut meanings);
    let mut queries = meanings.iter().filter_map(|it| if let Meaning::Answer(query) = it { Some(query) } else { None });
    let query = queries.next_back()?.clone();
    // xargs says only that some of its calls exited 1, so their answer is one only if none of them printed.
    if record.exit_code == Some(XARGS_SAW_A_FAILURE) && (record.extent.bytes > 0 || !record.command.contains("xargs")) {
        return None;
    }
    let speaker = last_line().split_once(':').map(|(speaker, _)| program_name(speaker));
    let is_program = |name: &String| names.contains(name) || *name == record.shell || query.name == *name;
    if speaker.is_some_and(|name| is_program(&name) || is_listed("error fatal (eval)", &name)) {
        return None;
    }
    let is_certain =
        queries.all(|other| other.answer == query.answer) && !meanings.iter().any(|it| matches!(it, Meaning::Failure));
    let has_others = commands().filter_map(|words| programs::query(words)).filter(|it| *it == query).count() > 1;
    Some(Answer { query, is_certain, has_others })
}

/// Adds the meaning of each pipeline that may have given a list its exit code, in order.
fn gather(list: &List, record: &Record, may_end_early: bool, meanings: &mut Vec<Meaning>) {
    let list: Vec<_> = list.iter().filter(|pipeline| !pipeline.commands.is_empty()).collect();
    let before_last = list.iter().rev().skip(1).take_while(|it| it.followed_by == Separator::And).count();
    let last_chain = list.len().saturating_sub(before_last + 1);
    for (at, pipeline) in list.iter().enumerate().skip(if may_end_early { 0 } else { last_chain }) {
        let start = meanings.len();
        match &pipeline.commands[..] {
            _ if matches!(pipeline.followed_by, Separator::Or | Separator::Background) => {}
            _ if pipeline.negated => meanings.push(Meaning::Failure),
            [Command { kind: CommandKind::Subshell(inner) | CommandKind::Group(inner), .. }] => {
                // What bash says of its last command does not reach into a subshell.
                let record = Record { trace: Default::default(), ..record.clone() };
                gather(inner, &record, may_end_early, meanings);
            }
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

/// `None` for a compound command.
fn words_of(command: &Command) -> Option<Vec<String>> {
    let CommandKind::Simple { words, .. } = &command.kind else { return None };
    Some(words.iter().map(Word::text).collect())
}
